/* What can be simulated, as a table: minimum bias, signals laid over it, and the particle gun. */
#pragma once

#include "simulation/species.h"

enum { MAX_CHAIN = 2 };

typedef struct {
    const char *name, *description;
    /* The first decay's parent is the signal; the others are forced on its descendants. None: no signal. */
    Decay chain[MAX_CHAIN];
    bool is_gun;
} Process;

extern const Process PROCESSES[];
extern const size_t N_PROCESSES;

Status process_named(const char *name, const Process **process, Error *err);
