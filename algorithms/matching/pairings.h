/* A pairing is a SciFi seed and a VELO track that may be one particle, with the evidence for it. */
#pragma once

#include "algorithms/seeding/seeds.h"
#include "algorithms/tracks/magnet.h"
#include "algorithms/velo/tracks.h"

/* The inputs of the ghost network. Pulls and chi2s are squeezed by a logarithm. */
#define PAIRING_FEATURES(X) \
    X(x_pull)               \
    X(y_pull)               \
    X(ty_pull)              \
    X(cost)                 \
    X(log_kick)             \
    X(log_slope)            \
    X(steepness)            \
    X(velo_hits)            \
    X(crowding)             \
    X(velo_chi2)            \
    X(x_chi2)               \
    X(y_chi2)               \
    X(curvature_pull)       \
    X(slope_pull)           \
    X(seed_hits)            \
    X(shared_hits)          \
    X(seed_rival)           \
    X(velo_rival)           \
    X(seed_rival_wanted)    \
    X(velo_rival_choice)
#define AS_FEATURE_INDEX(name) FEATURE_##name,
enum { PAIRING_FEATURES(AS_FEATURE_INDEX) N_FEATURES };

enum { SEED_PAIRINGS = 2 };

/* Seed s has the pairings from SEED_PAIRINGS * s on. */
typedef struct {
    uint32_t velo_track; /* NO_INDEX if the seed has no more pairings; then the rest is not set */
    float bend;          /* see magnet.h */
    float features[N_FEATURES];
} Pairing;

#define PAIRINGS(X, KIND) X(KIND, Pairing, pairings, "SEED_PAIRINGS for each seed")

/* For the index of a pairing or of a VELO track, in a key. */
enum { PAIRING_BITS = 18 };

/* Most scattering comes before the magnet, where it adds to the kick and moves the track in the SciFi by
 * more than the field would: so a miss in x tells how much of the kick to take back. For the stiffest tracks
 * the miss is mostly the seed's own error. */
INLINE float matched_bend(TrackLine line, float kick, float x_miss)
{
    const float trust = 0.65f * kick * kick / norm2(kick, 0.02f);
    return magnet_cross(line, kick - trust * x_miss * (1.0f / (SEED_Z - MAGNET_MIDDLE_Z))).bend;
}

/* As the value near 0, and as its logarithm far away. */
INLINE float squeeze(float value)
{
    const float size = log_f32(1.0f + min_f32(fabsf(value), 1e6f));
    return value < 0.0f ? -size : size;
}
