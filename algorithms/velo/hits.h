/* Decoded VELO hits: columns, ordered by station and then by bin of azimuth about the beam. Lengths in mm. */
#pragma once

#include "formats/beamline.h"
#include "formats/velo.h"
#include "framework/algorithm.h"

enum { VELO_AZIMUTH_BINS = 128, VELO_BINS = VELO_STATIONS * VELO_AZIMUTH_BINS };

#define VELO_HIT_IDS(X, KIND) X(KIND, uint32_t, velo_hit_ids, "LHCbIDs")
#define VELO_HITS(X, KIND)                                                            \
    X(KIND, float, velo_hit_x, "mm")                                                  \
    X(KIND, float, velo_hit_y, "mm")                                                  \
    X(KIND, float, velo_hit_z, "mm")                                                  \
    X(KIND, uint32_t, velo_hit_bins, "the first hit of each bin, and then the count") \
    X(KIND, uint32_t, n_velo_hits, "for each event")

typedef struct {
    const float *x, *y, *z;
    const uint32_t *bins;
} VeloHits;

#define VELO_HITS_OF(a, event)                                                                       \
    {                                                                                                \
        SHARE((a)->velo_hit_x, event), SHARE((a)->velo_hit_y, event), SHARE((a)->velo_hit_z, event), \
            SHARE((a)->velo_hit_bins, event)                                                         \
    }

/* 1 / (|x| + |y|): a step of d across the line of sight changes velo_azimuth by at most d times this, in
 * quarters of a turn. */
INLINE float velo_inverse_radius(float x, float y)
{
    return 1.0f / (fabsf(x) + fabsf(y) + 1e-3f);
}

/* Rises with the true azimuth from 0 to VELO_AZIMUTH_BINS, and needs no arctangent. */
INLINE float velo_azimuth(float x, float y, float inverse_radius)
{
    const float quarter = 0.25f * (float)VELO_AZIMUTH_BINS,
                from_top = fmaf(-y * quarter, inverse_radius, quarter);
    /* Takes the sign of x without a branch, which no CPU could predict. */
    return 2.0f * quarter - bits_float(float_bits(from_top) ^ (float_bits(x) & 0x80000000U));
}

/* Bins of azimuth, counted on past a whole turn so that `end` is above `first`. */
typedef struct {
    uint32_t first, end;
} VeloArc;

/* Those within `angle`, in rad and at most 1, of an azimuth. */
INLINE VeloArc velo_arc(float azimuth, float angle)
{
    const float half_width = 0.25f * (float)VELO_AZIMUTH_BINS * clamp_f32(angle, 0.0f, 1.0f);
    const float centre = clamp_f32(azimuth, 0.0f, (float)VELO_AZIMUTH_BINS) + (float)VELO_AZIMUTH_BINS;
    const VeloArc arc = {(uint32_t)(int32_t)(centre - half_width),
                         (uint32_t)(int32_t)(centre + half_width) + 1};
    return arc;
}

/* A station's hits in an arc: begin .. end - 1, and where the arc wraps around, also station_begin ..
 * wrapped_end - 1. */
typedef struct {
    uint32_t station_begin, begin, end, wrapped_end;
} VeloWindow;

INLINE VeloWindow velo_window(const uint32_t *bins, uint32_t station, uint32_t first_bin, uint32_t end_bin)
{
    const uint32_t *offsets = bins + station * VELO_AZIMUTH_BINS;
    const uint32_t begin = first_bin % VELO_AZIMUTH_BINS, beyond = begin + (end_bin - first_bin);
    const VeloWindow window = {offsets[0], offsets[begin], offsets[min_u32(beyond, VELO_AZIMUTH_BINS)],
                               offsets[max_u32(beyond, VELO_AZIMUTH_BINS) - VELO_AZIMUTH_BINS]};
    return window;
}
