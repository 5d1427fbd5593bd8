/* Forward tracking: follows VELO-UT tracks through the magnet, and makes a candidate of each set of SciFi
 * hits that fits one. Two cheap sieves leave a few leads for each track; only those look for hits. */
#include "algorithms/tracks/forward_candidates.h"
#include "algorithms/tracks/forward_follow.h"

#define PARAMETERS(X)                                                                                        \
    UT_TRACKS(X, DEVICE_INPUT)                                                                               \
    SCIFI_HITS(X, DEVICE_INPUT)                                                                              \
    X(CONSTANT, ScifiGeometry, geometry, "the layers")                                                       \
    X(DEVICE_SCRATCH, Window, windows, "two for each track, and four if it is near y = 0")                   \
    X(DEVICE_SCRATCH, Lead, x_leads, "hits that the x layers agree with")                                    \
    X(DEVICE_SCRATCH, Lead, leads, "those that the stereo layers agree with too")                            \
    FORWARD_CANDIDATES(X, DEVICE_OUTPUT)                                                                     \
    X(PROPERTY, float, min_p, "the search reaches down to this momentum, MeV", 1500.0f)                      \
    X(PROPERTY, float, bend_errors, "half a window's width, in errors of the UT's momentum", 2.5f)           \
    X(PROPERTY, float, tolerance, "of the sieves, for a track of 1 GeV, mm", 10.0f)                          \
    X(PROPERTY, uint32_t, min_x_hits, "of a lead", 5)                                                        \
    X(PROPERTY, uint32_t, min_lead_hits, "of a lead", 10)                                                    \
    X(PROPERTY, uint32_t, min_hits, "of a candidate", 9)                                                     \
    X(PROPERTY, float, hit_error, "mm", 0.09f)                                                               \
    X(PROPERTY, float, miss_cost, "of a layer without a hit; a hit costs chi2 + log(variance / mm^2)", 9.0f) \
    X(PROPERTY, float, max_cost, "of a candidate", 40.0f)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    Occupancy occupancy;
    uint32_t n_windows, n_x_leads, n_leads, n_candidates;
} Shared;

/* Each list's count goes on past its limit, and it has a spare element for what does not fit. */
typedef struct {
    const UtTrack *tracks;
    ScifiHits hits;
    Sieve sieve;
    Window *windows;
    Lead *x_leads, *leads;
    ForwardCandidate *candidates;
    uint32_t max_windows, max_x_leads, max_leads, max_candidates;
} Search;

INLINE void open_windows(const Parameters *a, const Search *search, uint32_t n_tracks, Shared *shared)
{
    FOR_EACH_THREAD (t, 0, n_tracks) {
        Fan fan;
        fan_open(&fan, &search->tracks[t], a->geometry, search->sieve);
        NO_UNROLL
        for (uint32_t half = fan.y > fan.y_tolerance; half <= (fan.y > -fan.y_tolerance); half++) {
            /* Side by side, so that neighbouring teams have about as many hits. */
            const uint32_t first = atomic_add_u32(&shared->n_windows, 2U);
            UNROLL
            for (uint32_t i = 0; i < 2; i++) {
                Window *window = &search->windows[min_u32(first + i, search->max_windows)];
                window->track = t;
                window_open(window, &fan, search->hits, MIDDLE_FIRST + i, half);
            }
        }
    }
}

INLINE void list_x_leads(const Parameters *a, const Search *search, Shared *shared)
{
    FOR_EACH_CHUNK (lane, shared->n_windows * TEAM) {
        const Window window = search->windows[lane / TEAM];
        NO_UNROLL
        for (uint32_t first = window.begin + lane % TEAM; first < window.end; first += TEAM) {
            float kicks[CHUNK];
            uint32_t n_hits[CHUNK];
            sieve_in_x(&window, search->hits, first, &shared->occupancy, search->sieve, kicks, n_hits);
            FOR_EACH_MATCH (k, 0, chunk_size(first, window.end), n_hits[k] >= a->min_x_hits) {
                const Lead lead = {window.track, first + k, n_hits[k], kicks[k]};
                search->x_leads[next_slot(&shared->n_x_leads, search->max_x_leads)] = lead;
            }
        }
    }
}

