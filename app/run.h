/* One run of the trigger, from its settings to its account of the events. */
#pragma once

#include "app/command.h"
#include "app/workers.h"
#include "formats/geometry.h"

enum { VERBOSITY_WARNINGS = 2, VERBOSITY_INFO = 3 };

/* A number that is 0 takes the value that is fastest on the device. */
typedef struct {
    const char *sequence, *mdf, *geometry, *backend, *device, *output_file, *summary, *params;
    TextList overrides;
    uint64_t max_events, slice_events, threads, n_slices, repetitions, write_size;
    double device_megabytes, host_megabytes;
    uint64_t verbosity, inject_failure;
    bool validate, digest, profile, print_memory, print_status;
    MallocEngine engine;
    int junk;
} RunSettings;

RunSettings run_default_settings(void);

typedef struct {
    RunSettings settings; /* with the device's values filled in */
    Sequence sequence;
    Plan plan;
    Input input;
    Geometry geometry;
    GeometryCheck geometry_check;
    Device *device;
    Program program;
    Stream **streams;
    OutputFile output;
    Ledger ledger;
    bool replay;
    double seconds;
    atomic_int interrupted; /* set it to a signal's number to stop early */
} Run;

/* In this order. Close the run whatever fails. */
Status run_plan(Run *run, const RunSettings *settings, Error *err);
/* Everything that can be refused is refused here, before anything is written. */
Status run_open(Run *run, Error *err);
/* After a failure the ledger still holds what was done. */
Status run_events(Run *run, Error *err);
void run_close(Run *run);
