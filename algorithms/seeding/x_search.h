/* The search in the x layers. A pair of hits fixes the momentum of a particle from the origin, and so its
 * curvature; the hit map then tells in four look-ups whether the other x layers bear the pair out. Only the
 * few pairs in a hundred that pass are given their hits and fitted. */
#pragma once

#include "algorithms/seeding/search.h"

/* All of the block's threads call this. False if the lists have no room. */
INLINE bool list_free_hits(Search *search, Block *block)
{
    FreeHits *lists = &search->free;
    const uint32_t first_zone = 2 * x_layer(search->pass->first), last_zone = 2 * x_layer(search->pass->last);
    const uint32_t first_begin = zone_begin(search->hits, first_zone);
    const uint32_t last_begin = zone_begin(search->hits, last_zone);
    const uint32_t n_first = zone_begin(search->hits, first_zone + 2) - first_begin;
    const uint32_t n_last = zone_begin(search->hits, last_zone + 2) - last_begin;
    if (max_u32(n_first, n_last) >= lists->capacity)
        return false;
    lists->best = lists->first + n_first;
    lists->last = lists->best + n_first;
    lists->n_last_before = lists->last + n_last;
    /* One append serves both lists, with a count in each half of the word. */
    uint32_t lengths = 0;
    FOR_EACH_ROUND (i, max_u32(n_first, n_last + 1)) {
        const uint32_t in_first = i < n_first && search->claims[first_begin + i] != TAKEN;
        const uint32_t in_last = i < n_last && search->claims[last_begin + i] != TAKEN;
        const uint32_t places = block_append(block, in_first | in_last << PLACE_BITS, &lengths);
        if (in_first) {
            lists->first[key_index(places, PLACE_BITS)] = first_begin + i;
            lists->best[key_index(places, PLACE_BITS)] = NO_KEY;
        }
        if (in_last) {
            lists->last[places >> PLACE_BITS] = last_begin + i;
            lists->last_x[places >> PLACE_BITS] = search->hits.x[last_begin + i];
        }
        if (i <= n_last)
            lists->n_last_before[i] = places >> PLACE_BITS;
    }
    lists->n_first = key_index(lengths, PLACE_BITS);
    block_barrier();
    return true;
}

/* Where particles from the origin pass a check, given their first hits and their swings. */
INLINE void aim_at_check(const PairCheck *check, const float *first_x, const float *swings, Windows *windows)
{
    FOR_EACH_IN_CHUNK (k) {
        windows->x[k] = fmaf(swings[k], check->x_per_swing, first_x[k] * check->x_per_first_x);
        windows->tolerance[k] = tolerance_at(swings[k], check->tolerance, check->tolerance_per_swing);
    }
}

/* Adds the pairs of one first hit to the projections. `n_pairs` goes on counting past their capacity. */
INLINE void find_pairs(const Search *search, const SeedPass *pass, uint32_t first, uint32_t *n_pairs)
{
    const ScifiHits hits = search->hits;
    const uint32_t hit = search->free.first[first], half = half_of(hits, hit), zone = 2 * x_layer(pass->last);
    const float x = hits.x[hit], straight_x = x * pass->z_ratio;
    const uint32_t *n_before = search->free.n_last_before, origin = zone_begin(hits, zone);
    const uint32_t low = hits.bins[scifi_bin(zone + half, straight_x - pass->max_swing)];
    const uint32_t end =
        n_before[hits.bins[scifi_bin(zone + half, straight_x + pass->max_swing) + 1] - origin];
    const uint32_t start = n_before[low - origin];
    float next_x[CHUNK]; /* read a round ahead, so that a GPU need not wait */
    FOR_EACH_IN_CHUNK (k)
        next_x[k] = (search->free.last_x + start)[k];
    NO_UNROLL
    for (uint32_t begin = start; begin < end; begin += CHUNK) {
        Windows windows;
        float first_x[CHUNK], swings[CHUNK];
        uint32_t in_third[CHUNK], in_others[CHUNK];
        FOR_EACH_IN_CHUNK (k) {
            first_x[k] = x;
            swings[k] = next_x[k] - straight_x;
            next_x[k] = (search->free.last_x + begin + CHUNK)[k];
            windows.half[k] = half;
            in_third[k] = in_others[k] = 0;
        }
        UNROLL
        for (uint32_t c = 0; c < N_CHECKS; c++) {
            aim_at_check(&pass->checks[c], first_x, swings, &windows);
            map_count_empty(search->map, pass->checks[c].layer, &windows, c < 2 ? in_third : in_others);
        }
        FOR_EACH_MATCH_IN_CHUNK (k, chunk_size(begin, end),
                                 (in_third[k] < 2) &
                                     (in_third[k] + in_others[k] <= max_missing_x(pass, swings[k])) &
                                     (fabsf(swings[k]) < pass->max_swing)) {
            const uint32_t slot = atomic_add_u32(n_pairs, 1U);
            if (slot < search->max_projections) {
                search->projections[slot].first = first;
                search->projections[slot].last = begin + k;
            }
        }
    }
}

