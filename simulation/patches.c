#include "simulation/patches.h"

/* Sensors stand a little before or behind their layer's plane, so a sloping track meets them elsewhere. */
static const float MARGIN = 12;

static uint32_t bin_at(const Patches *patches, double x)
{
    const double bin = (x / patches->reach + 1) * PATCH_BINS / 2;
    return bin > 0 ? bin < PATCH_BINS ? (uint32_t)bin : PATCH_BINS - 1 : 0;
}

void patches_add(Patches *patches, uint32_t layer, uint32_t index, const float x[2], const float y[2])
{
    const Patch patch = {fminf(y[0], y[1]) - MARGIN, fmaxf(y[0], y[1]) + MARGIN, index};
    const uint32_t last = bin_at(patches, fmaxf(x[0], x[1]) + MARGIN);
    for (uint32_t bin = bin_at(patches, fminf(x[0], x[1]) - MARGIN); bin <= last; bin++) {
        bytes_append(&patches->bins[layer][bin], &patch, sizeof patch);
        patches->failed |= patches->bins[layer][bin].failed;
    }
}

const Bytes *patches_near(const Patches *patches, uint32_t layer, double x)
{
    return &patches->bins[layer][bin_at(patches, x)];
}

void patches_free(Patches *patches)
{
    for (int layer = 0; layer < SCIFI_LAYERS; layer++)
        for (int bin = 0; bin < PATCH_BINS; bin++)
            bytes_free(&patches->bins[layer][bin]);
}
