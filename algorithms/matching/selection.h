/* Turns the best pairings into long tracks: at most one for each seed, and one for each VELO track. */
#pragma once

#include "algorithms/matching/pairings.h"
#include "algorithms/tracks/long_tracks.h"
#include "algorithms/training/network.h"

#define SELECTION_PARAMETERS(X)                                                         \
    VELO_TRACKS(X, DEVICE_INPUT)                                                        \
    SEEDS(X, DEVICE_INPUT)                                                              \
    PAIRINGS(X, DEVICE_INPUT)                                                           \
    X(CONSTANT, float, polarity, "of the magnet")                                       \
    X(DEVICE_SCRATCH, float, ghost_probabilities, "for each pairing")                   \
    X(DEVICE_SCRATCH, uint32_t, winners, "for each VELO track, its best pairing's key") \
    LONG_TRACKS(X, DEVICE_OUTPUT)

/* Puts a chunk of pairings' features into a network's inputs. */
INLINE void load_features(const Pairing *pairings, uint32_t count, float inputs[][CHUNK])
{
    for (uint32_t k = 0; k < CHUNK; k++) {
        const bool is_set = k < count && pairings[k].velo_track != NO_INDEX;
        UNROLL
        for (uint32_t f = 0; f < N_FEATURES; f++)
            inputs[f][k] = is_set ? pairings[k].features[f] : 0.0f;
    }
}

/* Each seed offers its likelier pairing to that one's VELO track. `winners` start as NO_KEY. */
INLINE void offer_pairings(const Pairing *pairings, const float *ghost_probabilities, uint32_t n_seeds,
                           float max_ghost_probability, uint32_t *winners)
{
    FOR_EACH_THREAD (seed, 0, n_seeds) {
        uint32_t key = NO_KEY;
        for (uint32_t i = SEED_PAIRINGS * seed; i < SEED_PAIRINGS * (seed + 1); i++)
            if (pairings[i].velo_track != NO_INDEX && ghost_probabilities[i] < max_ghost_probability)
                key = min_u32(key, score_key(ghost_probabilities[i], i, PAIRING_BITS));
        if (key != NO_KEY)
            atomic_min_u32(&winners[pairings[key_index(key, PAIRING_BITS)].velo_track], key);
    }
}

/* Without UT hits. */
INLINE LongTrack matched_track(const Pairing *pairing, const Seed *seed, float ghost_probability,
                               float polarity)
{
    const float dz = LONG_STATE_Z - SEED_Z;
    LongTrack track;
    track.velo_track = pairing->velo_track;
    track.q_over_p = bend_q_over_p(pairing->bend, polarity);
    track.x = seed_x_at(seed->path, dz);
    track.y = fmaf(seed->path.ty, dz, seed->path.y);
    track.tx = seed_tx_at(seed->path, dz);
    track.ty = seed->path.ty;
    track.ghost_probability = ghost_probability;
    track.method = LONG_BY_MATCHING;
    for (uint32_t layer = 0; layer < UT_LAYERS; layer++)
        track.ut_ids[layer] = 0;
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
        track.scifi_ids[layer] = seed->ids[layer];
    return track;
}

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

/* For an algorithm that lists SELECTION_PARAMETERS. */
#define SIZE_SELECTION(call)                                                          \
    do {                                                                              \
        call_size_like(call, ARG_ghost_probabilities, ARG_pairings, 1, VECTOR_SLACK); \
        call_size_like(call, ARG_winners, ARG_velo_tracks, 1, 0);                     \
        call_size_like(call, ARG_long_tracks, ARG_seeds, 1, 0);                       \
        call_size_per_event(call, ARG_n_long_tracks);                                 \
    } while (0)
#endif
