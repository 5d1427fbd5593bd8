/* Gives each SciFi seed the two VELO tracks that fit it best.
 *
 * A seed says where a VELO track must pass: at what x in the magnet, where the two lines meet, and at what y.
 * VELO tracks are binned in y, so a seed meets only its neighbours. The best two are then taken through the
 * magnet, each with its own line. Lengths in mm. */
#include "algorithms/matching/pairings.h"
#include "algorithms/seeding/origin_model.h"
#include "algorithms/tracks/velo_exit.h"

#define PARAMETERS(X)                                                                                    \
    VELO_TRACKS(X, DEVICE_INPUT)                                                                         \
    VELO_HITS(X, DEVICE_INPUT)                                                                           \
    VELO_TRACK_HITS(X, DEVICE_INPUT)                                                                     \
    SEEDS(X, DEVICE_INPUT)                                                                               \
    X(DEVICE_SCRATCH, TrackLine, exits, "for each VELO track that heads for the SciFi")                  \
    X(DEVICE_SCRATCH, uint32_t, sorting, "three lists, each with a word for each VELO track")            \
    X(DEVICE_SCRATCH, float, columns, "x, y, tx and ty of the sorted VELO tracks")                       \
    X(DEVICE_SCRATCH, Lowest, rivals, "for each VELO track, the keys of its two best pairings")          \
    PAIRINGS(X, DEVICE_OUTPUT)                                                                           \
    X(PROPERTY, float, exit_length, "a VELO track's direction is from this much of its end, mm", 150.0f) \
    X(PROPERTY, float, max_tx, "of a VELO track", 0.4f)                                                  \
    X(PROPERTY, float, max_ty, "of a VELO track", 0.3f)                                                  \
    X(PROPERTY, float, x_error, "of a stiff track's miss in the magnet, mm", 1.5f)                       \
    X(PROPERTY, float, x_scattering, "added in quadrature, for a change in tx of 1, mm", 25.0f)          \
    X(PROPERTY, float, y_error, "of a stiff track's miss in the SciFi, mm", 2.5f)                        \
    X(PROPERTY, float, y_scattering, "added in quadrature, for a change in tx of 1, mm", 45.0f)          \
    X(PROPERTY, float, ty_error, "of a stiff seed's ty, once its miss in y is allowed for", 0.0012f)     \
    X(PROPERTY, float, ty_scattering, "added in quadrature, for a change in tx of 1", 0.004f)            \
    X(PROPERTY, float, max_chi2, "of the misses in x and y", 60.0f)
DECLARE_PARAMETERS(PARAMETERS);

enum { Y_BINS = 128 };
#define Y_BIN_WIDTH 32.0f
/* Most scattering happens near this z, so a miss in y comes with one in ty. */
#define SCATTER_Z 1500.0f
/* The misses have tails: beyond about this chi2, a cost grows as its logarithm. */
#define TAIL 10.0f

typedef struct {
    uint32_t bins[Y_BINS + 1];
} Shared;

/* The VELO tracks that head for the SciFi, by bin of their straight line's y there. */
typedef struct {
    const uint32_t *bins, *track;
    float *x, *y, *tx, *ty; /* x at MAGNET_MIDDLE_Z, y at SEED_Z */
    uint32_t count;
} Lines;

INLINE uint32_t y_bin(float y)
{
    return float_to_bin(fmaf(y, 1.0f / Y_BIN_WIDTH, 0.5f * (float)Y_BINS), Y_BINS);
}

INLINE Lines sort_lines(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    const VeloHits hits = VELO_HITS_OF(a, event);
    TrackLine *exits = SHARE(a->exits, event);
    const uint32_t n_tracks = a->n_velo_tracks[event];
    uint32_t *bins = SHARE(a->sorting, event), *order = bins + n_tracks;
    FOR_EACH_THREAD (t, 0, n_tracks) {
        const VeloTrack *track = &tracks[t];
        const bool is_inside =
            !track->is_backward && fabsf(track->tx) < a->max_tx && fabsf(track->ty) < a->max_ty;
        if (is_inside)
            exits[t] = velo_exit_line(hits, SHARE(a->velo_track_hits, event), track, a->exit_length);
        bins[t] = is_inside ? y_bin(line_y(exits[t], SEED_Z)) : NO_INDEX;
        SHARE(a->rivals, event)[t].first = SHARE(a->rivals, event)[t].second = NO_KEY;
    }
    const uint32_t count =
        block_bucket_sort(block, bins, n_tracks, shared->bins, Y_BINS, order, order + n_tracks);
    float *x = SHARE(a->columns, event);
    const Lines lines = {shared->bins, order, x, x + count, x + 2 * count, x + 3 * count, count};
    FOR_EACH_THREAD (i, 0, count) {
        const TrackLine line = exits[order[i]];
        lines.x[i] = line_x(line, MAGNET_MIDDLE_Z);
        lines.y[i] = line_y(line, SEED_Z);
        lines.tx[i] = line.tx;
        lines.ty[i] = line.ty;
    }
    block_barrier();
    return lines;
}

