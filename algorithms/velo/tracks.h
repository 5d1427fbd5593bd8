/* VELO tracks: straight lines without a momentum. Lengths in mm; tx = dx/dz and ty = dy/dz. */
#pragma once

#include "formats/beamline.h"
#include "framework/algorithm.h"

typedef struct {
    float x, y, z, tx, ty; /* at the closest approach to the beam line */
    /* The covariance of (x, tx), which is that of (y, ty) too, for a particle of typical pT. */
    float position_variance, covariance, slope_variance;
    float chi2;                 /* of 2 n_hits - 4 degrees of freedom */
    uint32_t first_hit, n_hits; /* in velo_track_hits */
    uint32_t is_backward;
} VeloTrack;

#define VELO_TRACKS(X, KIND)                      \
    X(KIND, VeloTrack, velo_tracks, "the tracks") \
    X(KIND, uint32_t, n_velo_tracks, "for each event")
#define VELO_TRACK_HITS(X, KIND) X(KIND, uint32_t, velo_track_hits, "each track's hits, in ascending z")

INLINE float velo_track_beam_distance(const VeloTrack *track, Beamline beam)
{
    return sqrtf(norm2(track->x - beam.x, track->y - beam.y));
}

/* Writes the track's LHCbIDs: at most one for each station. */
INLINE void velo_track_ids(const VeloTrack *track, const uint32_t *track_hits, const uint32_t *hit_ids,
                           uint32_t *out)
{
    for (uint32_t i = 0; i < track->n_hits; i++)
        out[i] = hit_ids[track_hits[track->first_hit + i]];
}
