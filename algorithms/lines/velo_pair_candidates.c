/* Pairs of VELO tracks that stay far from the beam line, as those from an interaction in material do.
 * Lengths in mm. */
#include "algorithms/lines/candidates.h"
#include "algorithms/velo/tracks.h"

#define PARAMETERS(X)                                                \
    VELO_TRACKS(X, DEVICE_INPUT)                                     \
    X(CONSTANT, Beamline, beam, "its position")                      \
    X(DEVICE_SCRATCH, uint32_t, far_tracks, "those that make pairs") \
    CANDIDATE_OUTPUTS(X)                                             \
    X(PROPERTY, float, min_beam_distance, "both tracks stay further from the beam, mm", 18.0f)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X) X(doca, closest_distance(one, other))
DECLARE_VARIABLES(VARIABLES);

/* -1 for parallel tracks. */
INLINE float closest_distance(const VeloTrack *one, const VeloTrack *other)
{
    const float normal_x = one->ty - other->ty, normal_y = other->tx - one->tx;
    const float normal_z = one->tx * other->ty - one->ty * other->tx;
    const float length = sqrtf(norm2(normal_x, normal_y) + square(normal_z));
    const float along =
        (one->x - other->x) * normal_x + (one->y - other->y) * normal_y + (one->z - other->z) * normal_z;
    return length > 0.0f ? fabsf(along) / length : -1.0f;
}

INLINE void velo_pair_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    uint32_t *far_tracks = SHARE(a->far_tracks, event);
    const uint32_t n_tracks = a->n_velo_tracks[event];
    uint32_t n_far = 0;
    FOR_EACH_ROUND (i, n_tracks) {
        const bool is_far =
            i < n_tracks && velo_track_beam_distance(&tracks[i], *a->beam) > a->min_beam_distance;
        const uint32_t place = block_append(block, is_far, &n_far);
        if (is_far)
            far_tracks[place] = i;
    }
    block_barrier();
    const uint64_t n_pairs = (uint64_t)n_far * (max_u32(n_far, 1) - 1) / 2;
    if (n_pairs > candidate_rows(CAPACITY(a->candidates, event), N_VARIABLES)) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_THREAD (i, 1, n_far) {
        const VeloTrack *one = &tracks[far_tracks[i]];
        for (uint32_t j = 0; j < i; j++) {
            const VeloTrack *other = &tracks[far_tracks[j]];
            STORE_CANDIDATE(VARIABLES, a, event, (size_t)i * (i - 1) / 2 + j);
        }
    }
    if (thread_index() == 0)
        a->n_candidates[event] = (uint32_t)n_pairs;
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
