/* Finds the sectors or mats of a layer that a track may cross: a table of them, in bins. */
#pragma once

#include "formats/scifi.h"
#include "simulation/event.h"

enum { PATCH_COLUMNS = 64, MAX_PATCH_ROWS = 16 };

/* x is that of a strip at y = 0. */
typedef struct {
    float x, y, half_x, half_y; /* its centre and its extent */
    float depth;                /* how far it reaches from its layer's plane */
    uint32_t index;
} Patch;

typedef struct {
    uint32_t crossing, patch;
} Meeting;

/* Start zeroed but for the first three. */
typedef struct {
    float reach;     /* the largest x or y */
    uint32_t n_rows; /* of bins */
    const float *layer_dxdy;
    Bytes bins[SCIFI_LAYERS][PATCH_COLUMNS * MAX_PATCH_ROWS]; /* of Patch */
    bool failed;                                              /* memory ran out */
} Patches;

/* Each pair of ends may come in either order. */
void patches_add(Patches *patches, uint32_t layer, uint32_t index, const float x[2], const float y[2],
                 float depth);
/* Fills `found` with a Meeting for each crossing and each patch that it may be in. */
void patches_find(const Patches *patches, const Bytes *crossings, Bytes *found);
void patches_free(Patches *patches);
