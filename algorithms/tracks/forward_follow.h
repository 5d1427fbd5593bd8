/* Picks the SciFi hits of a chunk of leads, and fits them.
 *
 * The hits' distances from a lead's path are linear in five unknowns, all due to scattering. The layers are
 * taken in pairs, x before stereo. In the first of a pair the two nearest hits and none are each weighed
 * together with what the second would then offer. Lengths in mm. */
#pragma once

#include "algorithms/tracks/forward_windows.h"
#include "algorithms/tracks/linear_fit.h"

/* In x: the shift and the turn at the middle station, and a kink there. In y: a shift that grows from before
 * the magnet, and a turn. */
enum { X_SHIFT, X_TURN, X_KINK, Y_SHIFT, Y_TURN, SCIFI_UNKNOWNS };
#define KINK_Z 8613.0f
#define Y_SHIFT_ORIGIN_Z 3000.0f
/* The width of each for a stiff track, and what a bend of 1 adds in quadrature. */
CONSTANT_TABLE float STIFF_WIDTHS[SCIFI_UNKNOWNS] = {0.3f, 1.5e-4f, 2e-5f, 2.0f, 1e-4f};
CONSTANT_TABLE float SCATTER_WIDTHS[SCIFI_UNKNOWNS] = {1.0f, 5e-3f, 1.7e-3f, 30.0f, 4.5e-3f};
/* The same within a station, as an error of each hit. */
#define SCIFI_LAYER_SCATTER 0.17f

CONSTANT_TABLE uint32_t LAYER_PAIRS[SCIFI_LAYERS / 2][2] = {{4, 7}, {8, 11}, {3, 0}, {5, 6}, {9, 10}, {2, 1}};

enum { SCIFI_HIT_BITS = 16 }; /* for a hit's place in its layer; no layer has more cells */
#define NO_MISS 1e4f

typedef struct {
    float miss_cost; /* of a layer without a hit, as miss_cost counts */
    float hit_variance;
} ScifiModel;

typedef struct {
    LeadPaths paths;
    LinearFit fit;
    float chi2[CHUNK], cost[CHUNK];
} ForwardChunk;

/* Where the chunk's tracks are expected in a layer, and the two hits nearest to that. */
typedef struct {
    Expectation shift;
    float x[2][CHUNK]; /* from the path; NO_MISS for none */
    uint32_t hit[2][CHUNK];
} ScifiAim;

INLINE float unknown_variance(uint32_t unknown, float bend)
{
    return norm2(STIFF_WIDTHS[unknown], bend * SCATTER_WIDTHS[unknown]);
}

INLINE void offer_near_hits(Lowest *nearest, ScifiHits hits, uint32_t first_bin, uint32_t last_bin,
                            uint32_t layer_begin, float x)
{
    LOWEST_KEYS(*nearest, hit, hits.bins[first_bin], hits.bins[last_bin + 1],
                score_key(fabsf(hits.x[hit] - x), (uint32_t)hit - layer_begin, SCIFI_HIT_BITS));
}

