/* What the lines leave behind: the decisions, and the candidates that passed. Usable in kernels. */
#pragma once

#include "framework/algorithm.h"

enum { MAX_CANDIDATE_TRACKS = 4, VERTEX_NUMBERS = 4 };

/* A track, a vertex of two, or a pair of such vertices. */
typedef struct {
    uint32_t line, n_tracks;
    uint32_t tracks[MAX_CANDIDATE_TRACKS];                    /* in long_tracks; then 0 */
    float vertices[MAX_CANDIDATE_TRACKS / 2][VERTEX_NUMBERS]; /* x, y, z and chi2 of each; then 0 */
} Selected;

/* In no particular order. A line that needs several candidates may have some here and still reject. */
#define SELECTED_CANDIDATES(X, KIND)                                                 \
    X(KIND, Selected, selected_candidates, "those that passed all of a line's cuts") \
    X(KIND, uint32_t, n_selected_candidates, "for each event")

INLINE uint32_t event_count_lines(Events events, uint32_t event)
{
    uint32_t count = 0;
    for (uint32_t word = RESULT_DECISIONS; word < events.result_words; word++)
        count += count_ones(event_results(events, event)[word]);
    return count;
}

/* The first line from `line` on that accepted the event, or NO_INDEX. */
INLINE uint32_t event_next_line(Events events, uint32_t event, uint32_t line)
{
    for (; RESULT_DECISIONS + line / 32 < events.result_words; line = line / 32 * 32 + 32) {
        const uint32_t bits = event_results(events, event)[RESULT_DECISIONS + line / 32] >> line % 32;
        if (bits != 0)
            return line + lowest_one(bits);
    }
    return NO_INDEX;
}

#define FOR_EACH_ACCEPTING_LINE(line, events, event)                            \
    for (uint32_t line = event_next_line(events, event, 0); (line) != NO_INDEX; \
         (line) = event_next_line(events, event, (line) + 1))