/* Where a chunk's seeds expect their VELO tracks. */
typedef struct {
    float x[CHUNK], beyond[CHUNK];   /* the lines meet at this x, this far beyond MAGNET_MIDDLE_Z */
    float y[CHUNK], y_per_ty[CHUNK]; /* the field adds y_per_ty * ty to a line's y */
    float x_error[CHUNK], y_error[CHUNK];
} Aims;

INLINE float miss_error(float stiff, float scattering, float kick)
{
    return sqrtf(norm2(stiff, scattering * kick));
}

INLINE void aim(const Parameters *a, const Seed *seeds, uint32_t count, Aims *aims)
{
    float tx[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const SeedPath *path = &seeds[k < count ? k : 0].path;
        aims->x[k] = path->x, aims->y[k] = path->y, tx[k] = path->tx;
    }
    FOR_EACH_IN_CHUNK (k) {
        const float y = max_f32(fabsf(aims->y[k]), 1.0f);
        const float straight_y = y * y / max_f32(origin_path(aims->x[k], tx[k], y).y0, 0.5f * y);
        const TrackLine line = origin_line(aims->x[k], tx[k], straight_y);
        const float kick = fabsf(tx[k] - line.tx) > 1e-3f ? tx[k] - line.tx : 1e-3f;
        const ScifiPath path = magnet_cross(line, kick);
        const float lever = (path.x0 - line_x(line, SEED_Z)) / kick;
        aims->x[k] = fmaf(-tx[k], lever, aims->x[k]);
        aims->beyond[k] = SEED_Z - MAGNET_MIDDLE_Z - lever;
        aims->y_per_ty[k] = clamp_f32(path.y0 / line.ty - SEED_Z, -0.5f * SEED_Z, 0.5f * SEED_Z);
        aims->x_error[k] = miss_error(a->x_error, a->x_scattering, kick);
        aims->y_error[k] = miss_error(a->y_error, a->y_scattering, kick);
    }
}

INLINE void choose_tracks(const Parameters *a, Lines lines, const Aims *aims, uint32_t k, Pairing *pairings)
{
    const float x = aims->x[k], beyond = aims->beyond[k], y = aims->y[k], y_per_ty = aims->y_per_ty[k];
    const float x_weight = 1.0f / aims->x_error[k], y_weight = 1.0f / aims->y_error[k];
    const float straight_y = y * SEED_Z / (SEED_Z + y_per_ty), reach = sqrtf(a->max_chi2) * aims->y_error[k];
    Lowest best = {NO_KEY, NO_KEY};
    LOWEST_KEYS(best, i, lines.bins[y_bin(straight_y - reach)], lines.bins[y_bin(straight_y + reach) + 1],
                score_key(norm2((fmaf(lines.tx[i], beyond, lines.x[i]) - x) * x_weight,
                                (fmaf(lines.ty[i], y_per_ty, lines.y[i]) - y) * y_weight),
                          (uint32_t)i, PAIRING_BITS));
    for (uint32_t i = 0; i < SEED_PAIRINGS; i++) {
        const uint32_t key = i == 0 ? best.first : best.second;
        pairings[i].velo_track =
            key_score(key, PAIRING_BITS) < a->max_chi2 ? lines.track[key_index(key, PAIRING_BITS)] : NO_INDEX;
    }
}

/* A chunk of pairings, as columns. */
typedef struct {
    float x[CHUNK], y[CHUNK], tx[CHUNK], ty[CHUNK]; /* the VELO's line */
    float seed_x[CHUNK], seed_y[CHUNK], seed_tx[CHUNK], seed_ty[CHUNK];
    float bend[CHUNK], features[N_FEATURES][CHUNK];
} Crossings;

