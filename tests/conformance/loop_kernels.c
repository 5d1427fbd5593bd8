/* Kernels that each try one part of the dialect: parameters, tables, loops, atomics and arithmetic. */
#include "tests/conformance/kernels.h"

CONSTANT_TABLE uint32_t PRIMES[] = {2, 3, 5, 7, 11};

/* The names are words that OpenCL C reserves. */
INLINE uint32_t rotate(const uint32_t *global, uint32_t half)
{
    return global[half];
}

INLINE void try_parameters(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a);
    FOR_EACH_THREAD (i, 0, a->count) {
        const uint32_t scaled = (uint32_t)float_to_i32(a->scale * (float)a->in[i]) + (uint32_t)a->offset;
        out[i] = a->flag ? scaled + block_index() * rotate(PRIMES, i % 5) : 0;
    }
}
KERNEL(try_parameters, NoShared)

/* Adds to zeroed words, so that an index visited twice shows. */
INLINE void try_loops(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a);
    const uint32_t n = a->count;
    FOR_EACH_THREAD (i, 2, n)
        out[i] += a->in[i];
    FOR_EACH_IN_SIMD (i, 3, n)
        out[n + i] += a->in[i] + 1;
    uint32_t n_rounds = 0;
    FOR_EACH_ROUND (i, n) {
        if (i < n)
            out[2 * n + i] += a->in[i] + 2;
        block_barrier();
        n_rounds++;
    }
    if (n_rounds != (n + block_size() - 1) / block_size())
        atomic_add_u32(&out[4 * n], 1U);
    FOR_EACH_CHUNK (first, n) {
        uint32_t values[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            values[k] = a->in[first + k] + 3;
        for (uint32_t k = 0; k < chunk_size(first, n); k++)
            out[3 * n + first + k] += values[k];
    }
}
KERNEL(try_loops, NoShared)

/* Item i searches the i % 20 scores from i on. */
INLINE void try_lowest_key(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a);
    FOR_EACH_THREAD (i, 0, a->count) {
        uint32_t best = NO_KEY;
        LOWEST_KEY(best, j, i, min_u32(i + i % 20, a->count),
                   score_key((float)(int32_t)(a->in[j] % 16), (uint32_t)j, KEY_INDEX_BITS));
        out[2 * i] = best == NO_KEY ? NO_INDEX : key_index(best, KEY_INDEX_BITS);
        out[2 * i + 1] = number_bits(key_score(best, KEY_INDEX_BITS));
    }
}
KERNEL(try_lowest_key, NoShared)

/* Over the same ranges: the second lowest key, and a hash of the odd items in order. */
INLINE void try_short_ranges(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a);
    FOR_EACH_THREAD (i, 0, a->count) {
        const uint32_t end = min_u32(i + i % 20, a->count);
        Lowest lowest = {NO_KEY, NO_KEY};
        LOWEST_KEYS(lowest, j, i, end, (a->in[j] % 16) << KEY_INDEX_BITS | (uint32_t)j);
        out[2 * i] = lowest.second;
        FOR_EACH_MATCH (j, i, end, a->in[j] % 2 != 0)
            out[2 * i + 1] = 31 * out[2 * i + 1] + (uint32_t)j;
    }
}
KERNEL(try_short_ranges, NoShared)

typedef struct {
    uint32_t words[N_ATOMICS], n_kept;
} Counters;

INLINE void try_append_if(const Parameters *a, Block *block, Counters *shared)
{
    uint32_t *out = block_output(a);
    if (thread_index() == 0)
        shared->n_kept = 0;
    block_barrier();
    FOR_EACH_THREAD (i, 0, a->count)
        APPEND_IF(a->in[i] & 4, out + 1, &shared->n_kept, i);
    block_barrier();
    if (thread_index() == 0)
        out[0] = shared->n_kept;
}
KERNEL(try_append_if, Counters)

INLINE void gather_atomically(const Parameters *a, uint32_t *words)
{
    FOR_EACH_THREAD (i, 0, N_ATOMICS)
        words[i] = i == ATOMIC_LOWEST ? NO_KEY : 0;
    block_barrier();
    FOR_EACH_THREAD (i, 0, a->count) {
        const uint32_t ticket = atomic_add_u32(&words[ATOMIC_SUM], 3U);
        atomic_min_u32(&words[ATOMIC_LOWEST], a->in[i]);
        atomic_max_u32(&words[ATOMIC_HIGHEST], a->in[i]);
        atomic_or_u32(&words[ATOMIC_BITS], 1U << a->in[i] % 29);
        atomic_add_u32(&words[ATOMIC_TICKETS], ticket);
    }
    block_barrier();
}

INLINE void try_atomics(const Parameters *a, Block *block, Counters *shared)
{
    uint32_t *out = block_output(a);
    gather_atomically(a, shared->words);
    gather_atomically(a, out + N_ATOMICS);
    FOR_EACH_THREAD (i, 0, N_ATOMICS)
        out[i] = atomic_load_u32(&shared->words[i]);
    /* Each gives the value before. */
    uint32_t *chain = out + 2 * N_ATOMICS;
    if (thread_index() == 0) {
        chain[1] = atomic_max_u32(chain, 12U);
        chain[2] = atomic_or_u32(chain, 1U);
        chain[3] = atomic_min_u32(chain, 5U);
    }
}
KERNEL(try_atomics, Counters)

INLINE void try_math(const Parameters *a, Block *block, NoShared *shared)
{
    const size_t n = a->count;
    uint32_t *out = block_output(a);
    FOR_EACH_IN_SIMD (i, 0, n)
        math_columns(a->in[i], a->in[n + i], out + i, n);
}
KERNEL(try_math, NoShared)
