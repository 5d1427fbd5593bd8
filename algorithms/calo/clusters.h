/* ECAL clusters, in the order of their seed cells. Lengths in mm, energies in MeV. */
#pragma once

#include "framework/algorithm.h"

/* A cluster is taken as a photon from the origin through (x, y) at this z. */
#define CALO_CLUSTER_Z 12650.0f

typedef struct {
    float x, y;
    float energy, et;
    float seed_fraction; /* the seed cell's share of the energy */
    uint32_t seed_cell;
} CaloCluster;

#define CALO_CLUSTERS(X, KIND)                          \
    X(KIND, CaloCluster, ecal_clusters, "the clusters") \
    X(KIND, uint32_t, n_ecal_clusters, "for each event")
