/* Finds VELO-UT tracks. Each hit of the last UT layer that a VELO track can reach starts a candidate, which
 * is followed through the other layers, and the track keeps its likeliest. A track that has no good one then
 * tries the first layer's hits. Lengths in mm, momenta in MeV. */
#include "algorithms/tracks/ut_follow.h"
#include "algorithms/tracks/velo_exit.h"

typedef struct {
    uint32_t track, hit;
} Start;

typedef struct {
    UtTrack track;
    uint32_t key; /* its cost and its first hit */
} UtCandidate;

#define PARAMETERS(X)                                                                                  \
    VELO_HITS(X, DEVICE_INPUT)                                                                         \
    VELO_TRACKS(X, DEVICE_INPUT)                                                                       \
    VELO_TRACK_HITS(X, DEVICE_INPUT)                                                                   \
    UT_HITS(X, DEVICE_INPUT)                                                                           \
    X(CONSTANT, UtGeometry, geometry, "the layers")                                                    \
    X(DEVICE_SCRATCH, VeloExit, exits, "for each VELO track")                                          \
    X(DEVICE_SCRATCH, uint32_t, best, "for each VELO track, its best candidate's key")                 \
    X(DEVICE_SCRATCH, uint32_t, reaching, "the VELO tracks that reach the UT")                         \
    X(DEVICE_SCRATCH, Start, starts, "the hits to follow them from")                                   \
    X(DEVICE_SCRATCH, UtCandidate, candidates, "what came of those")                                   \
    UT_TRACKS(X, DEVICE_OUTPUT)                                                                        \
    X(PROPERTY, float, min_p, "the search reaches down to this momentum, MeV", 1500.0f)                \
    X(PROPERTY, float, min_pt, "and to this pT, MeV", 100.0f)                                          \
    X(PROPERTY, float, hole_radius, "tracks closer than this to the axis pass no sensor, mm", 30.0f)   \
    X(PROPERTY, float, exit_length,                                                                    \
      "a track's direction is from about this much of its end in the VELO, mm", 120.0f)                \
    X(PROPERTY, float, velo_hit_error, "mm", 0.012f)                                                   \
    X(PROPERTY, float, hit_error, "mm", 0.055f)                                                        \
    X(PROPERTY, float, y_tolerance, "beyond a strip's ends, besides scattering, mm", 1.0f)             \
    X(PROPERTY, float, miss_cost, "of a layer without a hit; a hit costs chi2 + log(variance / mm^2)", \
      10.0f)                                                                                           \
    X(PROPERTY, float, max_cost, "of a track", 7.0f)                                                   \
    X(PROPERTY, float, good_cost, "a track below this tries no further", 3.0f)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    uint32_t n_reaching, n_starts[2], n_candidates;
} Shared;

typedef struct {
    UtHits hits;
    UtModel model;
    VeloExit *exits;
    uint32_t *best, *reaching;
    Start *starts;
    UtCandidate *candidates;
    uint32_t max_starts, max_candidates; /* each list has a spare element for what does not fit */
} Search;

INLINE VeloExit velo_exit(const Parameters *a, VeloHits hits, const uint32_t *track_hits,
                          const VeloTrack *track)
{
    const uint32_t *own = track_hits + track->first_hit;
    const float length = clamp_f32(hits.z[own[track->n_hits - 1]] - hits.z[own[0]], 1.0f, a->exit_length);
    const VeloExit exit = {velo_exit_line(hits, track_hits, track, a->exit_length),
                           2.0f * square(a->velo_hit_error / length)};
    return exit;
}

INLINE void list_reaching(const Parameters *a, uint32_t event, const Search *search, Shared *shared)
{
    const VeloHits hits = VELO_HITS_OF(a, event);
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    const uint32_t *track_hits = SHARE(a->velo_track_hits, event);
    FOR_EACH_THREAD (t, 0, a->n_velo_tracks[event]) {
        const VeloTrack *track = &tracks[t];
        const TrackLine line = line_through(track->x, track->y, track->z, track->tx, track->ty);
        const bool reaches =
            !track->is_backward & (fabsf(line.tx) < MAGNET_MAX_TX) & (fabsf(line.ty) < MAGNET_MAX_TY) &
            (norm2(line_x(line, UT_MIDDLE_Z), line_y(line, UT_MIDDLE_Z)) > square(a->hole_radius));
        search->best[t] = NO_KEY;
        APPEND_IF(reaches, search->reaching, &shared->n_reaching, t);
    }
    block_barrier();
    FOR_EACH_THREAD (i, 0, shared->n_reaching) {
        const VeloTrack *track = &tracks[search->reaching[i]];
        search->exits[search->reaching[i]] = velo_exit(a, hits, track_hits, track);
    }
}

/* `n_starts` goes on counting past the list's end. */
INLINE void list_starts(const Parameters *a, const Search *search, uint32_t track, uint32_t layer,
                        uint32_t *n_starts)
{
    const UtHits hits = search->hits;
    const TrackLine line = search->exits[track].line;
    const float z = a->geometry->layer_z[layer], y = line_y(line, z), shift = fringe_shift(line, z);
    const float max_bend = min_f32(1e3f / a->min_p, 1e3f / a->min_pt * sqrtf(norm2(line.tx, line.ty)));
    const float reach = fmaf(max_bend, shift, UT_LAYER_DEPTH * fabsf(line.tx));
    const float x0 = fmaf(-a->geometry->layer_dxdy[layer], y, line_x(line, z));
    const float y_per_miss = UT_Y_SCATTER / shift;
    FOR_EACH_MATCH (
        hit, hits.bins[ut_bin(layer, x0 - reach)], hits.bins[ut_bin(layer, x0 + reach) + 1],
        (fabsf(hits.x[hit] - x0) < reach) &
            ut_strip_covers(hits, hit, y, fmaf(fabsf(hits.x[hit] - x0), y_per_miss, a->y_tolerance))) {
        const Start start = {track, hit};
        search->starts[next_slot(n_starts, search->max_starts)] = start;
    }
}

