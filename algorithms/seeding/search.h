/* What the steps of the seed search share: its parameters, its passes and its view of an event. */
#pragma once

#include "algorithms/seeding/hit_map.h"
#include "algorithms/seeding/origin_model.h"
#include "algorithms/seeding/plan.h"

/* A pair of hits, and what the x layers make of it. */
typedef struct {
    uint32_t first, last; /* places among the free hits */
    float x, tx, curvature, ty_per_y, chi2;
    uint32_t hits[VIEW_LAYERS], n_missing, half;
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
    uint32_t seed_index; /* NO_INDEX unless it wins */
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
    uint32_t *n_last_before;    /* for each hit of the last layer, and one more */
    uint32_t *best;             /* for each of `first`: its best projection's key, and later its winner */
    uint32_t n_first, capacity; /* of each list */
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

INLINE uint32_t distance_key(ScifiHits hits, size_t hit, float x, uint32_t origin)
{
    return score_key(fabsf(hits.x[hit] - x), (uint32_t)hit - origin, PLACE_BITS);
}

INLINE uint32_t hit_within(uint32_t key, uint32_t origin, float tolerance)
{
    return key_score(key, PLACE_BITS) < tolerance ? origin + key_index(key, PLACE_BITS) : NO_INDEX;
}

/* The hits of the bins that windows touch. */
typedef struct {
    uint32_t begin[CHUNK], end[CHUNK];
} Ranges;

INLINE void find_ranges(ScifiHits hits, uint32_t layer, const Windows *windows, Ranges *ranges)
{
    uint32_t low[CHUNK], high[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        low[k] = scifi_bin(2 * layer + windows->half[k], windows->x[k] - windows->tolerance[k]);
        high[k] = scifi_bin(2 * layer + windows->half[k], windows->x[k] + windows->tolerance[k]) + 1;
    }
    for (uint32_t k = 0; k < CHUNK; k++)
        ranges->begin[k] = hits.bins[low[k]], ranges->end[k] = hits.bins[high[k]];
}

/* Gives each window's nearest hit, free or not, or NO_INDEX; and the second nearest, unless `second` is NULL.
 */
INLINE void find_nearest(ScifiHits hits, const Windows *windows, const Ranges *ranges, uint32_t *nearest,
                         uint32_t *second)
{
    uint32_t firsts[CHUNK], seconds[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const float x = windows->x[k];
        const uint32_t origin = ranges->begin[k], end = ranges->end[k];
        Lowest keys = {NO_KEY, NO_KEY};
        if (second)
            LOWEST_KEYS(keys, hit, origin, end, distance_key(hits, hit, x, origin));
        else
            LOWEST_KEY(keys.first, hit, origin, end, distance_key(hits, hit, x, origin));
        firsts[k] = keys.first, seconds[k] = keys.second;
    }
    FOR_EACH_IN_CHUNK (k)
        nearest[k] = hit_within(firsts[k], ranges->begin[k], windows->tolerance[k]);
    if (second)
        FOR_EACH_IN_CHUNK (k)
            second[k] = hit_within(seconds[k], ranges->begin[k], windows->tolerance[k]);
}

INLINE void aim_paths(const Search *search, const PathFits *fits, uint32_t layer, Windows *windows)
{
    FOR_EACH_IN_CHUNK (k)
        windows->x[k] = path_hit_x(search->layers, fit_path(fits, k), layer);
}

/* Gives the paths their nearest hits in the x layers or in the stereo layers, but for those whose bit is set
 * in `known`. The windows' x is set here. */
INLINE void take_nearest(const Search *search, bool stereo, uint32_t known, Windows *windows, PathFits *fits)
{
    UNROLL
    for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
        if (known >> i & 1)
            continue;
        aim_paths(search, fits, view_layer(stereo, i), windows);
        Ranges ranges;
        find_ranges(search->hits, view_layer(stereo, i), windows, &ranges);
        find_nearest(search->hits, windows, &ranges, fits->hits[i], NULL);
    }
}

/* A tolerance that grows as the momentum falls. */
INLINE float tolerance_at(float offset, float stiff, float scattering)
{
    return min_f32(fmaf(fabsf(offset), scattering, stiff), MAP_MAX_TOLERANCE);
}
