/* The dialect for CUDA and HIP. */
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <math.h>
#include <stdint.h>

#define DIALECT_CPU 0
#define HOST_SIDE 0
#define MIN_WARP_SIZE 32
#define INLINE static __device__ __forceinline__ __attribute__((unused))
#define GLOBAL
#define CONSTANT_TABLE static __device__ const __attribute__((unused))
#define NO_UNROLL _Pragma("unroll 1")
#define UNROLL _Pragma("unroll")
#define restrict __restrict__
#define _Static_assert static_assert
#define _Alignas(bytes) __attribute__((aligned(bytes)))

#define thread_index() ((uint32_t)threadIdx.x)
#define block_size() ((uint32_t)blockDim.x)
#define block_index() ((uint32_t)blockIdx.x)
#define block_barrier() __syncthreads()

#define atomic_load_u32(target) (*(const volatile uint32_t *)(target))
#define atomic_add_u32(target, value) atomicAdd(target, (uint32_t)(value))
#define atomic_min_u32(target, value) atomicMin(target, (uint32_t)(value))
#define atomic_max_u32(target, value) atomicMax(target, (uint32_t)(value))
#define atomic_or_u32(target, value) atomicOr(target, (uint32_t)(value))

#define float_bits(value) __float_as_uint(value)
#define bits_float(bits) __uint_as_float(bits)
#define count_ones(word) ((uint32_t)__popc(word))
#define lowest_one(word) ((uint32_t)__ffs((int)(word)) - 1U)
#define highest_one(word) (31U - (uint32_t)__clz((int)(word)))

#ifdef __HIP__
#define WARP_SIZE ((uint32_t)warpSize)
#define warp_shuffle_up(value, distance) __shfl_up(value, distance)
#define settled(pointer) (pointer)
#else
#define WARP_SIZE 32U
#define warp_shuffle_up(value, distance) __shfl_up_sync(warp_members(), value, distance)
/* Hides how the pointer was made, or nvcc adds its parts up again at every access. */
template <typename Element> INLINE Element *settled(Element *pointer)
{
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
#endif

#if defined(KERNEL_REGISTERS) && !defined(__HIP__) && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define KERNEL_LIMITS __maxnreg__(KERNEL_REGISTERS)
#else
#define KERNEL_LIMITS __launch_bounds__(MAX_BLOCK_SIZE)
#endif

#define DEFINE_KERNEL(name, Shared, statement)                                         \
    extern "C" __global__ void KERNEL_LIMITS name##_entry(const Parameters parameters) \
    {                                                                                  \
        const Parameters *a = &parameters;                                             \
        __shared__ Block block[1];                                                     \
        __shared__ Shared shared[1];                                                   \
        statement;                                                                     \
    }