INLINE void follow_starts(const Parameters *a, const Search *search, const Start *starts, uint32_t count,
                          uint32_t layer, UtChunk *chunk)
{
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Start start = starts[k < count ? k : 0];
        const VeloExit exit = search->exits[start.track];
        chunk->x[k] = exit.line.x;
        chunk->y[k] = exit.line.y;
        chunk->tx[k] = exit.line.tx;
        chunk->ty[k] = exit.line.ty;
        chunk->slope_variance[k] = exit.slope_variance;
        chunk->hits[0][k] = start.hit;
    }
    ut_follow(chunk, search->hits, a->geometry, layer, search->model);
}

INLINE void keep_candidates(const Parameters *a, const Search *search, const Start *starts, uint32_t count,
                            uint32_t layer, const UtChunk *chunk, Shared *shared)
{
    for (uint32_t k = 0; k < count; k++) {
        if (chunk->n_hits[k] < 3 || !(chunk->cost[k] < a->max_cost))
            continue;
        const uint32_t slot = next_slot(&shared->n_candidates, search->max_candidates);
        UtCandidate *candidate = &search->candidates[slot];
        const uint32_t key = cost_key(chunk->cost[k], starts[k].hit);
        candidate->key = key;
        candidate->track.velo_track = starts[k].track;
        ut_make_track(chunk, k, search->hits, layer, &candidate->track);
        atomic_min_u32(&search->best[starts[k].track], key);
    }
}

/* False if a list ran out of room. */
INLINE bool find_candidates(const Parameters *a, const Search *search, Shared *shared)
{
    NO_UNROLL
    for (uint32_t pass = 0; pass < 2; pass++) {
        const uint32_t layer = pass == 0 ? UT_LAYERS - 1 : 0;
        FOR_EACH_THREAD (i, 0, shared->n_reaching)
            if (search->best[search->reaching[i]] > cost_key(a->good_cost, 0))
                list_starts(a, search, search->reaching[i], layer, &shared->n_starts[pass]);
        block_barrier();
        const uint32_t n_starts = shared->n_starts[pass];
        if (n_starts > search->max_starts)
            return false;
        FOR_EACH_CHUNK (first, n_starts) {
            UtChunk chunk;
            const uint32_t count = chunk_size(first, n_starts);
            follow_starts(a, search, search->starts + first, count, layer, &chunk);
            keep_candidates(a, search, search->starts + first, count, layer, &chunk, shared);
        }
        block_barrier();
    }
    return shared->n_candidates <= search->max_candidates;
}

INLINE void ut_search(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const Search search = {UT_HITS_OF(a, event),
                           {a->miss_cost, a->y_tolerance, square(a->hit_error)},
                           SHARE(a->exits, event),
                           SHARE(a->best, event),
                           SHARE(a->reaching, event),
                           SHARE(a->starts, event),
                           SHARE(a->candidates, event),
                           CAPACITY(a->starts, event) - 1,
                           CAPACITY(a->candidates, event) - 1};
    if (thread_index() == 0)
        shared->n_reaching = shared->n_starts[0] = shared->n_starts[1] = shared->n_candidates = 0;
    block_barrier();
    list_reaching(a, event, &search, shared);
    if (!find_candidates(a, &search, shared)) {
        event_needs_room(a->events, event);
        return;
    }
    uint32_t *places = search.reaching;
    FOR_EACH_IN_SIMD (t, 0, a->n_velo_tracks[event])
        places[t] = search.best[t] != NO_KEY;
    const uint32_t n_tracks = block_scan(block, places, a->n_velo_tracks[event]);
    if (n_tracks > CAPACITY(a->ut_tracks, event)) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_THREAD (i, 0, shared->n_candidates) {
        const UtCandidate *candidate = &search.candidates[i];
        if (candidate->key == search.best[candidate->track.velo_track])
            SHARE(a->ut_tracks, event)[places[candidate->track.velo_track]] = candidate->track;
    }
    if (thread_index() == 0)
        a->n_ut_tracks[event] = n_tracks;
}
EVENT_KERNEL(ut_search, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (!(a->min_p > 0 && a->min_pt > 0))
        return FAIL_USAGE(err, "min_p and min_pt must be above 0");
    return setup_ut_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    const double room = a->events.room;
    call_size_like(call, ARG_exits, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_best, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_reaching, ARG_velo_tracks, 1, 1);
    call_size_like(call, ARG_starts, ARG_velo_hit_x, 0.8 * room, 128 * a->events.room);
    call_size_like(call, ARG_candidates, ARG_velo_hit_x, 0.15 * room, 32 * a->events.room);
    call_size_like(call, ARG_ut_tracks, ARG_velo_hit_x, 0.07 * room, 24 * a->events.room);
    call_size_per_event(call, ARG_n_ut_tracks);
}

ALGORITHM(ut_search, PARAMETERS, .description = "Adds UT hits to VELO tracks, for a rough momentum",
          .block_dim = 256, .prepare = prepare, .set_sizes = set_sizes)
#endif
