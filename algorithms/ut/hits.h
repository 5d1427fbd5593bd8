/* The UT's hits, as columns: by layer, then by bin of x, then by channel. A hit is the piece of the line
 * x + dxdy * y from y_begin to y_end. Each column has VECTOR_SLACK spare elements. */
#pragma once

#include "formats/ut.h"
#include "framework/events.h"

/* Each layer is cut into bins of x; the first and the last take whatever lies beyond. */
enum { UT_LAYER_BINS = 256, UT_BINS = UT_LAYERS * UT_LAYER_BINS };
#define UT_BIN_WIDTH 7.0f

#define UT_HITS(X, KIND)                                                                  \
    X(KIND, uint32_t, n_ut_hits, "hits in each event")                                    \
    X(KIND, uint32_t, ut_hit_bins, "first hit of each bin of each layer, then the count") \
    X(KIND, uint32_t, ut_hit_ids, "LHCbID")                                               \
    X(KIND, float, ut_hit_x, "x at y = 0")                                                \
    X(KIND, float, ut_hit_z, "z")                                                         \
    X(KIND, float, ut_hit_y_begin, "y of the strip's lower end")                          \
    X(KIND, float, ut_hit_y_end, "y of its upper end")                                    \
    X(KIND, float, ut_hit_dxdy, "its slope")                                              \
    X(KIND, float, ut_hit_weight, "1 / variance of x")

typedef struct {
    uint32_t count;
    const uint32_t *bins, *id;
    const float *x, *z, *y_begin, *y_end, *dxdy, *weight;
} UtHits;

/* To initialise a UtHits from parameters that list UT_HITS. */
#define UT_HITS_OF(a, event)                                                                             \
    {                                                                                                    \
        (a)->n_ut_hits[event], SHARE((a)->ut_hit_bins, event), SHARE((a)->ut_hit_ids, event),            \
            SHARE((a)->ut_hit_x, event), SHARE((a)->ut_hit_z, event), SHARE((a)->ut_hit_y_begin, event), \
            SHARE((a)->ut_hit_y_end, event), SHARE((a)->ut_hit_dxdy, event),                             \
            SHARE((a)->ut_hit_weight, event)                                                             \
    }

/* The hits from x = low to high are among bins[ut_bin(low)] .. bins[ut_bin(high) + 1] - 1. */
INLINE uint32_t ut_bin(uint32_t layer, float x)
{
    return layer * UT_LAYER_BINS +
           float_to_bin(fmaf(x, 1.0f / UT_BIN_WIDTH, 0.5f * (float)UT_LAYER_BINS), UT_LAYER_BINS);
}
