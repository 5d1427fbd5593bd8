/* VELO-UT tracks: a VELO track with three or four UT hits, whose shift in the magnet's fringe field gives a
 * rough momentum. magnet.h defines the bend. Lengths in mm. */
#pragma once

#include "algorithms/tracks/magnet.h"
#include "framework/algorithm.h"

/* Every member is set, and there is no padding: the digest takes its bytes. */
typedef struct {
    uint32_t velo_track; /* in velo_tracks, ascending */
    float bend, bend_error;
    /* The VELO's line, turned by the scattering that the UT has seen. The UT cannot tell that from the
     * field's effect, so the line depends on the bend: see ut_track_line. */
    TrackLine line;
    float x_per_bend, tx_per_bend;
    float chi2;                      /* of n_hits - 1 degrees of freedom */
    float cost;                      /* -2 log of its likelihood, less a constant */
    uint32_t n_hits, ids[UT_LAYERS]; /* the LHCbID in each layer, or 0 */
} UtTrack;

#define UT_TRACKS(X, KIND)                    \
    X(KIND, UtTrack, ut_tracks, "the tracks") \
    X(KIND, uint32_t, n_ut_tracks, "for each event")

/* The line along which the track enters the magnet, if its true bend is `bend`. */
INLINE TrackLine ut_track_line(const UtTrack *track, float bend)
{
    const float change = bend - track->bend;
    const TrackLine line = {fmaf(change, track->x_per_bend, track->line.x), track->line.y,
                            fmaf(change, track->tx_per_bend, track->line.tx), track->line.ty};
    return line;
}
