/* Pairs of VELO tracks that stay far from the beam line, as those from an interaction in material do.
 * Lengths in mm. */
#include "algorithms/lines/candidates.h"
#include "algorithms/velo/tracks.h"
#include "algorithms/vertices/approach.h"

#define PARAMETERS(X)                                                    \
    VELO_TRACKS(X, DEVICE_INPUT)                                         \
    X(CONSTANT, Beamline, beam, "its position")                          \
    X(DEVICE_SCRATCH, StraightLine, far_tracks, "those that make pairs") \
    CANDIDATE_OUTPUTS(X)                                                 \
    X(PROPERTY, float, min_beam_distance, "both tracks stay further from the beam, mm", 18.0f)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X) X(doca, closest_approach(far_tracks[pair.low], far_tracks[pair.high]).distance)
DECLARE_VARIABLES(VARIABLES);

INLINE StraightLine line_of(const VeloTrack *track)
{
    const StraightLine line = {track->x, track->y, track->z, track->tx, track->ty};
    return line;
}

INLINE void velo_pair_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    StraightLine *far_tracks = SHARE(a->far_tracks, event);
    const uint32_t n_tracks = a->n_velo_tracks[event];
    uint32_t n_far = 0;
    FOR_EACH_ROUND (i, n_tracks)
        KEEP_IF(block, i < n_tracks && velo_track_beam_distance(&tracks[i], *a->beam) > a->min_beam_distance,
                far_tracks, n_far, line_of(&tracks[i]));
    STORE_PAIRS(VARIABLES, a, event, block, n_far, true);
}
EVENT_KERNEL(velo_pair_candidates, NoShared)

#if HOST_SIDE
#include "algorithms/velo/constants.h"

DEFINE_VARIABLE_NAMES(VARIABLES);

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_beamline(setup, ARG_beam, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_far_tracks, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_candidates, ARG_velo_tracks, (double)N_VARIABLES * a->events.room, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(velo_pair_candidates, PARAMETERS,
          .description = "Offers lines each pair of VELO tracks far from the beam", .block_dim = 64,
          .variables = VARIABLE_NAMES, .prepare = prepare, .set_sizes = set_sizes)
#endif
