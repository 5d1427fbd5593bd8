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

/* The rate of energy loss, over that of a fast particle. */
double flight_ionisation(const Flight *flight);
/* Crosses matter that lies evenly within `length` of path, about the flight's position. Secondaries are added
 * to the event. */
void flight_cross(Flight *flight, Matter matter, double length);
