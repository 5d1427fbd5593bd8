/* What the field does, inside the SciFi, to a particle that comes from the origin. */
#pragma once

#include "algorithms/seeding/seeds.h"
#include "algorithms/tracks/magnet.h"

/* On the axis. */
#define CURVATURE_PER_OFFSET (-1000.0f * MAGNET_X2[0] / MAGNET_MIDDLE_Z)

/* The line from the origin that meets a seed's tangent in the magnet, and has this y at SEED_Z. */
INLINE TrackLine origin_line(float x, float tx, float y)
{
    const TrackLine line = {0.0f, 0.0f, fmaf(tx, MAGNET_MIDDLE_Z - SEED_Z, x) * (1.0f / MAGNET_MIDDLE_Z),
                            y * (1.0f / SEED_Z)};
    return line;
}

INLINE ScifiPath origin_path(float x, float tx, float y)
{
    const TrackLine line = origin_line(x, tx, y);
    return magnet_cross(line, tx - line.tx);
}

/* This hardly depends on y, so TYPICAL_Y will do where it is not known. */
#define TYPICAL_Y 800.0f
INLINE float origin_ty_per_y(float x, float tx, float y)
{
    const ScifiPath path = origin_path(x, tx, max_f32(fabsf(y), 1.0f));
    return path_ty(path, SEED_LINE_Z) / max_f32(path.y0, 0.5f);
}

/* A standard deviation: a part from the hits' errors, and one from scattering, which grows with the offset
 * and towards the top and the bottom, where the field is less well known. */
INLINE float origin_spread(SeedPath path, float stiff, float scattering, float per_y2)
{
    const float growth = fmaf(per_y2, square(0.001f * path.y), 1.0f);
    return sqrtf(norm2(stiff, scattering * seed_offset(path.x, path.tx) * growth));
}

INLINE float origin_curvature_pull(SeedPath path)
{
    return (path.curvature - origin_path(path.x, path.tx, path.y).x2) /
           origin_spread(path, 2.3e-7f, 2.8e-7f, 0.5f);
}

INLINE float origin_slope_pull(SeedPath path)
{
    return (path.ty - path.y * origin_ty_per_y(path.x, path.tx, path.y)) /
           origin_spread(path, 1.1e-3f, 8e-4f, 1.0f);
}
