/* Follows VELO tracks through the UT from a first hit each, a chunk at a time.
 *
 * The hits' distances from the VELO's line are linear in four unknowns: the bend, the shift and the turn in x
 * that scattering has caused, and the shift in y. The first hit says how much scattering to expect; each
 * other layer then adds its nearest hit, if that is likelier than none. */
#pragma once

#include "algorithms/tracks/linear_fit.h"
#include "algorithms/tracks/ut_tracks.h"
#include "algorithms/ut/hits.h"

/* A VELO track as it leaves the VELO. */
typedef struct {
    TrackLine line;
    float slope_variance; /* from its hits' errors */
} VeloExit;

typedef struct {
    float miss_cost;    /* of a layer without a hit, as miss_cost counts */
    float y_tolerance;  /* beyond a strip's ends, mm */
    float hit_variance; /* added to the pitch's */
} UtModel;

enum { UT_BEND, UT_SHIFT, UT_TURN, UT_Y_SHIFT, UT_UNKNOWNS };
enum { UT_HIT_BITS = 16 }; /* for a hit's place in a window */

/* The VELO's exit and RICH1, and the UT's first station, as three foils: their z, and the variance of the
 * angle by which each scatters a track of bend 1. */
CONSTANT_TABLE float FOIL_Z[3] = {700.0f, 1825.0f, 2350.0f};
CONSTANT_TABLE float FOIL_VARIANCE[3] = {3.3e-5f, 5.0e-6f, 5.0e-6f};
/* For a bend of 1, mm: what scattering in the UT adds to a hit's error, and three sigmas of the shift in y.
 */
#define UT_LAYER_SCATTER 0.1f
#define UT_Y_SCATTER 30.0f
/* A first hit close to the line may be so by chance: expect the scattering of at most this pT, GeV. */
#define UT_STIFFEST_PT 1.5f
/* The sensors of a layer are within this of its z, mm. */
#define UT_LAYER_DEPTH 8.0f

typedef struct {
    float x[CHUNK], y[CHUNK], tx[CHUNK], ty[CHUNK], slope_variance[CHUNK]; /* a VeloExit */
    float bend_size[CHUNK];                                                /* what scattering goes by */
    LinearFit fit;
    float chi2[CHUNK], cost[CHUNK];
    uint32_t hits[UT_LAYERS][CHUNK], n_hits[CHUNK]; /* by step; NO_INDEX for none */
} UtChunk;

INLINE TrackLine ut_chunk_line(const UtChunk *c, size_t k)
{
    const TrackLine line = {c->x[k], c->y[k], c->tx[k], c->ty[k]};
    return line;
}

/* The layers in the order of the search, from an x layer: it, the other x layer, u, v. */
INLINE uint32_t ut_step_layer(uint32_t first_layer, uint32_t step)
{
    return step == 0 ? first_layer : step == 1 ? UT_LAYERS - 1 - first_layer : step - 1;
}

INLINE bool ut_strip_covers(UtHits hits, size_t hit, float y, float tolerance)
{
    return (y > hits.y_begin[hit] - tolerance) & (y < hits.y_end[hit] + tolerance);
}

/* A hit's x less that of a line, at the line's y. */
INLINE float ut_hit_miss(UtHits hits, size_t hit, TrackLine line)
{
    const float z = hits.z[hit];
    return fmaf(hits.dxdy[hit], line_y(line, z), hits.x[hit]) - line_x(line, z);
}

