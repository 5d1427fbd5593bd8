/* The search in the stereo layers. Each stereo hit that crosses a projection gives it a y, and with that a
 * line from the origin; the hit map tells how many of the other stereo layers agree. */
#pragma once

#include "algorithms/seeding/x_search.h"

enum { N_STARTS = 3 };

/* For stereo_layer. Any four stereo hits include one in these layers; the middle station predicts best. */
INLINE uint32_t start_layer(uint32_t start)
{
    return start == 2 ? 1 : 2 + start;
}

/* Within the seam, a hit may lie in the other half, so an empty layer counts for less. */
enum { EMPTY_COST = 3, EMPTY_COST_IN_SEAM = 2, NO_COST = EMPTY_COST * VIEW_LAYERS };

/* A projection's two best guesses so far. */
typedef struct {
    uint32_t costs[2];
    float y[2];
} Guesses;

/* A y within `same` of one that is there already is the same guess. */
INLINE void offer_guess(Guesses *best, uint32_t cost, float y, float same)
{
    const bool is_first = fabsf(y - best->y[0]) < same;
    if (cost < best->costs[0]) {
        best->costs[1] = is_first ? best->costs[1] : best->costs[0];
        best->y[1] = is_first ? best->y[1] : best->y[0];
        best->costs[0] = cost;
        best->y[0] = y;
    } else if (cost < best->costs[1] && !is_first) {
        best->costs[1] = cost;
        best->y[1] = y;
    }
}

/* A projection's hit in a stereo layer is at sheet_x + sheet_x_per_y * y, for its y at SEED_Z. */
INLINE float sheet_x(const SeedLayers *layers, const Projection *projection, uint32_t layer)
{
    const SeedPath path = {projection->x, projection->tx, projection->curvature, 0.0f, 0.0f};
    return path_x_in(layers, path, layer);
}

INLINE float sheet_x_per_y(const SeedLayers *layers, const Projection *projection, uint32_t layer)
{
    return -layers->dxdy[layer] * fmaf(projection->ty_per_y, layers->dz[layer], 1.0f);
}

INLINE float stereo_tolerance(const Parameters *a, float x, float tx)
{
    return tolerance_at(seed_offset(x, tx), a->stereo_tolerance, a->stereo_scattering);
}

INLINE uint32_t max_start_cost(const Search *search, const Projection *projection)
{
    return EMPTY_COST * min_u32(search->pass->max_missing - projection->n_missing + 1, N_STARTS) - 1;
}

/* Gives the two best free hits of one stereo layer, keyed by the cost of the layers that the map finds empty.
 */
INLINE Lowest scan_start(const Parameters *a, const Search *search, const Projection *projection,
                         uint32_t start, uint32_t max_cost)
{
    const ScifiHits hits = search->hits;
    const uint32_t own = start_layer(start), half = projection->half, zone = 2 * stereo_layer(own) + half;
    float x[VIEW_LAYERS], x_per_y[VIEW_LAYERS];
    UNROLL
    for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
        x[i] = sheet_x(search->layers, projection, stereo_layer(i));
        x_per_y[i] = sheet_x_per_y(search->layers, projection, stereo_layer(i));
    }
    const float y_per_x = 1.0f / x_per_y[own], outwards = half ? x_per_y[own] : -x_per_y[own];
    const float inner = fmaf(-a->seam, outwards, x[own]),
                outer = fmaf(a->max_slope_y * SEED_Z, outwards, x[own]);
    const float low = min_f32(inner, outer), high = max_f32(inner, outer);
    const float tolerance = stereo_tolerance(a, projection->x, projection->tx);
    const uint32_t origin = zone_begin(hits, zone), end = hits.bins[scifi_bin(zone, high) + 1];
    Lowest best = {NO_KEY, NO_KEY};
    NO_UNROLL
    for (uint32_t begin = hits.bins[scifi_bin(zone, low)]; begin < end; begin += CHUNK) {
        const float *hit_x = hits.x + begin;
        const uint32_t *claims = search->claims + begin;
        Windows windows;
        float y[CHUNK];
        uint32_t costs[CHUNK];
        FOR_EACH_IN_CHUNK (k) {
            y[k] = (hit_x[k] - x[own]) * y_per_x;
            windows.tolerance[k] = tolerance;
            windows.half[k] = half;
            costs[k] = ((claims[k] == TAKEN) | (hit_x[k] < low) | (hit_x[k] > high)) ? NO_COST : 0;
        }
        UNROLL
        for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
            if (i == own)
                continue;
            FOR_EACH_IN_CHUNK (k)
                windows.x[k] = fmaf(y[k], x_per_y[i], x[i]);
            map_count_empty(search->map, stereo_layer(i), &windows, costs);
        }
        FOR_EACH_IN_CHUNK (k)
            costs[k] *= fabsf(y[k]) < a->seam ? EMPTY_COST_IN_SEAM : EMPTY_COST;
        FOR_EACH_MATCH_IN_CHUNK (k, chunk_size(begin, end), costs[k] <= max_cost)
            lowest_offer(&best, costs[k] << PLACE_BITS | (begin + k - origin));
    }
    return best;
}

