/* What forward tracking finds, before ghosts and clones are rejected: any number for each VELO-UT track, in
 * no particular order. */
#pragma once

#include "algorithms/tracks/long_tracks.h"

/* What tells a track from a ghost. A pull is an unknown of the fit over its expected width. */
// clang-format off
#define FORWARD_FEATURES(X)                                  \
    X(cost) X(chi2) X(n_x_hits) X(n_stereo_hits)             \
    X(turn_pull) X(kink_pull) X(y_shift_pull) X(y_turn_pull) \
    X(bend_pull) X(ut_cost) X(ut_chi2) X(n_ut_hits)          \
    X(log_bend) X(log_slope) X(log_crowding)
// clang-format on

#define AS_FEATURE_INDEX(name) FEATURE_##name,
enum { FORWARD_FEATURES(AS_FEATURE_INDEX) N_FORWARD_FEATURES };

typedef struct {
    uint32_t ut_track;  /* in ut_tracks */
    uint32_t first_hit; /* the one that it was found from: no other candidate of its track has the same */
    float bend;
    float x, y, tx, ty;          /* at LONG_STATE_Z */
    uint32_t hits[SCIFI_LAYERS]; /* in the SciFi's columns, or NO_INDEX */
    float features[N_FORWARD_FEATURES];
} ForwardCandidate;

#define FORWARD_CANDIDATES(X, KIND)                                 \
    X(KIND, ForwardCandidate, forward_candidates, "the candidates") \
    X(KIND, uint32_t, n_forward_candidates, "for each event")
