/* The kernel dialect: what a kernel may use beyond the subset of C11 that CUDA, HIP and OpenCL C also accept.
 *
 * The build compiles a file with kernels once for the host, with HOST_SIDE 1, and once for each backend.
 * A block of threads runs one item of the grid. On the CPU a block is one thread, and speed comes from
 * the loops below that it vectorises. Each backend's header supplies:
 *
 *   INLINE, GLOBAL, CONSTANT_TABLE    qualifiers for functions, buffer pointers and static tables
 *   thread_index(), block_size(), block_index(), block_barrier()
 *   atomic_{add,min,max,or}_u32()     each gives the value before; atomic within a block
 *   atomic_load_u32()                 a read that may race with those
 *   float_bits(), bits_float(), count_ones(), lowest_one(), highest_one()
 *   fmaf(), sqrtf(), fabsf(), floorf() as IEEE 754 defines them
 *   settled()                         a pointer into a buffer, unchanged, worked out once
 *   DEFINE_KERNEL(name, Shared, statement)
 *   WARP_SIZE, MIN_WARP_SIZE, warp_shuffle_up()   for the block primitives only
 *
 * A file may define KERNEL_REGISTERS, at most 64, before its includes: with fewer, more blocks run at once.
 */
#pragma once

#if defined(DIALECT_OPENCL)
#include "backend/dialect/opencl.h"
#elif defined(__CUDACC__) || defined(__HIP__)
#include "backend/dialect/gpu.h"
#else
#include "backend/dialect/cpu.h"
#endif

#include "backend/dialect/math.h"

#include "backend/dialect/loops.h"

#include "backend/dialect/block.h"

/* The Shared of a kernel that needs none. */
typedef struct {
    uint32_t unused;
} NoShared;

/* Makes `name(const Parameters *a, Block *block, Shared *shared)` a kernel of that name. `shared` is one
 * uninitialised struct for the whole block. */
#define KERNEL(name, Shared) DEFINE_KERNEL(name, Shared, name(a, block, shared))