/* A chunk of pairs. */
typedef struct {
    uint32_t first[CHUNK], last[CHUNK]; /* hits */
    float first_x[CHUNK], last_x[CHUNK], swing[CHUNK], curvature[CHUNK];
    Windows windows; /* as wide as is needed once the curvature is known */
} Pairs;

INLINE void load_pair(const Search *search, const Projection *projection, uint32_t k, Pairs *pairs)
{
    pairs->first[k] = search->free.first[projection->first];
    pairs->last[k] = search->free.last[projection->last];
    pairs->first_x[k] = search->hits.x[pairs->first[k]];
    pairs->last_x[k] = search->free.last_x[projection->last];
    pairs->windows.half[k] = half_of(search->hits, pairs->first[k]);
}

INLINE void measure_swings(const Parameters *a, const SeedPass *pass, Pairs *pairs)
{
    FOR_EACH_IN_CHUNK (k) {
        pairs->swing[k] = fmaf(-pairs->first_x[k], pass->z_ratio, pairs->last_x[k]);
        pairs->windows.tolerance[k] =
            tolerance_at(pairs->swing[k] * pass->offset_per_swing, a->x_tolerance, a->x_scattering);
    }
}

INLINE float chord_x(const Pairs *pairs, size_t k, const PairCheck *check)
{
    return fmaf(pairs->last_x[k] - pairs->first_x[k], check->along, pairs->first_x[k]);
}

/* Tries the curvatures that `third_hits`, from the `aims` at one check, give the pairs. A cost is the number
 * of checks that the map finds empty, and a fraction for the distance from the aim. */
INLINE void try_curvatures(const Search *search, uint32_t third, const Windows *aims,
                           const uint32_t *third_hits, Pairs *pairs, float *costs)
{
    const PairCheck *checks = search->pass->checks;
    const float inverse_bow = 1.0f / checks[third].bow;
    float x[CHUNK], tried[CHUNK];
    uint32_t n_empty[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++)
        x[k] = search->hits.x[min_u32(third_hits[k], search->hits.count - 1)];
    FOR_EACH_IN_CHUNK (k) {
        tried[k] = (x[k] - chord_x(pairs, k, &checks[third])) * inverse_bow;
        n_empty[k] = third_hits[k] == NO_INDEX ? N_CHECKS : 0;
    }
    UNROLL
    for (uint32_t c = 1; c < N_CHECKS; c++) {
        const PairCheck *check = &checks[c == 1 ? 1 - third : c];
        FOR_EACH_IN_CHUNK (k)
            pairs->windows.x[k] = fmaf(tried[k], check->bow, chord_x(pairs, k, check));
        map_count_empty(search->map, check->layer, &pairs->windows, n_empty);
    }
    FOR_EACH_IN_CHUNK (k) {
        const float cost = (float)(int32_t)n_empty[k] + 0.5f * fabsf(x[k] - aims->x[k]) / aims->tolerance[k];
        pairs->curvature[k] = cost < costs[k] ? tried[k] : pairs->curvature[k];
        costs[k] = min_f32(cost, costs[k]);
    }
}

/* Gives a chunk of pairs the curvature, through a hit of the third station, that the map bears out best, and
 * lists those for which it is good enough. */
