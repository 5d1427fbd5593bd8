/* The VELO's pixels that an event fires. */
#pragma once

#include "formats/velo.h"
#include "simulation/links.h"

/* A pixel's channel puts it in the order of the superpixel banks. */
enum {
    PIXEL_SENSOR = BITS(25, 18),
    PIXEL_COLUMN = BITS(17, 9),
    PIXEL_ROW = BITS(8, 3),
    PIXEL_BIT = BITS(2, 0)
};

static inline uint32_t pixel_channel(uint32_t sensor, uint32_t column, uint32_t row)
{
    return bits_put(sensor, PIXEL_SENSOR) | bits_put(column / 2, PIXEL_COLUMN) |
           bits_put(row / 4, PIXEL_ROW) | bits_put(column % 2 * 4 + row % 4, PIXEL_BIT);
}

/* Appends a Link for each particle and each pixel that it fires. */
void pixels_fire(const VeloGeometry *velo, const SimEvent *event, Random *random, Bytes *pixels);
