/* What a block's threads do together. All of them must reach each call, with the same arrays and counts.
 * A call sees what any thread wrote before it, and every thread sees its result. */
#pragma once

#define MAX_BLOCK_SIZE 1024

/* The shared memory that these functions work in. */
typedef struct {
    uint32_t warp_totals[DIALECT_CPU ? 1 : MAX_BLOCK_SIZE / MIN_WARP_SIZE];
    uint32_t lowest;
} Block;

/* A bit for each thread of a warp of 32, for NVIDIA's shuffles: the last warp of a block may be short. */
INLINE uint32_t warp_members(void)
{
    const uint32_t n_threads = block_size() - (thread_index() & ~31U);
    return n_threads >= 32 ? ~0U : (1U << n_threads) - 1;
}

/* The sum of `value` over the threads before this one; `total` gets the sum over all. */
INLINE uint32_t block_sum_before(Block *block, uint32_t value, uint32_t *total)
{
    const uint32_t lane = thread_index() % WARP_SIZE, warp = thread_index() / WARP_SIZE;
    uint32_t in_warp = value;
    for (uint32_t distance = 1; distance < WARP_SIZE; distance *= 2) {
        const uint32_t lower = warp_shuffle_up(in_warp, distance);
        in_warp += lane >= distance ? lower : 0;
    }
    block_barrier();
    if (lane == WARP_SIZE - 1 || thread_index() == block_size() - 1)
        block->warp_totals[warp] = in_warp;
    block_barrier();
    uint32_t before = in_warp - value, all = 0;
    NO_UNROLL
    for (uint32_t w = 0; w * WARP_SIZE < block_size(); w++) {
        all += block->warp_totals[w];
        before += w < warp ? block->warp_totals[w] : 0;
    }
    *total = all;
    return before;
}

INLINE uint32_t block_sum(Block *block, uint32_t value)
{
    uint32_t total;
    block_sum_before(block, value, &total);
    return total;
}

INLINE uint32_t block_min(Block *block, uint32_t value)
{
    block_barrier();
    if (thread_index() == 0)
        block->lowest = NO_KEY;
    block_barrier();
    atomic_min_u32(&block->lowest, value);
    block_barrier();
    return block->lowest;
}

/* An ordered append, for FOR_EACH_ROUND: gives this thread's place in a list to which it adds `n_items`,
 * after those of lower threads. `length` is each thread's own copy of the list's length. */
INLINE uint32_t block_append(Block *block, uint32_t n_items, uint32_t *length)
{
    uint32_t added;
    const uint32_t place = *length + block_sum_before(block, n_items, &added);
    *length += added;
    return place;
}

/* Replaces each value by the sum of those before it, and gives the total. */
INLINE uint32_t block_scan(Block *block, uint32_t *values, uint32_t count)
{
    /* An odd stretch for each thread keeps them on different banks of shared memory. */
    const uint32_t stretch = ((count + block_size() - 1) / block_size()) | 1;
    const uint32_t begin = min_u32(thread_index() * stretch, count), end = min_u32(begin + stretch, count);
    uint32_t sum = 0, total;
    block_barrier();
    for (uint32_t i = begin; i < end; i++)
        sum += values[i];
    uint32_t running = block_sum_before(block, sum, &total);
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t value = values[i];
        values[i] = running;
        running += value;
    }
    block_barrier();
    return total;
}

/* A stable counting sort: fills `order` with the items 0 .. count - 1 by ascending `buckets[item]`, and
 * gives how many they are. Items whose bucket is `n_buckets` or more are left out. `offsets` gets the start
 * of each bucket and the total, n_buckets + 1 values; `scratch` holds `count`. Meant for small buckets. */
INLINE uint32_t block_bucket_sort(Block *block, const uint32_t *buckets, uint32_t count, uint32_t *offsets,
                                  uint32_t n_buckets, uint32_t *order, uint32_t *scratch)
{
    /* Filling moves each start to the bucket's end, which is the next one's start: so count one further. */
    uint32_t *next = offsets + 1;
    block_barrier();
    FOR_EACH_IN_SIMD (bucket, 0, n_buckets + 1)
        offsets[bucket] = 0;
    block_barrier();
    FOR_EACH_THREAD (item, 0, count)
        if (buckets[item] < n_buckets)
            atomic_add_u32(&next[buckets[item]], 1U);
    const uint32_t n_sorted = block_scan(block, next, n_buckets);

    /* One thread fills in order. Several fill as they come, and then rank each bucket. */
    uint32_t *arrivals = DIALECT_CPU ? order : scratch;
    FOR_EACH_THREAD (item, 0, count)
        if (buckets[item] < n_buckets)
            arrivals[atomic_add_u32(&next[buckets[item]], 1U)] = item;
    block_barrier();
    FOR_EACH_THREAD (arrival, 0, DIALECT_CPU ? 0 : n_sorted) {
        const uint32_t item = arrivals[arrival], bucket = buckets[item];
        uint32_t place = offsets[bucket];
        NO_UNROLL
        for (uint32_t i = place, end = next[bucket]; i < end; i++)
            place += arrivals[i] < item;
        order[place] = item;
    }
    block_barrier();
    return n_sorted;
}

/* Sorts keys in place, ascending, with a bitonic network. Put an index in the low bits to carry items. */
INLINE void block_sort(uint64_t *keys, uint32_t count)
{
    block_barrier();
    for (uint32_t run = 2; run / 2 < count; run *= 2) {
        /* Each merge starts by mirroring, so that missing keys past the end act as the largest. */
        for (uint32_t partner = run - 1; partner > 0; partner = partner == run - 1 ? run / 4 : partner / 2) {
            FOR_EACH_THREAD (i, 0, count) {
                const uint32_t j = i ^ partner;
                if (j > i && j < count && keys[j] < keys[i]) {
                    const uint64_t larger = keys[i];
                    keys[i] = keys[j];
                    keys[j] = larger;
                }
            }
            block_barrier();
        }
    }
}
