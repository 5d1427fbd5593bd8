/* The dialect on a CPU, where a block is one thread. Host code sees this one too. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define DIALECT_CPU 1
#define WARP_SIZE 1U
#define MIN_WARP_SIZE 1
#define warp_shuffle_up(value, distance) (value)
#define INLINE static inline __attribute__((always_inline, unused))
#define GLOBAL
#define CONSTANT_TABLE static const __attribute__((unused))
#define NO_UNROLL
#define UNROLL _Pragma("GCC unroll 16")

#define settled(pointer) (pointer)

#define thread_index() 0U
#define block_size() 1U
#define block_index() (cpu_block_index)
#define block_barrier() ((void)0)

extern _Thread_local uint32_t cpu_block_index;

INLINE uint32_t atomic_load_u32(const uint32_t *target)
{
    return *target;
}

#define DEFINE_ATOMIC(name, result)                        \
    INLINE uint32_t name(uint32_t *target, uint32_t value) \
    {                                                      \
        const uint32_t before = *target;                   \
        *target = (result);                                \
        return before;                                     \
    }
DEFINE_ATOMIC(atomic_add_u32, before + value)
DEFINE_ATOMIC(atomic_min_u32, value < before ? value : before)
DEFINE_ATOMIC(atomic_max_u32, value > before ? value : before)
DEFINE_ATOMIC(atomic_or_u32, before | value)

INLINE uint32_t float_bits(float value)
{
    const union {
        float value;
        uint32_t bits;
    } both = {.value = value};
    return both.bits;
}

INLINE float bits_float(uint32_t bits)
{
    const union {
        uint32_t bits;
        float value;
    } both = {.bits = bits};
    return both.value;
}

#define count_ones(word) ((uint32_t)__builtin_popcount(word))
#define lowest_one(word) ((uint32_t)__builtin_ctz(word))
#define highest_one(word) (31U - (uint32_t)__builtin_clz(word))

#ifdef DIALECT_CPU_LEVEL
#include "backend/cpu/kernels.h"
#define HOST_SIDE 0
#define DEFINE_KERNEL(name, Shared, statement)                                    \
    static void name##_entry(const void *parameters, uint32_t n_blocks)           \
    {                                                                             \
        const Parameters copy = *(const Parameters *)parameters, *a = &copy;      \
        Block block[1];                                                           \
        Shared shared[1];                                                         \
        for (uint32_t index = 0; index < n_blocks; index++) {                     \
            cpu_block_index = index;                                              \
            statement;                                                            \
        }                                                                         \
    }                                                                             \
    __attribute__((constructor)) static void name##_register(void)                \
    {                                                                             \
        static CpuKernel kernel = {#name, DIALECT_CPU_LEVEL, name##_entry, NULL}; \
        cpu_kernel_register(&kernel);                                             \
    }
#else
#define HOST_SIDE 1
#define DEFINE_KERNEL(name, Shared, statement)
#endif
