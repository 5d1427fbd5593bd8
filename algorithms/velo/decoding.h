/* What both VELO decoders end with: clusters in pixels become sorted hits in space. */
#pragma once

#include "algorithms/velo/hits.h"

/* A cluster's ID is 0 where a slot holds none. Its fractions of a pixel are in 65536ths. */
enum { CLUSTER_COLUMN_FRACTION = BITS(31, 16), CLUSTER_ROW_FRACTION = BITS(15, 0) };

#define VELO_DECODING_PARAMETERS(X)                                          \
    X(CONSTANT, VeloGeometry, geometry, "of the sensors")                    \
    X(CONSTANT, Beamline, beam, "its position")                              \
    X(DEVICE_SCRATCH, uint32_t, cluster_ids, "LHCbIDs, in the banks' order") \
    X(DEVICE_SCRATCH, uint32_t, cluster_fractions, "of a column and a row")  \
    X(DEVICE_SCRATCH, uint32_t, cluster_bins, "where each belongs")          \
    X(DEVICE_SCRATCH, float, cluster_points, "x, y and z of each")           \
    X(DEVICE_SCRATCH, uint32_t, order, "the cluster of each hit")            \
    VELO_HIT_IDS(X, DEVICE_OUTPUT)                                           \
    VELO_HITS(X, DEVICE_OUTPUT)

/* The rest needs those parameters declared: include velo/decoding_kernel.h after DECLARE_PARAMETERS. */
