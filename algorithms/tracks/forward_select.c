/* Makes long tracks of forward tracking's candidates. A network gives each its odds of being a ghost; a
 * VELO-UT track keeps its best, and of tracks that share SciFi hits the better one gets them. */
#include "algorithms/scifi/hits.h"
#include "algorithms/tracks/forward_candidates.h"
#include "algorithms/tracks/forward_model.h"
#include "algorithms/tracks/linear_fit.h"
#include "algorithms/tracks/ut_tracks.h"

#define PARAMETERS(X)                                                                     \
    UT_TRACKS(X, DEVICE_INPUT)                                                            \
    FORWARD_CANDIDATES(X, DEVICE_INPUT)                                                   \
    X(DEVICE_INPUT, uint32_t, n_scifi_hits, "hits in each event")                         \
    X(DEVICE_INPUT, uint32_t, scifi_hit_ids, "LHCbID")                                    \
    X(CONSTANT, float, polarity, "-1 if the field points down")                           \
    X(DEVICE_SCRATCH, float, ghost_odds, "for each candidate, their logarithm")           \
    X(DEVICE_SCRATCH, uint32_t, best, "for each VELO-UT track, its best candidate's key") \
    X(DEVICE_SCRATCH, uint32_t, chosen, "for each VELO-UT track, that candidate")         \
    X(DEVICE_SCRATCH, uint32_t, claims, "for each SciFi hit, its best track's key")       \
    LONG_TRACKS(X, DEVICE_OUTPUT)                                                         \
    X(PROPERTY, float, max_ghost_probability, "of a track", 0.5f)                         \
    X(PROPERTY, uint32_t, max_lost_hits, "a track is dropped if better ones have more of its SciFi hits", 3)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    const ForwardCandidate *candidates;
    float *ghost_odds;
    uint32_t *best, *chosen, *claims;
} Contest;

/* Log odds are within +-16, so four times them use a key's range. */
INLINE uint32_t odds_key(float log_odds, uint32_t index)
{
    return cost_key(4.0f * log_odds, index);
}

INLINE void judge_candidates(const Parameters *a, const Contest *contest, uint32_t n_candidates)
{
    FOR_EACH_CHUNK (first, n_candidates) {
        const ForwardCandidate *candidates = contest->candidates + first;
        const uint32_t count = chunk_size(first, n_candidates);
        float features[N_FORWARD_FEATURES][CHUNK], log_odds[CHUNK];
        for (uint32_t k = 0; k < CHUNK; k++)
            for (uint32_t i = 0; i < N_FORWARD_FEATURES; i++)
                features[i][k] = candidates[k < count ? k : 0].features[i];
        forward_model(features, log_odds);
        for (uint32_t k = 0; k < count; k++) {
            contest->ghost_odds[first + k] = log_odds[k];
            atomic_min_u32(&contest->best[candidates[k].ut_track],
                           odds_key(log_odds[k], candidates[k].first_hit));
        }
    }
}

INLINE void claim_hits(const Parameters *a, const Contest *contest, uint32_t n_candidates)
{
    FOR_EACH_THREAD (i, 0, n_candidates) {
        const ForwardCandidate copy = contest->candidates[i], *candidate = &copy;
        const float log_odds = contest->ghost_odds[i];
        if (odds_key(log_odds, candidate->first_hit) != contest->best[candidate->ut_track] ||
            !(logistic(log_odds) < a->max_ghost_probability))
            continue;
        contest->chosen[candidate->ut_track] = i;
        UNROLL
        for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
            if (candidate->hits[layer] != NO_INDEX)
                atomic_min_u32(&contest->claims[candidate->hits[layer]],
                               odds_key(log_odds, candidate->ut_track));
    }
}

INLINE uint32_t count_lost_hits(const Contest *contest, uint32_t i)
{
    const ForwardCandidate *candidate = &contest->candidates[i];
    const uint32_t key = odds_key(contest->ghost_odds[i], candidate->ut_track);
    uint32_t n_lost = 0;
    UNROLL
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++) {
        const uint32_t hit = candidate->hits[layer];
        n_lost += (hit != NO_INDEX) & (contest->claims[hit == NO_INDEX ? candidate->first_hit : hit] != key);
    }
    return n_lost;
}

INLINE LongTrack make_track(const Parameters *a, uint32_t event, const Contest *contest, uint32_t i)
{
    const ForwardCandidate *candidate = &contest->candidates[i];
    const UtTrack *ut_track = SHARE(a->ut_tracks, event) + candidate->ut_track;
    const uint32_t *ids = SHARE(a->scifi_hit_ids, event);
    LongTrack track = {ut_track->velo_track,
                       bend_q_over_p(candidate->bend, *a->polarity),
                       candidate->x,
                       candidate->y,
                       candidate->tx,
                       candidate->ty,
                       logistic(contest->ghost_odds[i]),
                       LONG_BY_FORWARD,
                       {0},
                       {0}};
    UNROLL
    for (uint32_t layer = 0; layer < UT_LAYERS; layer++)
        track.ut_ids[layer] = ut_track->ids[layer];
    UNROLL
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
        track.scifi_ids[layer] = candidate->hits[layer] == NO_INDEX ? 0 : ids[candidate->hits[layer]];
    return track;
}

INLINE void forward_select(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Contest contest = {SHARE(a->forward_candidates, event), SHARE(a->ghost_odds, event),
                             SHARE(a->best, event), SHARE(a->chosen, event), SHARE(a->claims, event)};
    const uint32_t n_ut_tracks = a->n_ut_tracks[event];
    FOR_EACH_IN_SIMD (t, 0, n_ut_tracks) {
        contest.best[t] = NO_KEY;
        contest.chosen[t] = NO_INDEX;
    }
    FOR_EACH_IN_SIMD (hit, 0, a->n_scifi_hits[event])
        contest.claims[hit] = NO_KEY;
    block_barrier();
    judge_candidates(a, &contest, a->n_forward_candidates[event]);
    block_barrier();
    claim_hits(a, &contest, a->n_forward_candidates[event]);
    block_barrier();
    uint32_t n_tracks = 0;
    FOR_EACH_ROUND (t, n_ut_tracks) {
        const uint32_t chosen = t < n_ut_tracks ? contest.chosen[t] : NO_INDEX;
        const bool is_kept = chosen != NO_INDEX && count_lost_hits(&contest, chosen) <= a->max_lost_hits;
        const uint32_t place = block_append(block, is_kept, &n_tracks);
        if (is_kept)
            SHARE(a->long_tracks, event)[place] = make_track(a, event, &contest, chosen);
    }
    if (thread_index() == 0)
        a->n_long_tracks[event] = n_tracks;
}
EVENT_KERNEL(forward_select, NoShared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_polarity(setup, ARG_polarity, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_ghost_odds, ARG_forward_candidates, 1, 0);
    call_size_like(call, ARG_best, ARG_ut_tracks, 1, 0);
    call_size_like(call, ARG_chosen, ARG_ut_tracks, 1, 0);
    call_size_like(call, ARG_claims, ARG_scifi_hit_ids, 1, 0);
    call_size_like(call, ARG_long_tracks, ARG_ut_tracks, 1, 0);
    call_size_per_event(call, ARG_n_long_tracks);
}

ALGORITHM(forward_select, PARAMETERS,
          .description = "Rejects ghosts and clones of forward tracking, and makes long tracks",
          .block_dim = 128, .prepare = prepare, .set_sizes = set_sizes)
#endif
