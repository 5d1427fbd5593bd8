/* What the UT and forward tracking say about a pairing: further inputs for the network of join_tracks. */
#pragma once

#include "algorithms/matching/pairings.h"

/* The UT's pulls are 0 if the VELO track has no UT hits. `velo_freedom` is the ghost probability of the
 * forward track that has the VELO track, or 1; `rival_freedom` is that of the seed's other pairing. */
#define UT_EVIDENCE(X) \
    X(ut_hits)         \
    X(ut_cost) X(ut_bend_pull) X(ut_x_pull) X(ut_y_pull) X(velo_freedom) X(rival_freedom) X(rival_bend_pull)
#define AS_EVIDENCE_INDEX(name) EVIDENCE_##name,
enum { UT_EVIDENCE(AS_EVIDENCE_INDEX) N_EVIDENCE };

typedef struct {
    float values[N_EVIDENCE];
} UtEvidence;
