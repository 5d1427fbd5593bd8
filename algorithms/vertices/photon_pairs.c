/* Pairs of ECAL clusters, taken as photons from the origin. Most pairs are two soft photons that have nothing
 * to do with each other, so a pair is kept only if it is light or both are hard. Energies in MeV. */
#include "algorithms/calo/clusters.h"
#include "algorithms/lines/candidates.h"
#include "algorithms/vertices/particles.h"

typedef struct {
    float x, y, z; /* a unit vector */
    float energy, et, seed_fraction;
} Photon;

#define PARAMETERS(X)                                                                         \
    CALO_CLUSTERS(X, DEVICE_INPUT)                                                            \
    X(DEVICE_INPUT, uint32_t, n_pvs, "for each event")                                        \
    X(DEVICE_SCRATCH, Photon, photons, "the clusters that may make pairs")                    \
    CANDIDATE_OUTPUTS(X)                                                                      \
    X(PROPERTY, float, min_et, "both clusters are above it, MeV", 400.0f)                     \
    X(PROPERTY, float, min_seed_fraction, "both have more of their energy in one cell", 0.6f) \
    X(PROPERTY, float, max_light_mass, "a pair is kept if it is below it, MeV", 1000.0f)      \
    X(PROPERTY, float, min_hard_et, "or if both clusters are above this, MeV", 1500.0f)
DECLARE_PARAMETERS(PARAMETERS);

#define ONE photons[pair.low]
#define OTHER photons[pair.high]
#define MOMENTUM(axis) fmaf(ONE.energy, ONE.axis, OTHER.energy *OTHER.axis)

#define VARIABLES(X)                                                            \
    X(m, sqrtf(mass2(&ONE, &OTHER)))                                            \
    X(pt, sqrtf(norm2(MOMENTUM(x), MOMENTUM(y))))                               \
    X(eta, pseudorapidity(MOMENTUM(z), sqrtf(norm2(MOMENTUM(x), MOMENTUM(y))))) \
    X(min_et, min_f32(ONE.et, OTHER.et))                                        \
    X(min_seed_fraction, min_f32(ONE.seed_fraction, OTHER.seed_fraction))       \
    X(n_pvs, a->n_pvs[event])
DECLARE_VARIABLES(VARIABLES);

INLINE float mass2(const Photon *one, const Photon *other)
{
    return one->energy * other->energy *
           (norm2(one->x - other->x, one->y - other->y) + square(one->z - other->z));
}

INLINE Photon photon_of(const CaloCluster *cluster)
{
    const float inverse = 1.0f / sqrtf(norm2(cluster->x, cluster->y) + square(CALO_CLUSTER_Z));
    const Photon photon = {cluster->x * inverse, cluster->y * inverse, CALO_CLUSTER_Z * inverse,
                           cluster->energy,      cluster->et,          cluster->seed_fraction};
    return photon;
}

INLINE void photon_pairs(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const CaloCluster *clusters = SHARE(a->ecal_clusters, event);
    const uint32_t n_clusters = a->n_ecal_clusters[event];
    Photon *photons = SHARE(a->photons, event);
    uint32_t n_photons = 0;
    FOR_EACH_ROUND (i, n_clusters)
        KEEP_IF(block,
                i < n_clusters && clusters[i].et > a->min_et &&
                    clusters[i].seed_fraction > a->min_seed_fraction,
                photons, n_photons, photon_of(&clusters[i]));
    STORE_PAIRS(VARIABLES, a, event, block, n_photons,
                (mass2(&ONE, &OTHER) < square(a->max_light_mass)) ||
                    (min_f32(ONE.et, OTHER.et) > a->min_hard_et));
}
EVENT_KERNEL(photon_pairs, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

enum { USUAL_PAIRS = 1024 };

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_photons, ARG_ecal_clusters, 1, 0);
    call_size_shares(call, ARG_candidates, room_for(a->events, USUAL_PAIRS * N_VARIABLES) + VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(photon_pairs, PARAMETERS, .description = "Offers lines pairs of ECAL clusters", .block_dim = 64,
          .variables = VARIABLE_NAMES, .set_sizes = set_sizes)
#endif