/* `shifts` are the first hits' distances from the lines, at `z`. */
INLINE void ut_start_fits(UtChunk *c, const float *shifts, float z)
{
    linear_fit_clear(&c->fit, UT_UNKNOWNS);
    FOR_EACH_IN_CHUNK (k) {
        const float bend = shifts[k] / fringe_shift(ut_chunk_line(c, k), z);
        const float size2 = fmaf(norm2(c->tx[k], c->ty[k]), 1.0f / square(UT_STIFFEST_PT), square(bend));
        float shift_variance = 0.0f, covariance = 0.0f, turn_variance = 0.0f;
        UNROLL
        for (uint32_t foil = 0; foil < 3; foil++) {
            const float variance = fmaf(size2, FOIL_VARIANCE[foil], foil == 0 ? c->slope_variance[k] : 0.0f);
            const float lever = UT_MIDDLE_Z - FOIL_Z[foil];
            shift_variance = fmaf(variance, lever * lever, shift_variance);
            covariance = fmaf(variance, lever, covariance);
            turn_variance += variance;
        }
        c->bend_size[k] = sqrtf(size2);
        c->fit.value[UT_BEND][k] = bend;
        c->fit.covariance[UT_BEND][UT_BEND][k] = 2.0f * size2;
        c->fit.covariance[UT_SHIFT][UT_SHIFT][k] = shift_variance;
        c->fit.covariance[UT_TURN][UT_SHIFT][k] = covariance;
        c->fit.covariance[UT_TURN][UT_TURN][k] = turn_variance;
        c->fit.covariance[UT_Y_SHIFT][UT_Y_SHIFT][k] = shift_variance;
        c->chi2[k] = c->cost[k] = 0.0f;
        c->n_hits[k] = 0;
    }
}

/* Where the chunk's tracks are expected in a layer. */
typedef struct {
    Expectation shift;
    float x[CHUNK], tx[CHUNK]; /* as a line, at z = 0 */
    float y[CHUNK], y_tolerance[CHUNK];
    uint32_t first_bin[CHUNK], last_bin[CHUNK];
} UtAim;

INLINE void ut_aim(const UtChunk *c, const UtGeometry *geometry, uint32_t layer, UtModel model, UtAim *aim)
{
    const float z = geometry->layer_z[layer], dxdy = geometry->layer_dxdy[layer];
    const float y_growth = (z - FOIL_Z[0]) / (UT_MIDDLE_Z - FOIL_Z[0]);
    FOR_EACH_IN_CHUNK (k) {
        aim->shift.slopes[UT_BEND][k] = fringe_shift(ut_chunk_line(c, k), z);
        aim->shift.slopes[UT_SHIFT][k] = 1.0f;
        aim->shift.slopes[UT_TURN][k] = z - UT_MIDDLE_Z;
        aim->shift.slopes[UT_Y_SHIFT][k] = -dxdy * y_growth;
        aim->shift.noise[k] = square(UT_LAYER_SCATTER * c->bend_size[k]) + model.hit_variance;
    }
    linear_fit_expect(&c->fit, UT_UNKNOWNS, &aim->shift);
    FOR_EACH_IN_CHUNK (k) {
        const TrackLine line = ut_chunk_line(c, k);
        const float turn = fmaf(c->fit.value[UT_BEND][k], fringe_turn(line, z), c->fit.value[UT_TURN][k]);
        aim->tx[k] = line.tx + turn;
        aim->x[k] = fmaf(-turn, z, line.x + aim->shift.value[k]);
        aim->y[k] = line_y(line, z);
        aim->y_tolerance[k] = fmaf(UT_Y_SCATTER, c->bend_size[k], model.y_tolerance);
        const float x0 = fmaf(-dxdy, aim->y[k], line_x(line, z) + aim->shift.value[k]);
        const float reach =
            fmaf(4.0f, sqrtf(aim->shift.variance[k]), UT_LAYER_DEPTH * fabsf(aim->tx[k] - dxdy * line.ty));
        aim->first_bin[k] = ut_bin(layer, x0 - reach);
        aim->last_bin[k] = ut_bin(layer, x0 + reach);
    }
}

INLINE TrackLine aimed_line(const UtChunk *c, const UtAim *aim, uint32_t k)
{
    const TrackLine line = {aim->x[k], c->y[k], aim->tx[k], c->ty[k]};
    return line;
}

