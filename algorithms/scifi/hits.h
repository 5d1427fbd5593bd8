/* The SciFi's hits, as columns: by zone, then by bin of x, then by channel. A hit is the line x + dxdy * y,
 * z + dzdy * y; its slopes and its ends are those of its mat, which scifi_hit_mat finds in the geometry.
 * Each column has VECTOR_SLACK spare elements. */
#pragma once

#include "formats/scifi.h"
#include "framework/events.h"

/* Each zone is cut into bins of x; the first and the last take whatever lies beyond. */
enum { SCIFI_ZONE_BINS = 128, SCIFI_BINS = SCIFI_ZONES * SCIFI_ZONE_BINS };
#define SCIFI_BIN_WIDTH 50.0f

/* Whether the hit is on the upper edge of its cell, and its cluster's pseudo-size. */
enum { SCIFI_SHAPE_FRACTION = BIT(4), SCIFI_SHAPE_SIZE = BITS(3, 0) };

#define SCIFI_HITS(X, KIND)                                                                 \
    X(KIND, uint32_t, n_scifi_hits, "hits in each event")                                   \
    X(KIND, uint32_t, scifi_hit_bins, "first hit of each bin of each zone, then the count") \
    X(KIND, uint32_t, scifi_hit_ids, "LHCbID")                                              \
    X(KIND, float, scifi_hit_x, "x at y = 0")                                               \
    X(KIND, float, scifi_hit_z, "z at y = 0")                                               \
    X(KIND, uint8_t, scifi_hit_shape, "fraction and pseudo-size")

typedef struct {
    uint32_t count;
    const uint32_t *bins, *id;
    const float *x, *z;
    const uint8_t *shape;
} ScifiHits;

/* To initialise a ScifiHits from parameters that list SCIFI_HITS. */
#define SCIFI_HITS_OF(a, event)                                                                        \
    {                                                                                                  \
        (a)->n_scifi_hits[event], SHARE((a)->scifi_hit_bins, event), SHARE((a)->scifi_hit_ids, event), \
            SHARE((a)->scifi_hit_x, event), SHARE((a)->scifi_hit_z, event),                            \
            SHARE((a)->scifi_hit_shape, event)                                                         \
    }

/* The hits from x = low to high are among bins[scifi_bin(low)] .. bins[scifi_bin(high) + 1]
 * - 1. */
INLINE uint32_t scifi_bin(uint32_t zone, float x)
{
    return zone * SCIFI_ZONE_BINS +
           float_to_bin(fmaf(x, 1.0f / SCIFI_BIN_WIDTH, 0.5f * (float)SCIFI_ZONE_BINS), SCIFI_ZONE_BINS);
}

INLINE const ScifiMat *scifi_hit_mat(const ScifiGeometry *geometry, uint32_t id)
{
    return &geometry->mats[scifi_mat_slot(bits_get(id, SCIFI_ID_CHANNEL))];
}
