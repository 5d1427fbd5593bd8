/* What lines cut on. An algorithm that makes candidates lists its variables once, as
 *
 *     #define VARIABLES(X) X(name, expression) ...
 *
 * and fills a table with a column for each variable and a row for each candidate.
 *
 * Selection reports list candidates that are made of long tracks. Such an algorithm sets tracks_per_candidate
 * to 1, 2 or 4. For 1, its first variable is the track's index. Otherwise its first variables are, for each
 * vertex in turn, the indices of its two tracks in ascending order, and its x, y, z and chi2. */
#pragma once

#include "framework/algorithm.h"

#define CANDIDATE_OUTPUTS(X)                                          \
    X(DEVICE_OUTPUT, float, candidates, "a column for each variable") \
    X(DEVICE_OUTPUT, uint32_t, n_candidates, "the rows filled, for each event")

#define VARIABLE_INDEX(name, value) VARIABLE_##name,
#define VARIABLE_NAME(name, value) #name,
#define DECLARE_VARIABLES(LIST) enum { LIST(VARIABLE_INDEX) N_VARIABLES }

/* The length of a column. */
INLINE uint32_t candidate_rows(uint32_t capacity, uint32_t n_variables)
{
    return (capacity - VECTOR_SLACK) / n_variables;
}

/* The clamp keeps infinities and NaN out of the table. */
#define VARIABLE_STORE(name, value) \
    row_start[(size_t)VARIABLE_##name * n_rows] = clamp_f32((float)(value), -HUGE_F, HUGE_F);
#define STORE_CANDIDATE(LIST, a, event, row)                                                   \
    do {                                                                                       \
        float *row_start = SHARE((a)->candidates, event) + (row);                              \
        const uint32_t n_rows = candidate_rows(CAPACITY((a)->candidates, event), N_VARIABLES); \
        LIST(VARIABLE_STORE)                                                                   \
    } while (0)

/* The pairs of `count` items. */
INLINE uint64_t pair_count(uint32_t count)
{
    return (uint64_t)count * (max_u32(count, 1) - 1) / 2;
}

typedef struct {
    uint32_t low, high;
} IndexPair;

/* Each of them once, for an `index` below pair_count: every item with its neighbour on a ring, then with the
 * one after that, and so on. */
INLINE IndexPair pair_at(uint32_t index, uint32_t count)
{
    const uint32_t one = index % count, further = one + 1 + index / count;
    const uint32_t other = further < count ? further : further - count;
    const IndexPair pair = {min_u32(one, other), max_u32(one, other)};
    return pair;
}

/* For ALGORITHM's `.variables`. */
#define DEFINE_VARIABLE_NAMES(LIST) static const char *const VARIABLE_NAMES[] = {LIST(VARIABLE_NAME) NULL}

#if HOST_SIDE
/* `count` times the room, or more than any buffer may hold. */
INLINE uint32_t room_for(Events events, uint32_t count)
{
    const uint64_t product = (uint64_t)count * events.room;
    return product < INT32_MAX ? (uint32_t)product : INT32_MAX;
}
#endif