/* Gives NO_INDEX if no strip is near. */
INLINE uint32_t ut_nearest_hit(UtHits hits, const UtAim *aim, uint32_t k, TrackLine line)
{
    const float y = aim->y[k], tolerance = aim->y_tolerance[k];
    const uint32_t begin = hits.bins[aim->first_bin[k]];
    uint32_t nearest = NO_KEY;
    LOWEST_KEY(nearest, hit, begin, hits.bins[aim->last_bin[k] + 1],
               score_key(fabsf(ut_hit_miss(hits, hit, line)), (uint32_t)hit - begin, UT_HIT_BITS) |
                   (ut_strip_covers(hits, hit, y, tolerance) ? 0 : NO_KEY));
    return (begin + key_index(nearest, UT_HIT_BITS)) | (0U - (nearest == NO_KEY));
}

INLINE void ut_take_hits(UtChunk *c, UtHits hits, const UtAim *aim, uint32_t step, UtModel model)
{
    float misses[CHUNK], weights[CHUNK];
    uint32_t found[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        found[k] = step == 0 ? c->hits[0][k] : ut_nearest_hit(hits, aim, k, aimed_line(c, aim, k));
    }
    for (uint32_t k = 0; k < CHUNK; k++) {
        misses[k] = ut_hit_miss(hits, min_u32(found[k], hits.count - 1), aimed_line(c, aim, k));
    }
    FOR_EACH_IN_CHUNK (k) {
        const float cost = step == 0 ? 0.0f : miss_cost(misses[k], aim->shift.variance[k]);
        const bool is_taken = (found[k] == NO_INDEX ? HUGE_F : cost) < model.miss_cost;
        weights[k] = is_taken ? 1.0f / aim->shift.variance[k] : 0.0f;
        found[k] = is_taken ? found[k] : NO_INDEX;
        c->chi2[k] = fmaf(square(misses[k]), weights[k], c->chi2[k]);
        c->cost[k] += is_taken ? cost : model.miss_cost;
        c->n_hits[k] += is_taken;
    }
    linear_fit_add(&c->fit, UT_UNKNOWNS, &aim->shift, misses, weights);
    FOR_EACH_IN_CHUNK (k)
        c->hits[step][k] = found[k];
}

/* The chunk's exits and hits[0], which are in `first_layer`, are set. */
INLINE void ut_follow(UtChunk *c, UtHits hits, const UtGeometry *geometry, uint32_t first_layer,
                      UtModel model)
{
    float shifts[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++)
        shifts[k] = ut_hit_miss(hits, c->hits[0][k], ut_chunk_line(c, k));
    ut_start_fits(c, shifts, geometry->layer_z[first_layer]);
    UNROLL
    for (uint32_t step = 0; step < UT_LAYERS; step++) {
        UtAim aim;
        ut_aim(c, geometry, ut_step_layer(first_layer, step), model, &aim);
        ut_take_hits(c, hits, &aim, step, model);
    }
}

/* Sets all but velo_track. */
INLINE void ut_make_track(const UtChunk *c, uint32_t k, UtHits hits, uint32_t first_layer, UtTrack *track)
{
    const LinearFit *fit = &c->fit;
    const float variance = max_f32(fit->covariance[UT_BEND][UT_BEND][k], 1e-8f);
    const float turn = fit->value[UT_TURN][k], y_turn = fit->value[UT_Y_SHIFT][k] / (UT_MIDDLE_Z - FOIL_Z[0]);
    const TrackLine line = {c->x[k] + fmaf(-turn, UT_MIDDLE_Z, fit->value[UT_SHIFT][k]),
                            fmaf(-y_turn, FOIL_Z[0], c->y[k]), c->tx[k] + turn, c->ty[k] + y_turn};
    track->line = line;
    track->bend = fit->value[UT_BEND][k];
    track->bend_error = sqrtf(variance);
    track->tx_per_bend = fit->covariance[UT_TURN][UT_BEND][k] / variance;
    track->x_per_bend =
        fmaf(-track->tx_per_bend, UT_MIDDLE_Z, fit->covariance[UT_SHIFT][UT_BEND][k] / variance);
    track->chi2 = c->chi2[k];
    track->cost = c->cost[k];
    track->n_hits = c->n_hits[k];
    UNROLL
    for (uint32_t step = 0; step < UT_LAYERS; step++)
        track->ids[ut_step_layer(first_layer, step)] =
            c->hits[step][k] == NO_INDEX ? 0 : hits.id[c->hits[step][k]];
}
