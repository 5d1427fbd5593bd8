/* The magnet's field on a grid, and quick steps through it, for particles of any momentum and direction. */
#pragma once

#include "simulation/vector.h"

/* A quarter of the space, since the field has two mirror planes. */
enum { FIELD_MAP_X = 24, FIELD_MAP_Y = 19, FIELD_MAP_Z = 70 };

typedef struct {
    /* How a particle of unit charge and 1 MeV turns, in radians a mm. The fourth is padding. */
    _Alignas(16) float nodes[FIELD_MAP_X][FIELD_MAP_Y][FIELD_MAP_Z][4];
} FieldMap;

/* A point of a path, the unit vector along it, and a recent value of the map nearby. */
typedef struct {
    Vector position, direction, field;
} Ray;

/* Steps within these limits follow field_propagate to 0.03 % of the deflection (rms). */
#define FIELD_MAP_LONGEST_STEP 900.0
#define FIELD_MAP_LARGEST_TURN 1.2

void field_map_build(FieldMap *map, float polarity);
/* Outside the grid, a value from near its edge. */
Vector field_map_at(const FieldMap *map, Vector point);
/* Moves the ray `length` along its path, in vacuum. `q_over_p` is in 1/MeV. */
void field_map_step(const FieldMap *map, double q_over_p, double length, Ray *ray);
