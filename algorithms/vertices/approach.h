/* Where two straight lines come closest. Lengths in mm. */
#pragma once

#include "backend/dialect.h"

typedef struct {
    float x, y, z, tx, ty;
} StraightLine;

typedef struct {
    float distance; /* -1 for parallel lines */
    float z;        /* halfway between them there */
} Approach;

INLINE Approach closest_approach(StraightLine one, StraightLine other)
{
    /* Measured from the plane of the first line's point. */
    const float gap_x = fmaf(other.tx, one.z - other.z, other.x) - one.x;
    const float gap_y = fmaf(other.ty, one.z - other.z, other.y) - one.y;
    const float turn_x = other.tx - one.tx, turn_y = other.ty - one.ty;
    const float twist = fmaf(one.tx, turn_y, -one.ty * turn_x),
                normal2 = norm2(turn_x, turn_y) + square(twist);
    const bool is_parallel = normal2 < 1e-16f;
    const float inverse = 1.0f / (is_parallel ? 1.0f : normal2);
    const float mean_tx = 0.5f * (one.tx + other.tx), mean_ty = 0.5f * (one.ty + other.ty);
    const float dz =
        -fmaf(gap_x, fmaf(-mean_ty, twist, turn_x), gap_y * fmaf(mean_tx, twist, turn_y)) * inverse;
    const Approach approach = {
        is_parallel ? -1.0f : fabsf(fmaf(gap_x, turn_y, -gap_y * turn_x)) * sqrtf(inverse), one.z + dz};
    return approach;
}