/* Lists the guesses of a projection. `n_guesses` goes on counting past their capacity. */
INLINE void guess_y(const Parameters *a, const Search *search, uint32_t index, uint32_t *n_guesses)
{
    const SeedLayers *layers = search->layers;
    const Projection *projection = &search->projections[index];
    const float same_y =
        0.5f * stereo_tolerance(a, projection->x, projection->tx) / fabsf(layers->dxdy[stereo_layer(0)]);
    Guesses best = {{NO_COST, NO_COST}, {HUGE_F, HUGE_F}};
    const uint32_t max_cost = max_start_cost(search, projection);
    /* What is left to find lacks a hit in each layer that was scanned. */
    UNROLL
    for (uint32_t start = 0; start < N_STARTS; start++) {
        if (EMPTY_COST * start > min_u32(max_cost, best.costs[0]))
            break;
        const uint32_t layer = stereo_layer(start_layer(start));
        const float *hit_x = search->hits.x + zone_begin(search->hits, 2 * layer + projection->half);
        NO_UNROLL
        for (Lowest keys = scan_start(a, search, projection, start, max_cost); keys.first != NO_KEY;
             keys.first = keys.second, keys.second = NO_KEY) {
            const float shift = hit_x[key_index(keys.first, PLACE_BITS)] - sheet_x(layers, projection, layer);
            offer_guess(&best, keys.first >> PLACE_BITS, shift / sheet_x_per_y(layers, projection, layer),
                        same_y);
        }
    }
    UNROLL
    for (uint32_t rank = 0; rank < 2; rank++) {
        if (best.costs[rank] < NO_COST && best.costs[rank] <= best.costs[0] + EMPTY_COST) {
            const Guess guess = {index, rank, best.y[rank]};
            search->guesses[min_u32(atomic_add_u32(n_guesses, 1U), search->max_guesses)] = guess;
        }
    }
}

/* Near y = 0 a stereo mat of one half reaches into the other. */
INLINE void take_across_seam(const Parameters *a, const Search *search, uint32_t i, const Windows *windows,
                             PathFits *fits)
{
    uint32_t n_wanting = 0;
    for (uint32_t k = 0; k < CHUNK; k++)
        n_wanting += (fabsf(fits->y[k]) < a->seam) & (fits->hits[i][k] == NO_INDEX);
    if (n_wanting == 0)
        return;
    Windows across = *windows;
    Ranges ranges;
    uint32_t nearest[CHUNK];
    FOR_EACH_IN_CHUNK (k)
        across.half[k] ^= 1;
    aim_paths(search, fits, stereo_layer(i), &across);
    find_ranges(search->hits, stereo_layer(i), &across, &ranges);
    find_nearest(search->hits, &across, &ranges, nearest, NULL);
    for (uint32_t k = 0; k < CHUNK; k++)
        if (fabsf(fits->y[k]) < a->seam && fits->hits[i][k] == NO_INDEX)
            fits->hits[i][k] = nearest[k];
}

