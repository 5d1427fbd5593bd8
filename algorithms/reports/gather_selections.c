/* Writes the message from which the host makes an accepted event's selection report. */
#include "algorithms/reports/selection_message.h"
#include "algorithms/tracks/fitted_tracks.h"

#define PARAMETERS(X)                    \
    SELECTED_CANDIDATES(X, DEVICE_INPUT) \
    VELO_HIT_IDS(X, DEVICE_INPUT)        \
    VELO_TRACKS(X, DEVICE_INPUT)         \
    VELO_TRACK_HITS(X, DEVICE_INPUT)     \
    LONG_TRACKS(X, DEVICE_INPUT)         \
    FITTED_TRACKS(X, DEVICE_INPUT)       \
    MESSAGES(X, DEVICE_OUTPUT)           \
    X(DEVICE_SCRATCH, uint32_t, is_used, "for each long track")
DECLARE_PARAMETERS(PARAMETERS);

INLINE void write_track(const Parameters *a, uint32_t event, uint32_t index, SelectedTrack *out)
{
    const LongTrack *track = SHARE(a->long_tracks, event) + index;
    const FittedTrack state = SHARE(a->fitted_tracks, event)[index];
    const float numbers[TRACK_NUMBERS] = {state.z,
                                          state.x,
                                          state.y,
                                          state.tx,
                                          state.ty,
                                          state.qop,
                                          state.chi2 / (float)max_u32(state.ndof, 1),
                                          (float)state.ndof};
    out->index = index;
    for (uint32_t i = 0; i < TRACK_NUMBERS; i++)
        out->numbers[i] = numbers[i];
    out->n_ids = long_track_append_ids(track, out->ids, VELO_IDS_OF(a, event, track->velo_track, out->ids));
}

/* Gives the message's size. */
INLINE uint32_t write_message(const Parameters *a, uint32_t event, Block *block)
{
    const Selected *candidates = SHARE(a->selected_candidates, event);
    const uint32_t n_candidates = a->n_selected_candidates[event], n_tracks = a->n_fitted_tracks[event];
    uint32_t *message = SHARE(a->messages, event), *is_used = SHARE(a->is_used, event), n_used = 0;
    FOR_EACH_IN_SIMD (i, 0, n_tracks)
        is_used[i] = 0;
    block_barrier();
    FOR_EACH_THREAD (c, 0, n_candidates) {
        ((Selected *)(message + WORDS_OF(SelectionHeader)))[c] = candidates[c];
        for (uint32_t t = 0; t < candidates[c].n_tracks; t++)
            atomic_or_u32(&is_used[candidates[c].tracks[t]], 1U);
    }
    block_barrier();
    const uint32_t tracks_begin = WORDS_OF(SelectionHeader) + n_candidates * WORDS_OF(Selected);
    const uint32_t n_free = (CAPACITY(a->messages, event) - tracks_begin) / WORDS_OF(SelectedTrack);
    FOR_EACH_ROUND (i, n_tracks) {
        const bool is_wanted = i < n_tracks && is_used[i] != 0;
        const uint32_t place = block_append(block, is_wanted, &n_used);
        if (is_wanted && place < n_free)
            write_track(a, event, i, (SelectedTrack *)(message + tracks_begin) + place);
    }
    if (thread_index() == 0) {
        const SelectionHeader header = {n_candidates, n_used};
        *(SelectionHeader *)message = header;
    }
    if (n_used > n_free)
        event_needs_room(a->events, event);
    return tracks_begin + n_used * WORDS_OF(SelectedTrack);
}

INLINE void gather_selections(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const bool has_message = a->n_selected_candidates[event] > 0 && event_count_lines(a->events, event) > 0;
    const uint32_t size = has_message ? write_message(a, event, block) : 0;
    if (thread_index() == 0)
        a->message_sizes[event] = size;
}
EVENT_KERNEL(gather_selections, NoShared)

#if HOST_SIDE
#include "algorithms/lines/candidates.h"

enum { USUAL_TRACKS = 16 }; /* besides those that fit where candidates might have been */

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_messages, ARG_selected_candidates, WORDS_OF(Selected),
                   room_for(a->events, WORDS_OF(SelectionHeader) + USUAL_TRACKS * WORDS_OF(SelectedTrack)));
    call_size_per_event(call, ARG_message_sizes);
    call_size_like(call, ARG_is_used, ARG_fitted_tracks, 1, 0);
}

ALGORITHM(gather_selections, PARAMETERS, .description = "Gathers the selected candidates and their tracks",
          .block_dim = 32, .set_sizes = set_sizes)
#endif
