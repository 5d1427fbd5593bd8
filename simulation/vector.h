/* Points and directions in three dimensions. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

/* As fmin, but one instruction; `b` if either is not a number. */
static inline double least(double a, double b)
{
    return a < b ? a : b;
}

static inline Vector vector_scale(double factor, Vector a)
{
    return (Vector){factor * a.x, factor * a.y, factor * a.z};
}

/* a + factor * b */
static inline Vector vector_add(Vector a, double factor, Vector b)
{
    return (Vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline double vector_dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b)
{
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(Vector a)
{
    return sqrt(vector_dot(a, a));
}

/* The distance from the z axis. */
static inline double vector_transverse(Vector a)
{
    return sqrt(a.x * a.x + a.y * a.y);
}

static inline Vector vector_unit(Vector a)
{
    return vector_scale(1 / vector_length(a), a);
}

/* A vector given in a frame whose z is along the unit vector `axis`, in the frame of `axis`. */
static inline Vector vector_about(Vector axis, Vector local)
{
    const double sign = copysign(1, axis.z), a = -1 / (sign + axis.z), b = axis.x * axis.y * a;
    const Vector first = {1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x};
    const Vector second = {b, sign + axis.y * axis.y * a, -axis.y};
    return vector_add(vector_add(vector_scale(local.z, axis), local.x, first), local.y, second);
}