/* Gives a chunk of guesses their stereo hits, and fits them. */
INLINE void fit_guesses(const Parameters *a, const Search *search, const Guess *guesses, uint32_t count,
                        PathFits *fits)
{
    Windows windows;
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Guess guess = guesses[k < count ? k : 0];
        const Projection *from = &search->projections[guess.projection];
        const SeedPath path = {from->x, from->tx, from->curvature, guess.y, guess.y * from->ty_per_y};
        fit_set_path(fits, k, path);
        windows.half[k] = from->half;
    }
    FOR_EACH_IN_CHUNK (k)
        windows.tolerance[k] = stereo_tolerance(a, fits->x[k], fits->tx[k]);
    take_nearest(search, true, 0, &windows, fits);
    UNROLL
    for (uint32_t i = 0; i < VIEW_LAYERS; i++)
        take_across_seam(a, search, i, &windows, fits);
    fit_measure(search->layers, search->hits, true, fits);
    fit_y(search->layers, fits);
}

/* A chi2 that grows slowly beyond a few standard deviations, where a particle may simply not be from the
 * origin. */
INLINE float soft_chi2(float pull)
{
    return pull * pull / fmaf(fabsf(pull), 0.25f, 1.0f);
}

/* Later passes have lower keys, so that what earlier losers claimed needs no clearing. The rank keeps apart
 * two guesses that came to the same hits. */
INLINE uint32_t candidate_key(float score, uint32_t pass_index, uint32_t rank)
{
    return (MAX_PASSES - pass_index) << 28 | float_bits(score) >> 4 << 1 | rank;
}

/* Makes candidates of a chunk's good guesses. `n_candidates` goes on counting past their capacity. */
INLINE void complete_guesses(const Parameters *a, const Search *search, const Guess *guesses, uint32_t count,
                             uint32_t *n_candidates)
{
    PathFits fits;
    fit_guesses(a, search, guesses, count, &fits);
    float chi2[CHUNK], curvature_pull[CHUNK], slope_pull[CHUNK], scores[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        const SeedPath path = fit_path(&fits, k);
        chi2[k] = fits.squares[k] / norm2(a->stereo_error, a->hit_scattering * seed_offset(path.x, path.tx));
        curvature_pull[k] = origin_curvature_pull(path);
        slope_pull[k] = origin_slope_pull(path);
        scores[k] = fmaf((float)(int32_t)fits.n_missing[k], a->missing_cost, chi2[k]) +
                    soft_chi2(curvature_pull[k]) + soft_chi2(slope_pull[k]);
    }
    for (uint32_t k = 0; k < count; k++) {
        const Projection *from = &search->projections[guesses[k].projection];
        const float score = scores[k] + x_score(a, from);
        if (!(score < search->pass->max_score) ||
            from->n_missing + fits.n_missing[k] > search->pass->max_missing)
            continue;
        Candidate *out =
            &search->candidates[min_u32(atomic_add_u32(n_candidates, 1U), search->max_candidates)];
        out->key = candidate_key(score, search->pass_index, guesses[k].rank);
        out->first = from->first;
        out->seed.path = fit_path(&fits, k);
        const SeedQuality quality = {from->chi2,
                                     chi2[k],
                                     curvature_pull[k],
                                     slope_pull[k],
                                     SCIFI_LAYERS - from->n_missing - fits.n_missing[k],
                                     0};
        out->seed.quality = quality;
        UNROLL
        for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
            out->seed.ids[x_layer(i)] = from->hits[i];
            out->seed.ids[stereo_layer(i)] = fits.hits[i][k];
        }
    }
}
