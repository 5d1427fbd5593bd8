/* The threads of a run. Each worker takes a batch all the way: it claims records, loads them, borrows a
 * stream, makes the output records, and enters the ledger when its turn comes. With more workers than
 * streams, reading and writing overlap the device's work.
 *
 * In replay, Allen's benchmark mode, one batch is loaded before the clock starts, and every stream runs it
 * again and again. */
#pragma once

#include "app/ledger.h"

#include <stdatomic.h>

typedef struct {
    const Program *program;
    Stream **streams;
    uint32_t n_streams, n_workers;
    Input *input;
    const GeometryCheck *geometry_check;
    Ledger *ledger;
    uint64_t max_events; /* of each repetition; 0 for all */
    uint32_t slice_events;
    uint64_t repetitions;
    bool replay, print_status;
    bool announce; /* print the lines that mark the run's phases */
    const atomic_int *interrupted;
} Work;

/* `seconds` is set even if it fails. */
Status workers_run(const Work *work, double *seconds, Error *err);
