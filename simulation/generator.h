/* The collisions of a bunch crossing, and the particles that leave them. */
#pragma once

#include "formats/beamline.h"
#include "simulation/event.h"
#include "simulation/processes.h"

typedef struct {
    double low, high;
} Range;

/* Uniform in the logarithm of p, in eta and in phi. */
typedef struct {
    int32_t pid;
    uint32_t count;
    Range p, eta, phi;
} Gun;

typedef struct {
    const Process *process;
    double pileup; /* the mean number of collisions, seen or not, besides the signal's */
    Gun gun;
} Generator;

void generator_fill(const Generator *generator, Beamline beamline, Random random, SimEvent *event);
