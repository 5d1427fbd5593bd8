#include "algorithms/seeding/plan.h"

#include "algorithms/seeding/origin_model.h"
#include "formats/geometry.h"

#include <stdlib.h>

typedef struct {
    uint32_t first, last; /* for x_layer */
    float min_momentum;   /* MeV; 0 for as low as the search goes */
    /* The field weakens away from y = 0: the middle and the half width of the curvatures tried, as shares of
     * the curvature there. */
    float field, field_spread;
    float stiff_momentum; /* MeV; see max_missing_x */
    uint32_t max_missing;
    float score_share; /* of max_score */
} PassRecipe;

/* Pairs come from neighbouring stations, where a hit has the fewest partners. The passes take turns between
 * layers, so that what one misses for want of a hit, the next finds. */
static const PassRecipe FOR_ALL_HITS[] = {
    {3, 4, 4500, 0.90f, 0.15f, INFINITY, 2, 0.7f},
    {1, 2, 2800, 0.85f, 0.25f, 4500, 3, 0.8f},
    {3, 4, 0, 0.75f, 0.35f, 4500, 3, 1},
    {0, 2, 2200, 0.55f, 0.50f, 4500, 3, 1},
};

_Static_assert(COUNT_OF(FOR_ALL_HITS) <= MAX_PASSES, "a candidate's key has room for so many passes");

/* Forward tracking has taken most stiff tracks and their hits. */
static const PassRecipe FOR_LEFTOVERS[] = {
    {3, 4, 3500, 0.85f, 0.20f, 4500, 3, 0.8f},
    {1, 2, 2200, 0.80f, 0.30f, 4500, 3, 1},
};

static Status read_layers(Setup *setup, SeedLayers *layers, Error *err)
{
    ScifiGeometry *scifi = malloc(sizeof *scifi);
    if (!scifi)
        return FAIL_NO_MEMORY(err);
    const Status status = geometry_read_scifi(setup_geometry(setup), scifi, err);
    for (uint32_t layer = 0; status == STATUS_OK && layer < SCIFI_LAYERS; layer++) {
        layers->dz[layer] = scifi->layer_z[layer] - SEED_Z;
        layers->bow[layer] = seed_bow(layers->dz[layer]);
        layers->dxdy[layer] = layer == x_layer(layer / 2) ? 0 : scifi->layer_dxdy[layer];
        layers->dydx[layer] = layers->dxdy[layer] != 0 ? 1 / layers->dxdy[layer] : 0;
        layers->dzdy += scifi->layer_dzdy[layer] / SCIFI_LAYERS;
    }
    free(scifi);
    return status;
}

static SeedPass make_pass(const SeedLayers *layers, const PassRecipe *recipe, SeedLimits limits)
{
    const uint32_t from = x_layer(recipe->first), to = x_layer(recipe->last);
    const float first_z = SEED_Z + layers->dz[from], length = layers->dz[to] - layers->dz[from];
    const float offset_per_swing = -0.001f * first_z / length;
    const float max_offset = SEED_OFFSET_MOMENTUM / max_f32(recipe->min_momentum, limits.min_momentum);
    SeedPass pass = {.first = recipe->first,
                     .last = recipe->last,
                     .z_ratio = 1 + length / first_z,
                     .offset_per_swing = offset_per_swing,
                     .max_swing = -max_offset / offset_per_swing,
                     .stiff_swing = -SEED_OFFSET_MOMENTUM / recipe->stiff_momentum / offset_per_swing,
                     .max_missing = recipe->max_missing,
                     .max_score = recipe->score_share * limits.max_score};
    const uint32_t third = 3 - recipe->first / 2 - recipe->last / 2;
    const uint32_t view_layers[N_CHECKS] = {2 * third, 2 * third + 1, recipe->first ^ 1, recipe->last ^ 1};
    for (uint32_t c = 0; c < N_CHECKS; c++) {
        const uint32_t layer = x_layer(view_layers[c]);
        const float along = (layers->dz[layer] - layers->dz[from]) / length;
        const float bow =
            layers->bow[layer] - fmaf(layers->bow[to] - layers->bow[from], along, layers->bow[from]);
        const float bow_per_swing = bow * CURVATURE_PER_OFFSET * offset_per_swing;
        /* The pair's own errors grow with the distance from it; this is 1 half way between its hits. */
        const float blur = sqrtf((1 + norm2(along, 1 - along)) / 1.5f);
        pass.checks[c] = (PairCheck){.layer = layer,
                                     .along = along,
                                     .bow = bow,
                                     .x_per_first_x = (SEED_Z + layers->dz[layer]) / first_z,
                                     .x_per_swing = fmaf(bow_per_swing, recipe->field, along),
                                     .tolerance = limits.x_tolerance * blur,
                                     .tolerance_per_swing = fabsf(bow_per_swing) * recipe->field_spread};
    }
    return pass;
}

Status seed_plan_make(Setup *setup, bool for_leftovers, SeedLimits limits, SeedPlan *plan, Error *err)
{
    if (!(limits.min_momentum > 0))
        return FAIL_USAGE(err, "min_momentum must be above 0");
    TRY(read_layers(setup, &plan->layers, err));
    const PassRecipe *recipes = for_leftovers ? FOR_LEFTOVERS : FOR_ALL_HITS;
    plan->n_passes = for_leftovers ? COUNT_OF(FOR_LEFTOVERS) : COUNT_OF(FOR_ALL_HITS);
    for (uint32_t i = 0; i < plan->n_passes; i++)
        plan->passes[i] = make_pass(&plan->layers, &recipes[i], limits);
    return STATUS_OK;
}
