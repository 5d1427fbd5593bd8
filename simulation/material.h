/* The matter that particles cross: planes of constant z, and the wall of the beam pipe between them.
 * Lengths in mm; thicknesses in radiation lengths. */
#pragma once

#include "simulation/event.h"

typedef struct {
    float grams;    /* per cm^2, in one radiation length */
    float hadronic; /* nuclear interaction lengths, in one radiation length */
} Substance;

typedef struct {
    const Substance *substance;
    double thickness;
} Matter;

typedef struct {
    double z;
    Part part;
    uint32_t index; /* of the module or layer within its part */
    double r_min, r_max, thickness;
    const Substance *substance;
    double depth;          /* the extent of its matter in z */
    double half_x, half_y; /* on the way from the plane before, a particle further out is lost */
    int cone;              /* the part of the pipe that it stands on */
    bool pipe_steps;       /* the pipe's radius jumps here, so a straight line can cross it on both sides */
    double pipe_reach;     /* the pipe's largest radius so far */
    double tracker_before, tracker_after; /* the z of the nearest, on that way */
} Plane;

enum { MAX_PLANES = 112, Z_BINS = 2048 };

/* In ascending z. The last is the front of the ECAL. */
typedef struct {
    Plane planes[MAX_PLANES];
    int n_planes, end_of_velo;     /* all planes before this one are modules */
    uint8_t planes_before[Z_BINS]; /* each bin of z */
} Material;

/* Where the sensitive planes are. */
typedef struct {
    const float *velo_modules, *ut, *scifi;
    float ecal;
} DetectorPlanes;

/* Fails if the detectors are not in their usual order. */
Status material_build(Material *material, const DetectorPlanes *detectors, Error *err);
/* The number of planes before `z`, or a few less. */
int material_planes_before(const Material *material, double z);

/* Each VELO module sits in a fold of the RF foil. The fold's tip lies between the beam and the sensors, and
 * its sides cover their first millimetres. */
static const double FOLD_TIP = 0.009, FOLD_SIDES = 0.003, FOLD_END = 10, SENSOR_EDGE = 5.1;

/* The VELO's two sides are L shapes turned by 45 degrees, which interlock around a square hole. Gives a point
 * in the axes of the L. */
static inline Vector module_point(const Plane *plane, Vector point)
{
    const double side = plane->index % 2 ? -M_SQRT1_2 : M_SQRT1_2;
    return (Vector){side * (point.x + point.y), side * (point.y - point.x), 0};
}

/* Whether the plane has matter within about `margin` of a point. */
static inline bool plane_is_near(const Plane *plane, Vector point, double margin)
{
    const double square = point.x * point.x + point.y * point.y;
    const double inner = plane->r_min - margin, outer = plane->r_max + margin;
    if (square > outer * outer || (inner > 0 && square < inner * inner))
        return false;
    if (plane->part != PART_VELO)
        return true;
    const Vector at = module_point(plane, point);
    const double overhang = SENSOR_EDGE + 0.3 + margin;
    return at.y > inner ? at.x < overhang : at.x < -inner;
}

/* What a plane holds at a point, for a particle that crosses it at right angles. */
static inline Matter plane_matter(const Plane *plane, Vector point)
{
    Matter matter = {plane->substance, plane_is_near(plane, point, 0) ? plane->thickness : 0};
    if (plane->part == PART_VELO && matter.thickness > 0) {
        const Vector at = module_point(plane, point);
        const double distance = fabs(at.x) > fabs(at.y) ? fabs(at.x) : fabs(at.y);
        matter.thickness =
            distance < SENSOR_EDGE ? FOLD_TIP : matter.thickness + (distance < FOLD_END ? FOLD_SIDES : 0);
    }
    return matter;
}

/* The pipe here includes the RF foil between its folds. `ahead` is a plane at or beyond the points. */
bool pipe_holds(const Plane *ahead, Vector point);
/* How far along the line from `start` to `end` it passes the wall, from 0 to 1. */
double pipe_crossing(const Plane *ahead, Vector start, Vector end, bool from_inside);
Matter pipe_matter(Vector point, Vector direction);
