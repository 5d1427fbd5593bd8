/* Writes the VELO's banks, every sensor's, empty or not. Each call appends to an event's body, and sets
 * `body->failed` if memory runs out. */
#pragma once

#include "formats/banks.h"
#include "formats/velo.h"

typedef struct {
    uint8_t sensor, row;
    uint16_t column; /* these two count superpixels */
    uint8_t pattern;
    bool isolated; /* none of the 8 around it has a pixel */
} Superpixel;

typedef struct {
    uint32_t column_sum, row_sum, n_pixels;
    uint8_t sensor;
    bool isolated; /* found in an isolated superpixel */
} RetinaCluster;

/* Of the hit that a reader makes of the cluster. */
uint32_t velo_retina_id(const RetinaCluster *cluster, uint32_t version);

/* Both take their items in ascending order of sensor, and a version from 2 to 4. A bank holds 16380 items;
 * any more are left out. No two clusters may have one ID. */
void velo_encode_superpixels(Bytes *body, uint32_t version, const Superpixel *superpixels, size_t count);
void velo_encode_retina(Bytes *body, uint32_t version, const RetinaCluster *clusters, size_t count);
