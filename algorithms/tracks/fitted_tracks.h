/* Long tracks at their closest approach to the beam line, fitted with their momentum. They are in the order
 * of long_tracks, as are muon_ids and electron_ids. Lengths in mm, momenta in MeV. */
#pragma once

#include "framework/algorithm.h"

typedef struct {
    float x, y, z, tx, ty;
    float qop; /* charge over momentum, at the beam */
    /* The covariance of (x, tx), which is that of (y, ty) too. */
    float position_variance, covariance, slope_variance;
    float chi2; /* of the VELO hits */
    uint32_t ndof;
    uint32_t velo_track;
} FittedTrack;

#define FITTED_TRACKS(X, KIND)                                         \
    X(KIND, FittedTrack, fitted_tracks, "each long track at the beam") \
    X(KIND, uint32_t, n_fitted_tracks, "for each event")

INLINE float fitted_track_p(const FittedTrack *track)
{
    return 1.0f / fabsf(track->qop);
}

INLINE float fitted_track_pt(const FittedTrack *track)
{
    const float slope2 = norm2(track->tx, track->ty);
    return fitted_track_p(track) * sqrtf(slope2 / (1.0f + slope2));
}

/* Of x, and of y, `dz` further along. */
INLINE float fitted_track_variance(const FittedTrack *track, float dz)
{
    return fmaf(dz, fmaf(dz, track->slope_variance, 2.0f * track->covariance), track->position_variance);
}