INLINE void scifi_aim(const ForwardChunk *c, ScifiHits hits, const ScifiGeometry *geometry, uint32_t layer,
                      ScifiModel model, ScifiAim *aim)
{
    const float z = geometry->layer_z[layer], dxdy = geometry->layer_dxdy[layer];
    const uint32_t layer_begin = hits.bins[2 * layer * SCIFI_ZONE_BINS];
    float on_path[CHUNK], tx[CHUNK], expected[CHUNK];
    uint32_t first_bin[CHUNK], last_bin[CHUNK], both_halves[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        aim->shift.slopes[X_SHIFT][k] = 1.0f;
        aim->shift.slopes[X_TURN][k] = z - SCIFI_MIDDLE_Z;
        aim->shift.slopes[X_KINK][k] = fabsf(z - KINK_Z);
        aim->shift.slopes[Y_SHIFT][k] =
            -dxdy * (z - Y_SHIFT_ORIGIN_Z) * (1.0f / (SCIFI_MIDDLE_Z - Y_SHIFT_ORIGIN_Z));
        aim->shift.slopes[Y_TURN][k] = -dxdy * (z - SCIFI_MIDDLE_Z);
        aim->shift.noise[k] = square(SCIFI_LAYER_SCATTER * c->paths.bend[k]) + model.hit_variance;
    }
    linear_fit_expect(&c->fit, SCIFI_UNKNOWNS, &aim->shift);
    FOR_EACH_IN_CHUNK (k) {
        const ScifiPath path = lead_path(&c->paths, k);
        const float reach = 4.0f * sqrtf(aim->shift.variance[k]);
        on_path[k] = path_fibre_x(path, geometry, layer);
        tx[k] = path.x1;
        expected[k] = on_path[k] + aim->shift.value[k];
        first_bin[k] = scifi_bin(2 * layer + c->paths.half[k], expected[k] - reach);
        last_bin[k] = scifi_bin(2 * layer + c->paths.half[k], expected[k] + reach);
        both_halves[k] = path_is_between_halves(path);
    }
    for (uint32_t k = 0; k < CHUNK; k++) {
        Lowest nearest = {NO_KEY, NO_KEY};
        offer_near_hits(&nearest, hits, first_bin[k], last_bin[k], layer_begin, expected[k]);
        if (both_halves[k])
            offer_near_hits(&nearest, hits, first_bin[k] ^ SCIFI_ZONE_BINS, last_bin[k] ^ SCIFI_ZONE_BINS,
                            layer_begin, expected[k]);
        UNROLL
        for (uint32_t i = 0; i < 2; i++) {
            const uint32_t key = i == 0 ? nearest.first : nearest.second;
            const uint32_t hit = layer_begin + (key == NO_KEY ? 0 : key_index(key, SCIFI_HIT_BITS));
            const float x = fmaf(tx[k], z - hits.z[hit], hits.x[hit]) - on_path[k];
            aim->hit[i][k] = hit;
            aim->x[i][k] = key == NO_KEY ? NO_MISS : x;
        }
    }
}

/* The cost of the best choice in a layer, for a track expected at `x`. */
INLINE float best_cost(const ScifiAim *aim, size_t k, float x, float variance, ScifiModel model)
{
    return min_f32(miss_cost(min_f32(fabsf(aim->x[0][k] - x), fabsf(aim->x[1][k] - x)), variance),
                   model.miss_cost);
}

/* `choices` are 0 or 1 for one of the aim's hits, or 2 for none. */
INLINE void scifi_take_hits(ForwardChunk *c, const ScifiAim *aim, const uint32_t *choices, uint32_t *taken,
                            ScifiModel model)
{
    float misses[CHUNK], weights[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        const float x_0 = aim->x[0][k], x_1 = aim->x[1][k];
        const uint32_t hit_0 = aim->hit[0][k], hit_1 = aim->hit[1][k];
        misses[k] = (choices[k] == 0 ? x_0 : x_1) - aim->shift.value[k];
        const float cost = miss_cost(misses[k], aim->shift.variance[k]);
        weights[k] = choices[k] < 2 ? 1.0f / aim->shift.variance[k] : 0.0f;
        c->chi2[k] = fmaf(square(misses[k]), weights[k], c->chi2[k]);
        c->cost[k] += choices[k] < 2 ? cost : model.miss_cost;
        taken[k] = choices[k] == 0 ? hit_0 : choices[k] == 1 ? hit_1 : NO_INDEX;
    }
    linear_fit_add(&c->fit, SCIFI_UNKNOWNS, &aim->shift, misses, weights);
}

INLINE void choose_with_partner(const ScifiAim *aim, const ScifiAim *partner, ScifiModel model,
                                uint32_t *choices)
{
    FOR_EACH_IN_CHUNK (k) {
        float covariance = 0.0f;
        UNROLL
        for (uint32_t i = 0; i < SCIFI_UNKNOWNS; i++)
            covariance = fmaf(aim->shift.covariance[i][k], partner->shift.slopes[i][k], covariance);
        const float gain = covariance / aim->shift.variance[k];
        const float variance =
            max_f32(fmaf(-gain, covariance, partner->shift.variance[k]), partner->shift.noise[k]);
        float lowest = model.miss_cost +
                       best_cost(partner, k, partner->shift.value[k], partner->shift.variance[k], model);
        uint32_t choice = 2;
        UNROLL
        for (uint32_t i = 0; i < 2; i++) {
            const float miss = aim->x[i][k] - aim->shift.value[k];
            const float cost =
                miss_cost(miss, aim->shift.variance[k]) +
                best_cost(partner, k, fmaf(gain, miss, partner->shift.value[k]), variance, model);
            choice = cost < lowest ? i : choice;
            lowest = min_f32(cost, lowest);
        }
        choices[k] = choice;
    }
}

