/* One list of long tracks from forward tracking and from matching the seeds that it left. A network judges
 * each pairing, with the UT's help, and each VELO track keeps its likeliest track of either kind. Seeds share
 * few hits with forward tracks, so nothing is in the list twice. */
#include "algorithms/matching/join_model.h"
#include "algorithms/matching/selection.h"
#include "algorithms/matching/ut_evidence.h"
#include "algorithms/tracks/ut_tracks.h"

#define PARAMETERS(X)                                                            \
    FORWARD_TRACKS(X)                                                            \
    UT_TRACKS(X, DEVICE_INPUT)                                                   \
    SELECTION_PARAMETERS(X)                                                      \
    X(DEVICE_OUTPUT, UtEvidence, ut_evidence, "for each pairing")                \
    X(DEVICE_SCRATCH, uint32_t, ut_track_of, "for each VELO track, or NO_INDEX") \
    X(PROPERTY, float, max_ghost_probability, "of a matched track", 0.3f)        \
    X(PROPERTY, float, max_ut_pull, "a matched track gets its UT hits if the two bends agree this well", 4.0f)
DECLARE_PARAMETERS(PARAMETERS);

/* The network learns the true widths; these only bring a miss, in mm, near 1 at any kick. */
#define STIFF_MISS 1.5f
#define MISS_PER_KICK 15.0f

/* In a key, forward tracks are numbered after the pairings. */
typedef struct {
    const Pairing *pairings;
    const UtTrack *ut_tracks;
    uint32_t *ut_track_of, *winners;
    uint32_t n_pairings;
} Contest;

INLINE void start_contest(const Parameters *a, uint32_t event, const Contest *contest)
{
    FOR_EACH_IN_SIMD (t, 0, a->n_velo_tracks[event]) {
        contest->winners[t] = NO_KEY;
        contest->ut_track_of[t] = NO_INDEX;
    }
    block_barrier();
    FOR_EACH_THREAD (t, 0, a->n_ut_tracks[event])
        contest->ut_track_of[contest->ut_tracks[t].velo_track] = t;
    const LongTrack *forward = SHARE(a->forward_tracks, event);
    FOR_EACH_THREAD (t, 0, a->n_forward_tracks[event])
        contest->winners[forward[t].velo_track] =
            score_key(forward[t].ghost_probability, contest->n_pairings + t, PAIRING_BITS);
    block_barrier();
}

/* NULL if the pairing is not set, or its VELO track has no UT hits. */
INLINE const UtTrack *ut_track_of(const Contest *contest, const Pairing *pairing)
{
    const uint32_t index =
        pairing->velo_track == NO_INDEX ? NO_INDEX : contest->ut_track_of[pairing->velo_track];
    return index == NO_INDEX ? NULL : &contest->ut_tracks[index];
}

INLINE float bend_pull(const UtTrack *track, const Pairing *pairing)
{
    return track ? fabsf(track->bend - pairing->bend) / track->bend_error : 0.0f;
}

INLINE float freedom(const Contest *contest, const Pairing *pairing)
{
    if (pairing->velo_track == NO_INDEX)
        return 0.0f;
    return min_f32(key_score(contest->winners[pairing->velo_track], PAIRING_BITS), 1.0f);
}

/* The UT sees most of a track's scattering, so its line points to the seed better than the VELO's. */
INLINE void weigh_pairings(const Contest *contest, const Seed *seeds, uint32_t first, uint32_t count,
                           float evidence[][CHUNK])
{
    float x[CHUNK], y[CHUNK], tx[CHUNK], ty[CHUNK], seed_x[CHUNK], seed_y[CHUNK], seed_tx[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const uint32_t index = first + (k < count ? k : 0);
        const Pairing *pairing = &contest->pairings[index], *rival = &contest->pairings[index ^ 1];
        const UtTrack *track = ut_track_of(contest, pairing);
        const SeedPath *path = &seeds[index / SEED_PAIRINGS].path;
        const TrackLine none = {0.0f, 0.0f, 0.0f, 0.0f},
                        line = track ? ut_track_line(track, pairing->bend) : none;
        x[k] = line.x, y[k] = line.y, tx[k] = line.tx, ty[k] = line.ty;
        seed_x[k] = path->x, seed_y[k] = path->y, seed_tx[k] = path->tx;
        evidence[EVIDENCE_ut_hits][k] = track ? (float)(int32_t)track->n_hits : 0.0f;
        evidence[EVIDENCE_ut_cost][k] = track ? track->cost : 0.0f;
        evidence[EVIDENCE_ut_bend_pull][k] = bend_pull(track, pairing);
        evidence[EVIDENCE_velo_freedom][k] = freedom(contest, pairing);
        evidence[EVIDENCE_rival_freedom][k] = freedom(contest, rival);
        evidence[EVIDENCE_rival_bend_pull][k] = bend_pull(ut_track_of(contest, rival), rival);
    }
    FOR_EACH_IN_CHUNK (k) {
        const TrackLine line = {x[k], y[k], tx[k], ty[k]};
        const ScifiPath path = magnet_cross(line, seed_tx[k] - tx[k]);
        const float scale = 1.0f / fmaf(MISS_PER_KICK, fabsf(seed_tx[k] - tx[k]), STIFF_MISS);
        const float weight = evidence[EVIDENCE_ut_hits][k] > 0.0f ? scale : 0.0f;
        evidence[EVIDENCE_ut_x_pull][k] = squeeze(fabsf(seed_x[k] - path.x0) * weight);
        evidence[EVIDENCE_ut_y_pull][k] = squeeze(fabsf(seed_y[k] - path.y0) * weight);
        evidence[EVIDENCE_ut_bend_pull][k] = squeeze(evidence[EVIDENCE_ut_bend_pull][k]);
        evidence[EVIDENCE_rival_bend_pull][k] = squeeze(evidence[EVIDENCE_rival_bend_pull][k]);
    }
}

