/* Makes a cluster of each ECAL cell that stands above its neighbours, with those neighbours. Of two equal
 * cells the first is the seed, so that a shower that saturates both is not lost. Clusters may overlap. */
#include "algorithms/calo/clusters.h"
#include "algorithms/calo/digits.h"

#define PARAMETERS(X)                                                             \
    CALO_DIGITS(X, DEVICE_INPUT)                                                  \
    X(CONSTANT, CaloGeometry, geometry, "the cells")                              \
    CALO_CLUSTERS(X, DEVICE_OUTPUT)                                               \
    X(PROPERTY, int32_t, min_seed_adc, "a seed has this many counts or more", 50) \
    X(PROPERTY, int32_t, neighbour_adc, "a neighbour is added if it has more than this", 10)
DECLARE_PARAMETERS(PARAMETERS);

enum { CELL_WORDS = CALO_CELLS / 32, USUAL_CLUSTERS = 320 };

typedef struct {
    uint32_t n_high;
    uint32_t seeds[CELL_WORDS];     /* a bit for each cell */
    uint32_t before[CELL_WORDS];    /* the seeds in earlier words */
    uint16_t cells[CALO_CELLS + 1]; /* those that are high enough; then the seeds, in order */
} Shared;

INLINE bool is_seed(const CaloGeometry *geometry, const int16_t *adc, uint32_t cell)
{
    uint32_t n_higher = 0;
    for (uint32_t i = 0; i < CALO_NEIGHBOURS; i++) {
        const uint32_t neighbour = geometry->neighbours[cell][i],
                       other = neighbour == CALO_NONE ? cell : neighbour;
        n_higher += adc[other] + (other < cell) > adc[cell];
    }
    return n_higher == 0;
}

INLINE CaloCluster make_cluster(const Parameters *a, const int16_t *adc, uint32_t seed)
{
    const CaloGeometry *geometry = a->geometry;
    const float seed_energy = max_f32(calo_energy(geometry, seed, adc[seed]), 1e-3f);
    float energy = seed_energy, moment_x = seed_energy * geometry->x[seed],
          moment_y = seed_energy * geometry->y[seed];
    for (uint32_t i = 0; i < CALO_NEIGHBOURS; i++) {
        const uint32_t neighbour = geometry->neighbours[seed][i], cell = min_u32(neighbour, CALO_CELLS - 1);
        const float counted = (float)((neighbour != CALO_NONE) & (adc[cell] > a->neighbour_adc));
        const float added = counted * max_f32(calo_energy(geometry, cell, adc[cell]), 0.0f);
        energy += added;
        moment_x = fmaf(added, geometry->x[cell], moment_x);
        moment_y = fmaf(added, geometry->y[cell], moment_y);
    }
    const float inverse = 1.0f / energy, x = moment_x * inverse, y = moment_y * inverse,
                radius2 = norm2(x, y);
    const CaloCluster cluster = {
        x,   y, energy, energy * sqrtf(radius2 / (radius2 + square(CALO_CLUSTER_Z))), seed_energy / energy,
        seed};
    return cluster;
}

INLINE void calo_find_clusters(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    if (a->n_ecal_cells[event] == 0) {
        if (thread_index() == 0)
            a->n_ecal_clusters[event] = 0;
        return;
    }
    const int16_t *adc = CALO_DIGITS_OF(a, event);
    if (thread_index() == 0)
        shared->n_high = 0;
    FOR_EACH_IN_SIMD (word, 0, CELL_WORDS)
        shared->seeds[word] = 0;
    block_barrier();
    const int32_t min_adc = a->min_seed_adc;
    FOR_EACH_THREAD (cell, 0, CALO_CELLS)
        APPEND_IF(adc[cell] >= min_adc, shared->cells, &shared->n_high, (uint16_t)cell);
    block_barrier();
    FOR_EACH_THREAD (i, 0, shared->n_high) {
        const uint32_t cell = shared->cells[i];
        atomic_or_u32(&shared->seeds[cell / 32], (uint32_t)is_seed(a->geometry, adc, cell) << cell % 32);
    }
    block_barrier();
    FOR_EACH_THREAD (word, 0, CELL_WORDS)
        shared->before[word] = count_ones(shared->seeds[word]);
    const uint32_t n_seeds = block_scan(block, shared->before, CELL_WORDS);
    if (n_seeds > CAPACITY(a->ecal_clusters, event)) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_THREAD (word, 0, CELL_WORDS)
        for (uint32_t left = shared->seeds[word], place = shared->before[word]; left != 0; left &= left - 1)
            shared->cells[place++] = (uint16_t)(32 * word + lowest_one(left));
    block_barrier();
    FOR_EACH_THREAD (i, 0, n_seeds)
        SHARE(a->ecal_clusters, event)[i] = make_cluster(a, adc, shared->cells[i]);
    if (thread_index() == 0)
        a->n_ecal_clusters[event] = n_seeds;
}

EVENT_KERNEL(calo_find_clusters, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (a->min_seed_adc < 1)
        return FAIL_USAGE(err, "min_seed_adc is %d; expected 1 or more", a->min_seed_adc);
    return setup_calo_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_ecal_clusters);
    call_size_shares(call, ARG_ecal_clusters,
                     min_u32(a->events.room, CALO_CELLS / USUAL_CLUSTERS) * USUAL_CLUSTERS);
}

ALGORITHM(calo_find_clusters, PARAMETERS, .description = "Makes ECAL clusters", .prepare = prepare,
          .set_sizes = set_sizes)
#endif
