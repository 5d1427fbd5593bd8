/* Kernels that each try what a block's threads do together. */
#include "tests/conformance/kernels.h"

typedef struct {
    uint32_t values[MAX_ITEMS];
} Items;

/* Reverses the input through shared memory, so that each word passes between threads. */
INLINE void try_barrier(const Parameters *a, Block *block, Items *shared)
{
    FOR_EACH_THREAD (i, 0, a->count)
        shared->values[i] = a->in[i];
    block_barrier();
    FOR_EACH_THREAD (i, 0, a->count)
        block_output(a)[i] = shared->values[a->count - 1 - i];
}
KERNEL(try_barrier, Items)

/* Every item gets the sum and the minimum that its own thread saw. */
INLINE void try_reductions(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a), sum = 0, lowest = NO_KEY;
    FOR_EACH_THREAD (i, 0, a->count) {
        sum += a->in[i];
        lowest = min_u32(lowest, a->in[i]);
    }
    sum = block_sum(block, sum);
    lowest = block_min(block, lowest);
    FOR_EACH_THREAD (i, 0, a->count) {
        out[2 * i] = sum;
        out[2 * i + 1] = lowest;
    }
}
KERNEL(try_reductions, NoShared)

/* Item i appends itself in[i] % 3 times. */
INLINE void try_append(const Parameters *a, Block *block, NoShared *shared)
{
    uint32_t *out = block_output(a), n_listed = 0;
    FOR_EACH_ROUND (i, a->count) {
        const uint32_t n_copies = i < a->count ? a->in[i] % 3 : 0;
        const uint32_t place = block_append(block, n_copies, &n_listed);
        for (uint32_t copy = 0; copy < n_copies; copy++)
            out[1 + place + copy] = i;
    }
    if (thread_index() == block_size() - 1)
        out[0] = n_listed;
}
KERNEL(try_append, NoShared)

/* In shared memory if the flag is set. */
INLINE void try_scan(const Parameters *a, Block *block, Items *shared)
{
    uint32_t *out = block_output(a), *values = a->flag ? shared->values : out;
    FOR_EACH_THREAD (i, 0, a->count)
        values[i] = a->in[i];
    const uint32_t total = block_scan(block, values, a->count);
    FOR_EACH_THREAD (i, 0, a->count + 1)
        out[i] = i < a->count ? values[i] : total;
}
KERNEL(try_scan, Items)

/* Writes the count, the offsets and the order. */
INLINE void try_bucket_sort(const Parameters *a, Block *block, Items *shared)
{
    uint32_t *out = block_output(a), *offsets = out + 1, *order = offsets + N_BUCKETS + 1;
    const uint32_t n_sorted =
        block_bucket_sort(block, a->in, a->count, offsets, N_BUCKETS, order, shared->values);
    if (thread_index() == block_size() - 1)
        out[0] = n_sorted;
}
KERNEL(try_bucket_sort, Items)

typedef struct {
    uint64_t keys[MAX_ITEMS];
} Keys;

/* Writes the items by ascending value, and then index. */
INLINE void try_sort(const Parameters *a, Block *block, Keys *shared)
{
    FOR_EACH_THREAD (i, 0, a->count)
        shared->keys[i] = (uint64_t)a->in[i] << 32 | i;
    block_sort(shared->keys, a->count);
    FOR_EACH_THREAD (i, 0, a->count)
        block_output(a)[i] = (uint32_t)shared->keys[i];
}
KERNEL(try_sort, Keys)
