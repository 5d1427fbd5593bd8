#include "simulation/patches.h"

/* The ends of stereo strips are not level, and a track may not be quite where it is measured. */
static const float SLACK_X = 0.3f, SLACK_Y = 7;

static uint32_t bin_at(const Patches *patches, float place, uint32_t n_bins)
{
    return float_to_bin((place / patches->reach + 1) * 0.5f * (float)n_bins, n_bins);
}

void patches_add(Patches *patches, uint32_t layer, uint32_t index, const float x[2], const float y[2],
                 float depth)
{
    const Patch patch = {(x[0] + x[1]) / 2,
                         (y[0] + y[1]) / 2,
                         fabsf(x[0] - x[1]) / 2 + SLACK_X,
                         fabsf(y[0] - y[1]) / 2 + SLACK_Y,
                         depth,
                         index};
    const uint32_t last_column = bin_at(patches, patch.x + patch.half_x + depth, PATCH_COLUMNS);
    const uint32_t last_row = bin_at(patches, patch.y + patch.half_y + depth, patches->n_rows);
    for (uint32_t row = bin_at(patches, patch.y - patch.half_y - depth, patches->n_rows); row <= last_row;
         row++)
        for (uint32_t column = bin_at(patches, patch.x - patch.half_x - depth, PATCH_COLUMNS);
             column <= last_column; column++) {
            Bytes *bin = &patches->bins[layer][row * PATCH_COLUMNS + column];
            bytes_append(bin, &patch, sizeof patch);
            patches->failed |= bin->failed;
        }
}

static void find_near(const Patches *patches, const Crossing *crossing, uint32_t number, Bytes *found)
{
    const float dxdy = patches->layer_dxdy[crossing->layer];
    const float y = (float)crossing->position.y, x = (float)crossing->position.x - dxdy * y;
    const float per_z = 1 / fabsf((float)crossing->direction.z);
    const float slope_x = fabsf((float)(crossing->direction.x - dxdy * crossing->direction.y)) * per_z;
    const float slope_y = fabsf((float)crossing->direction.y) * per_z;
    const uint32_t row = bin_at(patches, y, patches->n_rows);
    const Bytes *bin =
        &patches->bins[crossing->layer][row * PATCH_COLUMNS + bin_at(patches, x, PATCH_COLUMNS)];
    Meeting *next = items_extend(found, (1 + N_ITEMS(Patch, *bin)) * sizeof *next);
    if (!next)
        return;
    for (uint32_t i = 0; i < N_ITEMS(Patch, *bin); i++) {
        const Patch *patch = ITEMS(Patch, *bin) + i;
        *next = (Meeting){number, patch->index};
        next += (fabsf(x - patch->x) < patch->half_x + slope_x * patch->depth) &
                (fabsf(y - patch->y) < patch->half_y + slope_y * patch->depth);
    }
    found->size = (size_t)((uint8_t *)next - found->data);
}

void patches_find(const Patches *patches, const Bytes *crossings, Bytes *found)
{
    found->size = 0;
    for (uint32_t i = 0; i < N_ITEMS(Crossing, *crossings); i++)
        find_near(patches, ITEMS(Crossing, *crossings) + i, i, found);
}

void patches_free(Patches *patches)
{
    for (int layer = 0; layer < SCIFI_LAYERS; layer++)
        for (int bin = 0; bin < PATCH_COLUMNS * MAX_PATCH_ROWS; bin++)
            bytes_free(&patches->bins[layer][bin]);
}
