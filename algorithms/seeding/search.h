/* What the steps of the seed search share: its parameters, its passes and its view of an event. */
#pragma once

#include "algorithms/seeding/hit_map.h"
#include "algorithms/seeding/origin_model.h"
#include "algorithms/seeding/plan.h"

/* A pair of hits, and what the x layers make of it. */
typedef struct {
    uint32_t first, last; /* places among the free hits */
    float x, tx, curvature, ty_per_y, chi2;
    uint32_t hits[VIEW_LAYERS], n_missing;
    uint32_t key; /* among the projections of its first hit */
} Projection;

/* A y at which a projection may have stereo hits. */
typedef struct {
    uint32_t projection, rank;
    float y;
} Guess;

/* A seed that has yet to compete for its hits, which are in place of its IDs. */
typedef struct {
    Seed seed;
    uint32_t key, first; /* lower is better; its projection's */
} Candidate;

#define SEEDING_PARAMETERS(X)                                                                                \
    SCIFI_HITS(X, DEVICE_INPUT)                                                                              \
    X(CONSTANT, SeedPlan, plan, "the layers and the passes")                                                 \
    X(DEVICE_SCRATCH, uint32_t, claims, "for each hit: TAKEN, or its best candidate's key")                  \
    X(DEVICE_SCRATCH, uint32_t, free_hits, "four lists, for the two layers that a pass starts from")         \
    X(DEVICE_SCRATCH, float, free_x, "the x of the last layer's free hits")                                  \
    X(DEVICE_SCRATCH, Projection, projections, "the pairs that the map bears out")                           \
    X(DEVICE_SCRATCH, uint32_t, survivors, "two lists of those")                                             \
    X(DEVICE_SCRATCH, Guess, guesses, "up to two for each of the best")                                      \
    X(DEVICE_SCRATCH, Candidate, candidates, "those of one pass")                                            \
    SEEDS(X, DEVICE_OUTPUT)                                                                                  \
    X(PROPERTY, float, min_momentum, "of the softest particle from the origin that is sought, MeV", 1800.0f) \
    X(PROPERTY, float, x_tolerance, "how far an x hit may lie from a stiff track, mm", 0.45f)                \
    X(PROPERTY, float, x_scattering, "what that grows by for each metre of offset, mm", 0.13f)               \
    X(PROPERTY, float, stereo_tolerance, "how far a stereo hit may lie from a stiff track, mm", 0.55f)       \
    X(PROPERTY, float, stereo_scattering, "what that grows by for each metre of offset, mm", 0.25f)          \
    X(PROPERTY, float, max_slope_y, "of a line from the origin to a seed", 0.28f)                            \
    X(PROPERTY, float, seam, "within this of y = 0, stereo hits are sought in both halves, mm", 30.0f)       \
    X(PROPERTY, float, hit_error, "mm", 0.11f)                                                               \
    X(PROPERTY, float, stereo_error, "of a stereo hit, with what the x layers leave open, mm", 0.14f)        \
    X(PROPERTY, float, hit_scattering, "added in quadrature for each metre of offset, mm", 0.055f)           \
    X(PROPERTY, float, missing_cost, "what a layer without a hit adds to the score, a chi2", 8.0f)           \
    X(PROPERTY, float, max_x_chi2, "of the x layers", 25.0f)                                                 \
    X(PROPERTY, float, max_score, "of a seed", 50.0f)                                                        \
    X(PROPERTY, uint32_t, max_shared, "hits that a seed may share with better ones", 3)

/* The claim on a hit of an accepted seed. */
enum { TAKEN = 0 };

/* The free hits of a pass's two layers. */
typedef struct {
    uint32_t *first, *last;
    float *last_x;
    uint32_t *n_last_before; /* for each hit of the last layer, and one more */
    uint32_t *best;          /* for each of `first`: its best projection's key, and later its winner */
    uint32_t n_first;
} FreeHits;

typedef struct {
    ScifiHits hits;
    const SeedLayers *layers;
    const SeedPass *pass;
    uint32_t pass_index;
    HitMap *map;
    uint32_t *claims;
    FreeHits free;
    Projection *projections;
    Guess *guesses;
    Candidate *candidates;
    uint32_t max_projections, max_guesses, max_candidates;
} Search;

/* For a hit's place in its zone, or in a list of one layer's hits. A layer has 49,152 channels at most. */
enum { PLACE_BITS = 16 };

INLINE uint32_t zone_begin(ScifiHits hits, uint32_t zone)
{
    return hits.bins[zone * SCIFI_ZONE_BINS];
}

INLINE uint32_t half_of(ScifiHits hits, uint32_t hit)
{
    return bits_get(hits.id[hit], SCIFI_ID_UPPER);
}

/* Gives each window's nearest hit and its second nearest, free or not, or NO_INDEX. */
INLINE void find_nearest(ScifiHits hits, uint32_t layer, const Windows *windows, uint32_t *nearest,
                         uint32_t *second)
{
    uint32_t low[CHUNK], high[CHUNK], begin[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        low[k] = scifi_bin(2 * layer + windows->half[k], windows->x[k] - windows->tolerance[k]);
        high[k] = scifi_bin(2 * layer + windows->half[k], windows->x[k] + windows->tolerance[k]) + 1;
    }
    for (uint32_t k = 0; k < CHUNK; k++) {
        const float x = windows->x[k];
        const uint32_t origin = hits.bins[low[k]];
        Lowest keys = {NO_KEY, NO_KEY};
        LOWEST_KEYS(keys, hit, origin, hits.bins[high[k]],
                    score_key(fabsf(hits.x[hit] - x), (uint32_t)hit - origin, PLACE_BITS));
        begin[k] = origin, nearest[k] = keys.first, second[k] = keys.second;
    }
    FOR_EACH_IN_CHUNK (k) {
        const float tolerance = windows->tolerance[k];
        nearest[k] = key_score(nearest[k], PLACE_BITS) < tolerance
                         ? begin[k] + key_index(nearest[k], PLACE_BITS)
                         : NO_INDEX;
        second[k] = key_score(second[k], PLACE_BITS) < tolerance ? begin[k] + key_index(second[k], PLACE_BITS)
                                                                 : NO_INDEX;
    }
}

/* Gives the paths their nearest hits in a layer, as hits[i]. The windows' x is set here. */
INLINE void take_nearest(const Search *search, uint32_t i, uint32_t layer, Windows *windows, PathFits *fits)
{
    uint32_t unused[CHUNK];
    FOR_EACH_IN_CHUNK (k)
        windows->x[k] = path_hit_x(search->layers, fit_path(fits, k), layer);
    find_nearest(search->hits, layer, windows, fits->hits[i], unused);
}

/* A tolerance that grows as the momentum falls. */
INLINE float tolerance_at(float offset, float stiff, float scattering)
{
    return min_f32(fmaf(fabsf(offset), scattering, stiff), MAP_MAX_TOLERANCE);
}
