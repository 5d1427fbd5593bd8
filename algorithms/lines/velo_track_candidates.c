/* VELO tracks as candidates, at their closest approach to the beam line. Lengths in mm. */
#include "algorithms/lines/candidates.h"
#include "algorithms/velo/tracks.h"

#define PARAMETERS(X)                           \
    VELO_TRACKS(X, DEVICE_INPUT)                \
    X(CONSTANT, Beamline, beam, "its position") \
    CANDIDATE_OUTPUTS(X)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X)                                         \
    X(z, track.z)                                            \
    X(beam_distance, velo_track_beam_distance(&track, beam)) \
    X(slope, sqrtf(norm2(track.tx, track.ty)))               \
    X(n_hits, track.n_hits)                                  \
    X(is_backward, track.is_backward)
DECLARE_VARIABLES(VARIABLES);

INLINE void velo_track_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    const Beamline beam = *a->beam;
    FOR_EACH_THREAD (i, 0, a->n_velo_tracks[event]) {
        const VeloTrack track = tracks[i];
        STORE_CANDIDATE(VARIABLES, a, event, i);
    }
    if (thread_index() == 0)
        a->n_candidates[event] = a->n_velo_tracks[event];
}
EVENT_KERNEL(velo_track_candidates, NoShared)

#if HOST_SIDE
#include "algorithms/velo/constants.h"

DEFINE_VARIABLE_NAMES(VARIABLES);

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_beamline(setup, ARG_beam, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_candidates, ARG_velo_tracks, N_VARIABLES, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(velo_track_candidates, PARAMETERS, .description = "Offers lines each VELO track", .block_dim = 64,
          .variables = VARIABLE_NAMES, .prepare = prepare, .set_sizes = set_sizes)
#endif
