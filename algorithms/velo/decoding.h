/* What both VELO decoders end with: clusters in pixels become sorted hits in space. */
#pragma once

#include "algorithms/velo/hits.h"

/* The ID is 0 where a slot holds none. Aligned, so that it moves in one access. */
typedef struct {
    _Alignas(16) uint32_t id;
    float x, y, z;
} Cluster;

#define VELO_DECODING_PARAMETERS(X)                                 \
    X(CONSTANT, VeloGeometry, geometry, "of the sensors")           \
    X(CONSTANT, Beamline, beam, "its position")                     \
    X(DEVICE_SCRATCH, Cluster, clusters, "in the banks' order")     \
    X(DEVICE_SCRATCH, uint32_t, cluster_bins, "where each belongs") \
    X(DEVICE_SCRATCH, uint32_t, order, "the cluster of each hit")   \
    VELO_HIT_IDS(X, DEVICE_OUTPUT)                                  \
    VELO_HITS(X, DEVICE_OUTPUT)

/* The rest needs those parameters declared: include velo/decoding_kernel.h after DECLARE_PARAMETERS. */
