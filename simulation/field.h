/* The dipole magnet's field, and a charged particle's path through it. Lengths in mm, momenta in MeV, fields
 * in tesla. Polarity -1 points the field down, which bends a positive particle towards +x. */
#pragma once

#include "simulation/vector.h"

/* A particle at a plane of constant z, with the slopes dx/dz and dy/dz. */
typedef struct {
    double x, y, z, tx, ty;
} TrackState;

/* Good from z = -500 to 9500, within the magnet's aperture. */
Vector field_at(float polarity, Vector point);
/* Moves the state to the plane at `z`, in vacuum. `q_over_p` is in 1/MeV. */
void field_propagate(float polarity, double q_over_p, double z, TrackState *state);
