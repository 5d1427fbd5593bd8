/* Long tracks from the VELO and the SciFi alone: a network judges each pairing. */
#include "algorithms/matching/ghost_model.h"
#include "algorithms/matching/selection.h"

#define PARAMETERS(X)       \
    SELECTION_PARAMETERS(X) \
    X(PROPERTY, float, max_ghost_probability, "of a track", 0.32f)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void match_tracks(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Pairing *pairings = SHARE(a->pairings, event);
    const uint32_t n_velo_tracks = a->n_velo_tracks[event], n_pairings = SEED_PAIRINGS * a->n_seeds[event];
    float *ghost_probabilities = SHARE(a->ghost_probabilities, event);
    LongTrack *tracks = SHARE(a->long_tracks, event);
    uint32_t *winners = SHARE(a->winners, event), n_tracks = 0;
    FOR_EACH_IN_SIMD (t, 0, n_velo_tracks)
        winners[t] = NO_KEY;
    FOR_EACH_CHUNK (first, n_pairings) {
        float inputs[N_FEATURES][CHUNK], log_odds[CHUNK];
        load_features(pairings + first, chunk_size(first, n_pairings), inputs);
        matching_ghost_model(inputs, log_odds);
        FOR_EACH_IN_CHUNK (k)
            ghost_probabilities[first + k] = logistic(log_odds[k]);
    }
    block_barrier();
    offer_pairings(pairings, ghost_probabilities, a->n_seeds[event], a->max_ghost_probability, winners);
    block_barrier();
    FOR_EACH_ROUND (t, n_velo_tracks) {
        const uint32_t key = t < n_velo_tracks ? winners[t] : NO_KEY, i = key_index(key, PAIRING_BITS);
        const uint32_t place = block_append(block, key != NO_KEY, &n_tracks);
        if (key != NO_KEY)
            tracks[place] = matched_track(&pairings[i], SHARE(a->seeds, event) + i / SEED_PAIRINGS,
                                          ghost_probabilities[i], *a->polarity);
    }
    if (thread_index() == 0)
        a->n_long_tracks[event] = n_tracks;
}
EVENT_KERNEL(match_tracks, NoShared)

#if HOST_SIDE
static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_polarity(setup, ARG_polarity, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    SIZE_SELECTION(call);
}

ALGORITHM(match_tracks, PARAMETERS,
          .description = "Makes long tracks of the likely pairings of seeds and VELO tracks",
          .prepare = prepare, .set_sizes = set_sizes)
#endif