INLINE void judge_pairings(const Parameters *a, uint32_t event, const Contest *contest)
{
    float *ghost_probabilities = SHARE(a->ghost_probabilities, event);
    UtEvidence *evidence = SHARE(a->ut_evidence, event);
    FOR_EACH_CHUNK (first, contest->n_pairings) {
        const uint32_t count = chunk_size(first, contest->n_pairings);
        float inputs[N_FEATURES + N_EVIDENCE][CHUNK], log_odds[CHUNK];
        load_features(contest->pairings + first, count, inputs);
        weigh_pairings(contest, SHARE(a->seeds, event), first, count, inputs + N_FEATURES);
        for (uint32_t k = 0; k < count; k++) {
            UNROLL
            for (uint32_t i = 0; i < N_EVIDENCE; i++)
                evidence[first + k].values[i] = inputs[N_FEATURES + i][k];
        }
        join_ghost_model(inputs, log_odds);
        FOR_EACH_IN_CHUNK (k)
            ghost_probabilities[first + k] = logistic(log_odds[k]);
    }
}

INLINE LongTrack winning_track(const Parameters *a, uint32_t event, const Contest *contest, uint32_t index)
{
    if (index >= contest->n_pairings)
        return SHARE(a->forward_tracks, event)[index - contest->n_pairings];
    const Pairing *pairing = &contest->pairings[index];
    LongTrack track = matched_track(pairing, SHARE(a->seeds, event) + index / SEED_PAIRINGS,
                                    SHARE(a->ghost_probabilities, event)[index], *a->polarity);
    const UtTrack *ut_track = ut_track_of(contest, pairing);
    if (ut_track && bend_pull(ut_track, pairing) < a->max_ut_pull)
        for (uint32_t layer = 0; layer < UT_LAYERS; layer++)
            track.ut_ids[layer] = ut_track->ids[layer];
    return track;
}

INLINE void join_tracks(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Contest contest = {SHARE(a->pairings, event), SHARE(a->ut_tracks, event),
                             SHARE(a->ut_track_of, event), SHARE(a->winners, event),
                             SEED_PAIRINGS * a->n_seeds[event]};
    start_contest(a, event, &contest);
    judge_pairings(a, event, &contest);
    block_barrier();
    offer_pairings(contest.pairings, SHARE(a->ghost_probabilities, event), a->n_seeds[event],
                   a->max_ghost_probability, contest.winners);
    block_barrier();
    LongTrack *tracks = SHARE(a->long_tracks, event);
    const uint32_t capacity = CAPACITY(a->long_tracks, event), n_velo_tracks = a->n_velo_tracks[event];
    uint32_t n_tracks = 0;
    FOR_EACH_ROUND (t, n_velo_tracks) {
        const uint32_t key = t < n_velo_tracks ? contest.winners[t] : NO_KEY;
        const uint32_t place = block_append(block, key != NO_KEY, &n_tracks);
        if (key != NO_KEY && place < capacity)
            tracks[place] = winning_track(a, event, &contest, key_index(key, PAIRING_BITS));
    }
    if (n_tracks > capacity)
        event_needs_room(a->events, event);
    else if (thread_index() == 0)
        a->n_long_tracks[event] = n_tracks;
}
EVENT_KERNEL(join_tracks, NoShared)

#if HOST_SIDE
static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_polarity(setup, ARG_polarity, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    SIZE_SELECTION(call);
    call_size_like(call, ARG_ut_evidence, ARG_pairings, 1, 0);
    call_size_like(call, ARG_ut_track_of, ARG_velo_tracks, 1, 0);
}

ALGORITHM(join_tracks, PARAMETERS,
          .description = "Joins forward tracks and the likely pairings of what they left", .prepare = prepare,
          .set_sizes = set_sizes)
#endif
