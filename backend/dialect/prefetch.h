/* A hint that the block will soon read these words. It changes no result, and any thread may skip it. */
#pragma once

#include "backend/dialect.h"

INLINE void block_prefetch(const void *words, uint32_t count)
{
#if defined(__CUDACC__) && !defined(__HIP__)
    /* A sector each, by the last threads, which are the likeliest to be idle. */
    const uint32_t word = 8 * (block_size() - 1 - thread_index());
    if (word < count)
        asm volatile("prefetch.global.L1 [%0];" : : "l"((const uint32_t *)words + word));
#endif
}
