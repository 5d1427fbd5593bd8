/* What the muon system says of each long track, and the tracks that it finds alone. Lengths in mm. */
#pragma once

#include "formats/muon.h"
#include "framework/algorithm.h"

typedef struct {
    uint32_t is_muon; /* by Allen's rule */
    float score;      /* 0 to 1, higher for muons; 0 unless is_muon */
} MuonId;

/* A cut on the score that halves the false muons of isMuon. */
#define MUON_USUAL_SCORE 0.016f

#define MUON_IDS(X, KIND)                                \
    X(KIND, MuonId, muon_ids, "one for each long track") \
    X(KIND, uint32_t, n_muon_ids, "for each event")

/* A straight line through a hit in each station. */
typedef struct {
    float x, y, z, tx, ty;           /* at its hit in M2 */
    float chi2_x, chi2_y;            /* each over its two degrees of freedom */
    uint32_t hit_ids[MUON_STATIONS]; /* LHCbIDs, from M2 on */
} MuonStub;

#define MUON_STUBS(X, KIND)                    \
    X(KIND, MuonStub, muon_stubs, "the stubs") \
    X(KIND, uint32_t, n_muon_stubs, "for each event")
