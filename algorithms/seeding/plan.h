/* The passes of the seed search. */
#pragma once

#include "algorithms/seeding/path_fit.h"

enum { MAX_PASSES = 7, N_CHECKS = VIEW_LAYERS - 2 };

/* An x layer that checks a pair. The pair's `swing` is how far its last hit lies from the line through the
 * origin and its first. */
typedef struct {
    uint32_t layer;
    float along, bow; /* its place on the pair's chord, and seed_bow from there */
    /* Where a particle from the origin passes it. */
    float x_per_first_x, x_per_swing, tolerance, tolerance_per_swing;
} PairCheck;

/* A pass starts from pairs of hits in x layers of two stations, and checks the other four x layers: the two
 * of the third station, and then the rest. */
typedef struct {
    uint32_t first, last; /* for x_layer */
    PairCheck checks[N_CHECKS];
    float z_ratio, offset_per_swing, max_swing;
    float stiff_swing;    /* see max_missing_x */
    uint32_t max_missing; /* of all twelve layers */
    float max_score;
} SeedPass;

typedef struct {
    SeedLayers layers;
    uint32_t n_passes;
    SeedPass passes[MAX_PASSES];
} SeedPlan;

/* Stiff tracks have narrow windows, so four x hits are enough for them. */
INLINE uint32_t max_missing_x(const SeedPass *pass, float swing)
{
    return fabsf(swing) < pass->stiff_swing ? 2 : 1;
}

#if HOST_SIDE
/* Those of the loosest pass; see SEEDING_PARAMETERS. */
typedef struct {
    float min_momentum, x_tolerance, max_score;
} SeedLimits;

Status seed_plan_make(Setup *setup, bool for_leftovers, SeedLimits limits, SeedPlan *plan, Error *err);
#endif