INLINE void choose_alone(const ScifiAim *aim, ScifiModel model, uint32_t *choices)
{
    FOR_EACH_IN_CHUNK (k) {
        const float x = aim->shift.value[k];
        const uint32_t nearer = fabsf(aim->x[1][k] - x) < fabsf(aim->x[0][k] - x);
        choices[k] = best_cost(aim, k, x, aim->shift.variance[k], model) < model.miss_cost ? nearer : 2;
    }
}

/* The chunk's paths are set. `taken` gets each layer's hit, or NO_INDEX; it is no part of the chunk, which a
 * GPU could then not keep in registers. */
INLINE void forward_follow(ForwardChunk *c, uint32_t taken[SCIFI_LAYERS][CHUNK], ScifiHits hits,
                           const ScifiGeometry *geometry, ScifiModel model)
{
    linear_fit_clear(&c->fit, SCIFI_UNKNOWNS);
    FOR_EACH_IN_CHUNK (k) {
        UNROLL
        for (uint32_t i = 0; i < SCIFI_UNKNOWNS; i++)
            c->fit.covariance[i][i][k] = unknown_variance(i, c->paths.bend[k]);
        c->chi2[k] = c->cost[k] = 0.0f;
    }
    NO_UNROLL
    for (uint32_t pair = 0; pair < SCIFI_LAYERS / 2; pair++) {
        ScifiAim first, second;
        uint32_t choices[CHUNK];
        scifi_aim(c, hits, geometry, LAYER_PAIRS[pair][0], model, &first);
        scifi_aim(c, hits, geometry, LAYER_PAIRS[pair][1], model, &second);
        choose_with_partner(&first, &second, model, choices);
        scifi_take_hits(c, &first, choices, taken[LAYER_PAIRS[pair][0]], model);
        linear_fit_expect(&c->fit, SCIFI_UNKNOWNS, &second.shift);
        choose_alone(&second, model, choices);
        scifi_take_hits(c, &second, choices, taken[LAYER_PAIRS[pair][1]], model);
    }
}

/* The lead's path, moved by what the fit found. */
INLINE ScifiPath fitted_path(const ForwardChunk *c, uint32_t k)
{
    const float y_turn = c->fit.value[Y_SHIFT][k] * (1.0f / (SCIFI_MIDDLE_Z - Y_SHIFT_ORIGIN_Z));
    ScifiPath path = lead_path(&c->paths, k);
    /* This is the path behind the kink. */
    path.x0 += fmaf(c->fit.value[X_KINK][k], SCIFI_MIDDLE_Z - KINK_Z, c->fit.value[X_SHIFT][k]);
    path.x1 += c->fit.value[X_TURN][k] + c->fit.value[X_KINK][k];
    path.y0 += c->fit.value[Y_SHIFT][k];
    path.y1 += y_turn + c->fit.value[Y_TURN][k];
    return path;
}

/* The slope before the kink and the position each give a bend; they suffer from different scatters. */
INLINE float fitted_bend(const ForwardChunk *c, uint32_t k, float kick)
{
    const float turn = c->fit.value[X_TURN][k] - c->fit.value[X_KINK][k];
    const float change =
        0.5f * fmaf(c->fit.value[X_SHIFT][k], 1.0f / (SCIFI_MIDDLE_Z - MAGNET_MIDDLE_Z), turn);
    return fmaf(change, fabsf(kick) > 1e-6f ? c->paths.bend[k] / kick : 1.0f / MAGNET_KICK, c->paths.bend[k]);
}