INLINE void curve_pairs(const Parameters *a, const Search *search, uint32_t first, uint32_t count,
                        uint32_t *curved, uint32_t *n_curved)
{
    Pairs pairs;
    for (uint32_t k = 0; k < CHUNK; k++)
        load_pair(search, &search->projections[first + (k < count ? k : 0)], k, &pairs);
    measure_swings(a, search->pass, &pairs);
    float costs[CHUNK], too_costly[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        costs[k] = too_costly[k] = (float)(int32_t)(max_missing_x(search->pass, pairs.swing[k]) + 1);
        pairs.curvature[k] = 0.0f;
    }
    NO_UNROLL
    for (uint32_t third = 0; third < 2; third++) {
        Windows aims = pairs.windows;
        uint32_t nearest[CHUNK], second[CHUNK];
        aim_at_check(&search->pass->checks[third], pairs.first_x, pairs.swing, &aims);
        Ranges ranges;
        find_ranges(search->hits, search->pass->checks[third].layer, &aims, &ranges);
        find_nearest(search->hits, &aims, &ranges, nearest, second);
        try_curvatures(search, third, &aims, nearest, &pairs, costs);
        try_curvatures(search, third, &aims, second, &pairs, costs);
    }
    for (uint32_t k = 0; k < count; k++) {
        search->projections[first + k].curvature = pairs.curvature[k];
        APPEND_IF(costs[k] < too_costly[k], curved, n_curved, first + k);
    }
}

/* Gives curved pairs their hits in every x layer, and fits them. */
INLINE void fit_pairs(const Search *search, Pairs *pairs, PathFits *fits)
{
    const SeedLayers *layers = search->layers;
    const uint32_t from = x_layer(search->pass->first), to = x_layer(search->pass->last);
    FOR_EACH_IN_CHUNK (k) {
        const float rise = fmaf(pairs->curvature[k], layers->bow[from] - layers->bow[to],
                                pairs->last_x[k] - pairs->first_x[k]);
        SeedPath path = {0.0f, rise / (layers->dz[to] - layers->dz[from]), pairs->curvature[k], 0.0f, 0.0f};
        path.x = pairs->first_x[k] - path_x_in(layers, path, from);
        fit_set_path(fits, k, path);
    }
    UNROLL
    for (uint32_t i = 0; i < VIEW_LAYERS; i++)
        FOR_EACH_IN_CHUNK (k)
            fits->hits[i][k] = x_layer(i) == from ? pairs->first[k] : pairs->last[k];
    take_nearest(search, false, 1U << search->pass->first | 1U << search->pass->last, &pairs->windows, fits);
    fit_measure(layers, search->hits, false, fits);
    fit_x(layers, fits);
}

INLINE float x_score(const Parameters *a, const Projection *projection)
{
    return fmaf((float)(int32_t)projection->n_missing, a->missing_cost, projection->chi2);
}

/* Completes the projections of a chunk of curved pairs, and offers each to its first hit. */
INLINE void project_pairs(const Parameters *a, const Search *search, const uint32_t *curved, uint32_t count)
{
    Pairs pairs;
    PathFits fits;
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Projection *projection = &search->projections[curved[k < count ? k : 0]];
        load_pair(search, projection, k, &pairs);
        pairs.curvature[k] = projection->curvature;
    }
    measure_swings(a, search->pass, &pairs);
    fit_pairs(search, &pairs, &fits);
    float chi2[CHUNK], ty_per_y[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        chi2[k] =
            fits.squares[k] / norm2(a->hit_error, a->hit_scattering * seed_offset(fits.x[k], fits.tx[k]));
        ty_per_y[k] = origin_ty_per_y(fits.x[k], fits.tx[k], TYPICAL_Y);
    }
    for (uint32_t k = 0; k < count; k++) {
        Projection *out = &search->projections[curved[k]];
        out->x = fits.x[k], out->tx = fits.tx[k], out->curvature = fits.curvature[k];
        out->ty_per_y = ty_per_y[k], out->chi2 = chi2[k], out->n_missing = fits.n_missing[k];
        UNROLL
        for (uint32_t i = 0; i < VIEW_LAYERS; i++)
            out->hits[i] = fits.hits[i][k];
        out->half = pairs.windows.half[k];
        const bool is_good =
            (out->n_missing <= max_missing_x(search->pass, pairs.swing[k])) & (chi2[k] < a->max_x_chi2);
        out->key = is_good ? score_key(x_score(a, out), out->last, PLACE_BITS) : NO_KEY;
        atomic_min_u32(&search->free.best[out->first], out->key);
    }
}