INLINE void list_leads(const Parameters *a, const Search *search, Shared *shared)
{
    FOR_EACH_CHUNK (first, shared->n_x_leads) {
        const Lead *leads = search->x_leads + first;
        const uint32_t count = chunk_size(first, shared->n_x_leads);
        LeadPaths paths;
        uint32_t n_hits[CHUNK];
        lead_paths(&paths, leads, count, search->tracks, search->hits, a->geometry);
        sieve_in_stereo(&paths, a->geometry, &shared->occupancy, search->sieve, n_hits);
        for (uint32_t k = 0; k < count; k++)
            if (leads[k].n_hits + n_hits[k] >= a->min_lead_hits)
                search->leads[next_slot(&shared->n_leads, search->max_leads)] = leads[k];
    }
}

/* The hits of the middle station's x layers within about 125 mm of the track. */
INLINE uint32_t crowding(ScifiHits hits, float x, uint32_t half)
{
    uint32_t count = 0;
    UNROLL
    for (uint32_t which = MIDDLE_FIRST; which <= MIDDLE_LAST; which++) {
        const uint32_t zone = 2 * x_layer(which) + half;
        count += hits.bins[scifi_bin(zone, x + 100.0f) + 1] - hits.bins[scifi_bin(zone, x - 100.0f)];
    }
    return count;
}

INLINE float pull_size(float miss, float variance)
{
    return min_f32(sqrtf(square(miss) / variance), 8.0f);
}

INLINE void describe(float *features, const ForwardChunk *c, uint32_t k, const UtTrack *track, ScifiHits hits)
{
    const float bend = c->paths.bend[k];
    features[FEATURE_cost] = c->cost[k];
    features[FEATURE_chi2] = c->chi2[k];
    UNROLL
    for (uint32_t i = X_TURN; i <= Y_TURN; i++)
        features[FEATURE_turn_pull + (i - X_TURN)] = pull_size(c->fit.value[i][k], unknown_variance(i, bend));
    features[FEATURE_bend_pull] =
        clamp_f32((bend < 0.0f ? track->bend - bend : bend - track->bend) / track->bend_error, -8.0f, 8.0f);
    features[FEATURE_ut_cost] = track->cost;
    features[FEATURE_ut_chi2] = track->chi2;
    features[FEATURE_n_ut_hits] = (float)(int32_t)track->n_hits;
    features[FEATURE_log_bend] = rough_log(fabsf(bend) + 0.01f);
    features[FEATURE_log_slope] = 0.5f * rough_log(norm2(track->line.tx, track->line.ty) + 1e-4f);
    features[FEATURE_log_crowding] =
        rough_log((float)(int32_t)(crowding(hits, c->paths.x0[k], c->paths.half[k]) + 2));
}

INLINE void keep_candidate(const Parameters *a, const Search *search, Lead lead, const ForwardChunk *c,
                           uint32_t taken[SCIFI_LAYERS][CHUNK], uint32_t k, Shared *shared)
{
    uint32_t n_x_hits = 0, n_stereo_hits = 0;
    UNROLL
    for (uint32_t i = 0; i < X_LAYERS; i++) {
        n_x_hits += taken[x_layer(i)][k] != NO_INDEX;
        n_stereo_hits += taken[stereo_layer(i)][k] != NO_INDEX;
    }
    if (n_x_hits + n_stereo_hits < a->min_hits || !(c->cost[k] < a->max_cost))
        return;
    const UtTrack track = search->tracks[lead.track];
    ForwardCandidate *candidate =
        &search->candidates[next_slot(&shared->n_candidates, search->max_candidates)];
    const ScifiPath path = fitted_path(c, k);
    candidate->ut_track = lead.track;
    candidate->first_hit = lead.hit;
    candidate->bend = fitted_bend(c, k, lead.kick);
    candidate->x = path_x(path, LONG_STATE_Z);
    candidate->y = path_y(path, LONG_STATE_Z);
    candidate->tx = path_tx(path, LONG_STATE_Z);
    candidate->ty = path_ty(path, LONG_STATE_Z);
    UNROLL
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
        candidate->hits[layer] = taken[layer][k];
    candidate->features[FEATURE_n_x_hits] = (float)(int32_t)n_x_hits;
    candidate->features[FEATURE_n_stereo_hits] = (float)(int32_t)n_stereo_hits;
    describe(candidate->features, c, k, &track, search->hits);
}

