/* Finds clusters of pixels as the VELO's readout boards do. */
#pragma once

#include "formats/velo_encode.h"

enum { RETINA_MAX_PIXELS = 9 };

typedef struct {
    RetinaCluster cluster;
    struct {
        uint16_t column, row;
    } pixels[RETINA_MAX_PIXELS];
} RetinaFind;

/* One sensor's superpixel patterns, with an empty border. Start zeroed; each call leaves it so. */
typedef struct {
    uint8_t patterns[VELO_COLUMNS / 2 + 2][VELO_ROWS / 4 + 2];
} RetinaGrid;

/* Takes the superpixels of one sensor in their order of arrival, marks the isolated ones, and appends a
 * RetinaFind for each cluster. */
void retina_find(RetinaGrid *grid, Superpixel *superpixels, size_t count, Bytes *finds);
