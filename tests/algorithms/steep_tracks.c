/* Passes events with enough VELO tracks at a large angle to the beam. */
#include "algorithms/velo/tracks.h"

#define PARAMETERS(X)                                                     \
    VELO_TRACKS(X, DEVICE_INPUT)                                          \
    X(DEVICE_OUTPUT, uint8_t, event_list, "1 for each event that passes") \
    X(PROPERTY, float, min_slope, "of a steep track", 0.1f)               \
    X(PROPERTY, uint32_t, min_tracks, "steep ones in an event that passes", 2)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void steep_tracks(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    uint32_t n_mine = 0;
    FOR_EACH_THREAD (i, 0, a->n_velo_tracks[event])
        n_mine += norm2(tracks[i].tx, tracks[i].ty) > square(a->min_slope);
    const uint32_t n_steep = block_sum(block, n_mine);
    if (thread_index() == 0)
        a->event_list[event] = n_steep >= a->min_tracks;
}
EVENT_KERNEL(steep_tracks, NoShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

ALGORITHM(steep_tracks, PARAMETERS, .description = "Passes events with steep tracks", .set_sizes = set_sizes)
#endif
