/* What matter does to a particle that crosses it. */
#pragma once

#include "simulation/field_map.h"
#include "simulation/material.h"

/* A particle under way. */
typedef struct {
    Ray ray;
    double p; /* 0 once it has stopped or is gone */
    double mass;
    int32_t pid, charge;
    uint32_t index;
    SimEvent *event;
    Random *random;
} Flight;

/* How often a photon or a hadron collides: in each radiation length, gram a cm^2, and interaction length. */
typedef struct {
    float pairs, compton, nuclear;
} Opacity;

Opacity flight_opacity(const Flight *flight);

/* The mean number of collisions in one radiation length. */
static inline double opacity_in(Opacity opacity, const Substance *substance)
{
    return opacity.pairs + opacity.compton * substance->grams + opacity.nuclear * substance->hadronic;
}

/* The rate of energy loss, over that of a fast particle: Bethe's 1 / beta^2, softened for its logarithm. */
static inline double flight_ionisation(const Flight *flight)
{
    const double slowness = flight->mass * (1 / flight->p);
    return 1 + 0.75 * slowness * slowness;
}

/* In both, the matter lies evenly within `length` of path about the flight's position, and secondaries are
 * added to the event. The first is one collision; the second is all that a passage does. */
void flight_collide(Flight *flight, const Substance *substance, double length);
void flight_cross(Flight *flight, Matter matter, double length);