INLINE void load_crossing(const VeloTrack *track, TrackLine line, const Seed *seed, uint32_t k, Crossings *c)
{
    c->x[k] = line.x, c->y[k] = line.y, c->tx[k] = line.tx, c->ty[k] = line.ty;
    c->seed_x[k] = seed->path.x, c->seed_y[k] = seed->path.y;
    c->seed_tx[k] = seed->path.tx, c->seed_ty[k] = seed->path.ty;
    c->features[FEATURE_velo_hits][k] = 1.0f / (float)(int32_t)track->n_hits;
    c->features[FEATURE_velo_chi2][k] = track->chi2 / (float)(int32_t)(track->n_hits - 2);
    c->features[FEATURE_x_chi2][k] = seed->quality.x_chi2;
    c->features[FEATURE_y_chi2][k] = seed->quality.y_chi2;
    c->features[FEATURE_curvature_pull][k] = fabsf(seed->quality.curvature_pull);
    c->features[FEATURE_slope_pull][k] = fabsf(seed->quality.slope_pull);
    c->features[FEATURE_seed_hits][k] = (float)(int32_t)seed->quality.n_hits;
    c->features[FEATURE_shared_hits][k] = (float)(int32_t)seed->quality.n_shared_hits;
}

/* The features keep the symmetries of the magnet: they are the same for a mirrored track. */
INLINE void cross_magnet(const Parameters *a, Crossings *c, float crowding)
{
    FOR_EACH_IN_CHUNK (k) {
        const TrackLine line = {c->x[k], c->y[k], c->tx[k], c->ty[k]};
        const float kick = c->seed_tx[k] - line.tx;
        const ScifiPath path = magnet_cross(line, kick);
        const float y_miss = c->seed_y[k] - path.y0;
        const float ty_miss = c->seed_ty[k] - path_ty(path, SEED_LINE_Z) - y_miss / (SEED_Z - SCATTER_Z);
        const float x_pull = (c->seed_x[k] - path.x0) / miss_error(a->x_error, a->x_scattering, kick);
        const float y_pull = y_miss / miss_error(a->y_error, a->y_scattering, kick);
        const float ty_pull = ty_miss / miss_error(a->ty_error, a->ty_scattering, kick);
        const float slope2 = norm2(line.tx, line.ty) + 1e-6f;
        c->bend[k] = matched_bend(line, kick, c->seed_x[k] - path.x0);
        c->features[FEATURE_x_pull][k] = squeeze(fabsf(x_pull));
        c->features[FEATURE_y_pull][k] = squeeze(fabsf(y_pull));
        c->features[FEATURE_ty_pull][k] = squeeze(y_pull < 0.0f ? -ty_pull : ty_pull);
        c->features[FEATURE_cost][k] =
            TAIL * log_f32(fmaf(fmaf(ty_pull, ty_pull, norm2(x_pull, y_pull)), 1.0f / TAIL, 1.0f)) +
            2.0f * log_f32(1.0f + miss_error(a->x_error, a->x_scattering, kick) *
                                      miss_error(a->y_error, a->y_scattering, kick));
        c->features[FEATURE_log_kick][k] = log_f32(fabsf(kick) + 0.01f);
        c->features[FEATURE_log_slope][k] = log_f32(slope2);
        c->features[FEATURE_steepness][k] = line.ty * line.ty / slope2;
        c->features[FEATURE_crowding][k] = crowding;
    }
    for (uint32_t f = FEATURE_velo_chi2; f <= FEATURE_slope_pull; f++)
        FOR_EACH_IN_CHUNK (k)
            c->features[f][k] = squeeze(c->features[f][k]);
}

INLINE uint32_t pairing_key(const Pairing *pairings, uint32_t index)
{
    return score_key(pairings[index].features[FEATURE_cost], index, PAIRING_BITS);
}

