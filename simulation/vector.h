/* Points and directions in three dimensions. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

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