INLINE void follow_leads(const Parameters *a, const Search *search, Shared *shared)
{
    const ScifiModel model = {a->miss_cost, square(a->hit_error)};
    FOR_EACH_CHUNK (first, shared->n_leads) {
        const uint32_t count = chunk_size(first, shared->n_leads);
        ForwardChunk chunk;
        uint32_t taken[SCIFI_LAYERS][CHUNK];
        lead_paths(&chunk.paths, search->leads + first, count, search->tracks, search->hits, a->geometry);
        forward_follow(&chunk, taken, search->hits, a->geometry, model);
        for (uint32_t k = 0; k < count; k++)
            keep_candidate(a, search, search->leads[first + k], &chunk, taken, k, shared);
    }
}

/* False if a list ran out of room. */
INLINE bool find_candidates(const Parameters *a, const Search *search, uint32_t n_tracks, Shared *shared)
{
    if (thread_index() == 0)
        shared->n_windows = shared->n_x_leads = shared->n_leads = shared->n_candidates = 0;
    occupancy_fill(&shared->occupancy, search->hits);
    open_windows(a, search, n_tracks, shared);
    block_barrier();
    if (shared->n_windows > search->max_windows)
        return false;
    list_x_leads(a, search, shared);
    block_barrier();
    if (shared->n_x_leads > search->max_x_leads)
        return false;
    list_leads(a, search, shared);
    block_barrier();
    if (shared->n_leads > search->max_leads)
        return false;
    follow_leads(a, search, shared);
    block_barrier();
    return shared->n_candidates <= search->max_candidates;
}

INLINE void forward_search(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const Search search = {SHARE(a->ut_tracks, event),
                           SCIFI_HITS_OF(a, event),
                           {1e3f / a->min_p, a->bend_errors, a->tolerance},
                           SHARE(a->windows, event),
                           SHARE(a->x_leads, event),
                           SHARE(a->leads, event),
                           SHARE(a->forward_candidates, event),
                           CAPACITY(a->windows, event) - 1,
                           CAPACITY(a->x_leads, event) - 1,
                           CAPACITY(a->leads, event) - 1,
                           CAPACITY(a->forward_candidates, event) - 1};
    if (!find_candidates(a, &search, a->n_ut_tracks[event], shared))
        event_needs_room(a->events, event);
    else if (thread_index() == 0)
        a->n_forward_candidates[event] = shared->n_candidates;
}
EVENT_KERNEL(forward_search, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (!(a->min_p >= 1000))
        return FAIL_USAGE(err, "min_p is %g; the magnet's model needs 1000 MeV or more", a->min_p);
    return setup_scifi_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    /* The share of ut_tracks grows with the room, and so do these. */
    call_size_like(call, ARG_windows, ARG_ut_tracks, 1.4, 16);
    call_size_like(call, ARG_x_leads, ARG_ut_tracks, 10, 64);
    call_size_like(call, ARG_leads, ARG_ut_tracks, 5, 64);
    call_size_like(call, ARG_forward_candidates, ARG_ut_tracks, 0.8, 16);
    call_size_per_event(call, ARG_n_forward_candidates);
}

ALGORITHM(forward_search, PARAMETERS, .description = "Finds SciFi hits that continue VELO-UT tracks",
          .block_dim = 256, .prepare = prepare, .set_sizes = set_sizes)
#endif
