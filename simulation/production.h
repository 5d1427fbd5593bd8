/* Simulates many events on several threads, and writes them in order. */
#pragma once

#include "base/file.h"
#include "simulation/simulator.h"

enum { MAX_PRODUCTION_THREADS = 256 };

typedef struct {
    const Simulator *simulator;
    uint64_t first_event, n_events;
    uint32_t n_threads;
    OutputFile *output;
    /* Called after each write, by one thread at a time. Anything but STATUS_OK ends the production. */
    Status (*progress)(uint64_t n_written, void *context, Error *err);
    void *context;
} Production;

/* Even after a failure, the file holds whole records only. */
Status production_run(const Production *production, Error *err);