INLINE void describe_pairings(const Parameters *a, uint32_t event, Lines lines, uint32_t first,
                              uint32_t count, float crowding)
{
    Pairing *pairings = SHARE(a->pairings, event);
    Crossings c;
    for (uint32_t k = 0; k < CHUNK; k++) {
        const uint32_t index = first + (k < count ? k : 0);
        const uint32_t track =
            pairings[index].velo_track == NO_INDEX ? lines.track[0] : pairings[index].velo_track;
        load_crossing(SHARE(a->velo_tracks, event) + track, SHARE(a->exits, event)[track],
                      SHARE(a->seeds, event) + index / SEED_PAIRINGS, k, &c);
    }
    cross_magnet(a, &c, crowding);
    for (uint32_t k = 0; k < count; k++) {
        Pairing *pairing = &pairings[first + k];
        if (pairing->velo_track == NO_INDEX)
            continue;
        pairing->bend = c.bend[k];
        for (uint32_t f = 0; f < FEATURE_seed_rival; f++)
            pairing->features[f] = c.features[f][k];
        atomic_lowest_offer(SHARE(a->rivals, event) + pairing->velo_track, pairing_key(pairings, first + k));
    }
}

/* How much more a rival costs; MAX_LEAD if there is none. */
#define MAX_LEAD 12.0f
INLINE float lead_over(const Pairing *pairings, uint32_t index, uint32_t rival)
{
    if (index == NO_INDEX || rival == NO_INDEX)
        return MAX_LEAD;
    return clamp_f32(pairings[rival].features[FEATURE_cost] - pairings[index].features[FEATURE_cost],
                     -MAX_LEAD, MAX_LEAD);
}

/* The other pairing of the same seed. */
INLINE uint32_t seed_rival(const Pairing *pairings, uint32_t index)
{
    return index == NO_INDEX || pairings[index ^ 1].velo_track == NO_INDEX ? NO_INDEX : index ^ 1;
}

/* The best other pairing of the same VELO track. */
INLINE uint32_t velo_rival(const Pairing *pairings, const Lowest *rivals, uint32_t index)
{
    if (index == NO_INDEX)
        return NO_INDEX;
    const Lowest keys = rivals[pairings[index].velo_track];
    const uint32_t key = key_index(keys.first, PAIRING_BITS) == index ? keys.second : keys.first;
    return key == NO_KEY ? NO_INDEX : key_index(key, PAIRING_BITS);
}

/* Tells each pairing its lead over its two rivals, and their leads over their own other rivals: one that has
 * a better place to go is no threat. */
INLINE void note_rivals(Pairing *pairings, const Lowest *rivals, uint32_t n_pairings)
{
    FOR_EACH_THREAD (i, 0, n_pairings) {
        if (pairings[i].velo_track == NO_INDEX)
            continue;
        const uint32_t of_seed = seed_rival(pairings, i), of_velo = velo_rival(pairings, rivals, i);
        float *features = pairings[i].features;
        features[FEATURE_seed_rival] = lead_over(pairings, i, of_seed);
        features[FEATURE_velo_rival] = lead_over(pairings, i, of_velo);
        features[FEATURE_seed_rival_wanted] =
            lead_over(pairings, of_seed, velo_rival(pairings, rivals, of_seed));
        features[FEATURE_velo_rival_choice] = lead_over(pairings, of_velo, seed_rival(pairings, of_velo));
    }
}

INLINE void pair_seeds(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const Lines lines = sort_lines(a, event, block, shared);
    const uint32_t n_seeds = a->n_seeds[event], n_pairings = SEED_PAIRINGS * n_seeds;
    FOR_EACH_CHUNK (first, n_seeds) {
        Aims aims;
        const uint32_t count = chunk_size(first, n_seeds);
        aim(a, SHARE(a->seeds, event) + first, count, &aims);
        for (uint32_t k = 0; k < count; k++)
            choose_tracks(a, lines, &aims, k, SHARE(a->pairings, event) + SEED_PAIRINGS * (first + k));
    }
    block_barrier();
    const float crowding = log_f32(clamp_f32((float)(int32_t)lines.count, 20.0f, 500.0f));
    FOR_EACH_CHUNK (first, lines.count > 0 ? n_pairings : 0)
        describe_pairings(a, event, lines, first, chunk_size(first, n_pairings), crowding);
    block_barrier();
    note_rivals(SHARE(a->pairings, event), SHARE(a->rivals, event), n_pairings);
}
EVENT_KERNEL(pair_seeds, Shared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_exits, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_sorting, ARG_velo_tracks, 3, 0);
    call_size_like(call, ARG_columns, ARG_velo_tracks, 4, VECTOR_SLACK);
    call_size_like(call, ARG_rivals, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_pairings, ARG_seeds, SEED_PAIRINGS, 0);
}

ALGORITHM(pair_seeds, PARAMETERS, .description = "Gives each SciFi seed the VELO tracks that fit it best",
          .set_sizes = set_sizes)
#endif
