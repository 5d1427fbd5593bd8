/* Primary vertices, in ascending z. Lengths in mm. */
#pragma once

#include "framework/algorithm.h"

typedef struct {
    float x, y, z;
    float xx, xy, yy, xz, yz, zz; /* the covariance */
    float n_tracks;               /* a track that two vertices could claim counts partly for each */
} Pv;

#define PVS(X, KIND)                 \
    X(KIND, Pv, pvs, "the vertices") \
    X(KIND, uint32_t, n_pvs, "for each event")
