/* A VELO track as it leaves the VELO. Its last hits know that direction better than its fit at the beam,
 * which all its scattering blurs. */
#pragma once

#include "algorithms/tracks/magnet.h"
#include "algorithms/velo/hits.h"
#include "algorithms/velo/tracks.h"

/* The line through the track's last hit and the one about `length` mm before it. */
INLINE TrackLine velo_exit_line(VeloHits hits, const uint32_t *track_hits, const VeloTrack *track,
                                float length)
{
    const uint32_t *own = track_hits + track->first_hit, last = own[track->n_hits - 1];
    uint32_t place = track->n_hits - 2;
    NO_UNROLL
    while (place > 0 && hits.z[last] - hits.z[own[place]] < length)
        place--;
    const uint32_t earlier = own[place];
    const float inverse_length = 1.0f / max_f32(hits.z[last] - hits.z[earlier], 1.0f);
    return line_through(hits.x[last], hits.y[last], hits.z[last],
                        (hits.x[last] - hits.x[earlier]) * inverse_length,
                        (hits.y[last] - hits.y[earlier]) * inverse_length);
}
