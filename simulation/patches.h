/* Finds the sectors or mats of a layer that are near a point: a table of them, in bins across the strips. */
#pragma once

#include "formats/scifi.h"
#include "simulation/event.h"

enum { PATCH_BINS = 256 };

typedef struct {
    float y_low, y_high;
    uint32_t index;
} Patch;

/* Start zeroed but for `reach`, the largest distance from the beam. */
typedef struct {
    float reach;
    Bytes bins[SCIFI_LAYERS][PATCH_BINS]; /* of Patch */
    bool failed;                          /* memory ran out */
} Patches;

/* x is that of a strip at y = 0. The ends may come in either order, and are moved out by a margin. */
void patches_add(Patches *patches, uint32_t layer, uint32_t index, const float x[2], const float y[2]);
/* Of Patch; their y is for the caller to check. */
const Bytes *patches_near(const Patches *patches, uint32_t layer, double x);
void patches_free(Patches *patches);
