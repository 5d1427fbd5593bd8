/* The dialect for OpenCL C 3.0. The build preprocesses each kernel file twice: with DIALECT_NVIDIA for
 * NVIDIA's driver, which accepts PTX, and without for any other. */
#pragma once

#pragma OPENCL FP_CONTRACT OFF

typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#define UINT8_MAX 0xFF
#define UINT16_MAX 0xFFFF
#define UINT32_MAX 0xFFFFFFFFU
#define UINT64_MAX 0xFFFFFFFFFFFFFFFFUL
#define INT32_MAX 0x7FFFFFFF
#define INT32_MIN (-INT32_MAX - 1)

#define DIALECT_CPU 0
#define HOST_SIDE 0
#define INLINE static inline __attribute__((always_inline, unused))
/* Not __constant, which an ordinary pointer cannot point to. */
#define CONSTANT_TABLE static __global const __attribute__((unused))
#define NO_UNROLL _Pragma("unroll 1")
#define UNROLL _Pragma("unroll")

#define settled(pointer) (pointer)

#define thread_index() ((uint32_t)get_local_id(0))
#define block_size() ((uint32_t)get_local_size(0))
#define block_index() ((uint32_t)get_group_id(0))
#define block_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define fmaf(a, b, c) fma((float)(a), (float)(b), (float)(c))
#define sqrtf(value) sqrt((float)(value))
#define fabsf(value) fabs((float)(value))
#define floorf(value) floor((float)(value))
#define float_bits(value) as_uint((float)(value))
#define bits_float(bits) as_float((uint32_t)(bits))
#define count_ones(word) popcount((uint32_t)(word))
#define lowest_one(word) ((uint32_t)__builtin_ctz(word))
#define highest_one(word) (31U - clz((uint32_t)(word)))

#define atomic_load_u32(target) (*(const volatile uint32_t *)(target))
#define BLOCK_ATOMIC(operation, target, value)                                               \
    atomic_fetch_##operation##_explicit((volatile atomic_uint *)(target), (uint32_t)(value), \
                                        memory_order_relaxed, memory_scope_work_group)
#define atomic_add_u32(target, value) BLOCK_ATOMIC(add, target, value)
#define atomic_min_u32(target, value) BLOCK_ATOMIC(min, target, value)
#define atomic_max_u32(target, value) BLOCK_ATOMIC(max, target, value)
#define atomic_or_u32(target, value) BLOCK_ATOMIC(or, target, value)

#ifdef DIALECT_NVIDIA
/* Its optimiser finds the address space by itself, and can loop for ever on a cast from __global. */
#define GLOBAL
#define WARP_SIZE 32U
#define MIN_WARP_SIZE 32
INLINE uint32_t shuffle_up_among(uint32_t members, uint32_t value, uint32_t distance)
{
    uint32_t lower;
    __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, %3;"
                     : "=r"(lower)
                     : "r"(value), "r"(distance), "r"(members));
    return lower;
}
#define warp_shuffle_up(value, distance) shuffle_up_among(warp_members(), value, distance)
/* Knowing that a pointer is to local memory, the optimiser has made a kernel fault that is right without it.
 */
#define HIDE_ORIGIN(pointer) __asm__ volatile("" : "+l"(pointer))
#else
#define GLOBAL __global
#define WARP_SIZE 1U
#define MIN_WARP_SIZE 1
#define warp_shuffle_up(value, distance) (value)
#define HIDE_ORIGIN(pointer) (void)0
#endif

/* A kernel's argument may hold no pointer and no bool, so it comes as plain words. */
#define DEFINE_KERNEL(name, Shared, statement)           \
    typedef struct {                                     \
        uint64_t words[(sizeof(Parameters) + 7) / 8];    \
    } name##_words;                                      \
    __kernel void name##_entry(const name##_words words) \
    {                                                    \
        const union {                                    \
            name##_words as_words;                       \
            Parameters as_parameters;                    \
        } argument = {words};                            \
        const Parameters *a = &argument.as_parameters;   \
        __local Block local_block[1];                    \
        __local Shared local_shared[1];                  \
        Block *block = local_block;                      \
        Shared *shared = local_shared;                   \
        HIDE_ORIGIN(shared);                             \
        statement;                                       \
    }

/* Words that OpenCL C keeps for itself and that C leaves to a kernel. */
#define constant constant_
#define generic generic_
#define global global_
#define half half_
#define kernel kernel_
#define local local_
#define pipe pipe_
#define uniform uniform_
#define all all_
#define any any_
#define clamp clamp_
#define cross cross_
#define degrees degrees_
#define distance distance_
#define dot dot_
#define length length_
#define max max_
#define min min_
#define mix mix_
#define normalize normalize_
#define radians radians_
#define rotate rotate_
#define shuffle shuffle_
#define sign sign_
#define step step_
