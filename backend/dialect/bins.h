/* A counting sort that also orders each bin by value, so that the items may come in any order, as they do
 * from a list that many threads add to. Meant for bins of a few items. */
#pragma once

#include "backend/dialect.h"

/* At most this many bins, and 2^20 items in one. */
enum { MAX_BINS = 1 << 12 };

typedef struct {
    uint32_t *values, *bins, *scratch; /* for each item; the sort overwrites all three */
    uint32_t count;
} BinnedItems;

/* For one thread, whose items lie in their bins in order of arrival: an insertion sort, unless that order is
 * already the right one. */
INLINE void bins_sort_by_insertion(BinnedItems items, const uint32_t *offsets)
{
    uint32_t n_descents = 0;
    for (size_t i = 1; i < items.count; i++)
        n_descents += items.values[i] < items.values[i - 1];
    for (uint32_t i = 0; n_descents > 0 && i < items.count; i++) {
        uint32_t *bin = items.scratch + offsets[items.bins[i] % MAX_BINS];
        const uint32_t value = items.values[i];
        for (uint32_t rank = items.bins[i] / MAX_BINS; bin[rank - (rank > 0)] > value; rank--) {
            bin[rank] = bin[rank - 1];
            bin[rank - 1] = value;
        }
    }
}

/* Gives the values by bin and then ascending, in `values` or in `scratch`. `offsets` gets the start of each
 * bin and the count, n_bins + 1 values. As for the other block primitives, every thread must call it. */
INLINE const uint32_t *block_sort_in_bins(Block *block, BinnedItems items, uint32_t *offsets, uint32_t n_bins)
{
    FOR_EACH_IN_SIMD (bin, 0, n_bins + 1)
        offsets[bin] = 0;
    block_barrier();
    /* Beside its bin, an item keeps its rank of arrival there. */
    FOR_EACH_THREAD (i, 0, items.count)
        items.bins[i] += MAX_BINS * atomic_add_u32(&offsets[items.bins[i]], 1U);
    block_scan(block, offsets, n_bins + 1);
    FOR_EACH_THREAD (i, 0, items.count)
        items.scratch[offsets[items.bins[i] % MAX_BINS] + items.bins[i] / MAX_BINS] = items.values[i];
    if (DIALECT_CPU) {
        bins_sort_by_insertion(items, offsets);
        return items.scratch;
    }

    /* Many threads each rank their own item. */
    block_barrier();
    FOR_EACH_THREAD (i, 0, items.count) {
        const uint32_t bin = items.bins[i] % MAX_BINS, begin = offsets[bin], end = offsets[bin + 1];
        const uint32_t arrival = begin + items.bins[i] / MAX_BINS, value = items.scratch[arrival];
        uint32_t place = begin;
        NO_UNROLL
        for (uint32_t other = begin; other < end; other++)
            place += items.scratch[other] < value || (items.scratch[other] == value && other < arrival);
        items.values[place] = value;
    }
    block_barrier();
    return items.values;
}
