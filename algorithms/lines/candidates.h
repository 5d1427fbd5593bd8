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

/* More than this many cannot be tried. */
#define MAX_PAIRS 0xFFFF0000U

/* In FOR_EACH_ROUND: adds `item` to `list` if `keep`, in order. `length` is each thread's own variable. */
#define KEEP_IF(block, keep, list, length, item)                        \
    do {                                                                \
        const bool is_kept = (keep);                                    \
        const uint32_t place = block_append(block, is_kept, &(length)); \
        if (is_kept)                                                    \
            (list)[place] = (item);                                     \
    } while (0)

/* Fills the table with each IndexPair `pair` of `n_items` items for which `keep` holds, or asks for room. */
#define STORE_PAIRS(LIST, a, event, block, n_items, keep)                                             \
    do {                                                                                              \
        const uint32_t n_free = candidate_rows(CAPACITY((a)->candidates, event), N_VARIABLES);        \
        const uint32_t n_tried = pair_count(n_items) > MAX_PAIRS ? 0 : (uint32_t)pair_count(n_items); \
        uint32_t n_kept = 0;                                                                          \
        block_barrier();                                                                              \
        FOR_EACH_ROUND (tried, n_tried) {                                                             \
            const IndexPair pair = pair_at(min_u32(tried, n_tried - 1), n_items);                     \
            const bool is_kept = tried < n_tried && (keep);                                           \
            const uint32_t place = block_append(block, is_kept, &n_kept);                             \
            if (is_kept && place < n_free)                                                            \
                STORE_CANDIDATE(LIST, a, event, place);                                               \
        }                                                                                             \
        if (thread_index() == 0)                                                                      \
            (a)->n_candidates[event] = n_kept;                                                        \
        if (n_kept > n_free || n_tried < pair_count(n_items))                                         \
            event_needs_room((a)->events, event);                                                     \
    } while (0)

/* For ALGORITHM's `.variables`. */
#define DEFINE_VARIABLE_NAMES(LIST) static const char *const VARIABLE_NAMES[] = {LIST(VARIABLE_NAME) NULL}

/* `count`, grown for a rerun; or more than any buffer may hold. Pairs go as the square of an event's size,
 * and each rerun enlarges the tracking's buffers too, so at first this grows faster than the room. */
INLINE uint32_t room_for(Events events, uint32_t count)
{
    const uint64_t product =
        (uint64_t)count * (events.room < 8 ? events.room * events.room : max_u32(events.room, 64));
    return product < 0x7FFFFFFFU ? (uint32_t)product : 0x7FFFFFFFU;
}
