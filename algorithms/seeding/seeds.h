/* SciFi seeds: track segments found in the SciFi alone. Lengths in mm; tx = dx/dz and ty = dy/dz. */
#pragma once

#include "algorithms/tracks/long_tracks.h"
#include "algorithms/tracks/magnet.h"

#define SEED_Z SCIFI_MIDDLE_Z
/* The middle of the stereo layers: a seed's ty is the true one there. */
#define SEED_LINE_Z 8614.0f

/* With dz = z - SEED_Z, the path is x + tx dz + curvature seed_bow(dz), and y + ty dz. */
typedef struct {
    float x, tx, curvature, y, ty;
} SeedPath;

typedef struct {
    float x_chi2, y_chi2; /* of the x layers and of the stereo layers */
    /* Against a particle from the origin, in standard deviations. */
    float curvature_pull, slope_pull;
    uint32_t n_hits;
    uint32_t n_shared_hits; /* those that a better or an earlier track has too */
} SeedQuality;

/* Every member is set, and there is no padding: the digest takes its bytes. */
typedef struct {
    SeedPath path;
    SeedQuality quality;
    uint32_t ids[SCIFI_LAYERS]; /* the LHCbID in each layer, or 0 */
} Seed;

#define SEEDS(X, KIND)                      \
    X(KIND, Seed, seeds, "the SciFi seeds") \
    X(KIND, uint32_t, n_seeds, "for each event")

/* For what runs after forward tracking: a sequence wires these to its long tracks. */
#define FORWARD_TRACKS(X)                                                      \
    X(DEVICE_INPUT, LongTrack, forward_tracks, "the long tracks found so far") \
    X(DEVICE_INPUT, uint32_t, n_forward_tracks, "for each event")

/* The field fades along z, by this share for each mm. */
#define SEED_FADING 0.00028f

INLINE float seed_bow(float dz)
{
    return dz * dz * fmaf(-SEED_FADING, dz, 1.0f);
}

INLINE float seed_x_at(SeedPath path, float dz)
{
    return fmaf(path.curvature, seed_bow(dz), fmaf(path.tx, dz, path.x));
}

INLINE float seed_tx_at(SeedPath path, float dz)
{
    return fmaf(path.curvature * dz, fmaf(-3.0f * SEED_FADING, dz, 2.0f), path.tx);
}

/* Where the tangent passes z = 0, in metres. For a particle from the origin this is about
 * SEED_OFFSET_MOMENTUM / p, so it stands for the momentum wherever scattering or the field matters. */
INLINE float seed_offset(float x, float tx)
{
    return 0.001f * fmaf(-tx, SEED_Z, x);
}
#define SEED_OFFSET_MOMENTUM 6800.0f
