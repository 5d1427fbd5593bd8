/* A plan made ready on one device: its kernels loaded and its constants in place. Streams share it. */
#pragma once

#include "framework/plan.h"

typedef struct {
    const Plan *plan;
    Device *device;
    Parameters *parameters[MAX_NODES]; /* by node: the properties and the constants */
    uint64_t files_hash;               /* of the parameter files that were read; 0 if none was */
    uint32_t key;                      /* see plan_key */
    bool used_params;                  /* whether any came from --params */
    Pool pool;
    Bytes device_constants; /* of void * */
} Program;

/* Free the program even if this fails. */
Status program_load(Program *program, const Plan *plan, Device *device, struct Geometry *geometry,
                    Error *err);
void program_free(Program *program);
