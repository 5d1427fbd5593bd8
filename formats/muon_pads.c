/* Finds the pad that a line meets. Real chambers stand before and behind their station's plane and a little
 * off its ideal grid, so the ideal grid gives only a first guess. */
#include "formats/muon.h"

enum { MAX_GUESSES = 4 };

/* The pad of the ideal grid at (x, y), or 0, and its centre there. */
static uint32_t ideal_pad(const MuonGeometry *geometry, uint32_t station, float x, float y, float centre[2])
{
    const uint32_t quarter = x >= 0 ? y < 0 : 2 + (y >= 0);
    float width = geometry->station_width[station], height = geometry->station_height[station];
    if (fabsf(x) < width && fabsf(y) < height)
        return 0;
    for (uint32_t region = 0; region < MUON_REGIONS; region++) {
        if (fabsf(x) < 2 * width && fabsf(y) < 2 * height) {
            const MuonGrid grid = geometry->regions[station * MUON_REGIONS + region].grids[MUON_PADS];
            const uint32_t nx = float_to_bin(fabsf(x) / width * (float)grid.gx, 2 * grid.gx);
            const uint32_t ny = float_to_bin(fabsf(y) / height * (float)grid.gy, 2 * grid.gy);
            centre[0] = muon_quarter_sign_x(quarter) * ((float)nx + 0.5f) * width / (float)grid.gx;
            centre[1] = muon_quarter_sign_y(quarter) * ((float)ny + 0.5f) * height / (float)grid.gy;
            return muon_tile(muon_zone(station, region, quarter), grid, nx, ny);
        }
        width *= 2;
        height *= 2;
    }
    return 0;
}

uint32_t muon_pad_crossed(const MuonGeometry *geometry, uint32_t station, float x, float y, float tx,
                          float ty)
{
    uint32_t nearest = 0;
    float nearest_miss = HUGE_F, guess_x = x, guess_y = y, centre[2];
    for (int guess = 0; guess < MAX_GUESSES && nearest_miss > 1; guess++) {
        const uint32_t pad = ideal_pad(geometry, station, guess_x, guess_y, centre);
        if (pad == 0)
            return 0;
        const MuonPosition *at = &geometry->positions[muon_tile_index(geometry, MUON_PADS, pad)];
        const float dz = at->z - geometry->station_z[station];
        const float miss_x = x + tx * dz - at->x, miss_y = y + ty * dz - at->y;
        const float miss = max_f32(fabsf(miss_x) / at->dx, fabsf(miss_y) / at->dy);
        if (miss < nearest_miss) {
            nearest_miss = miss;
            nearest = pad;
        }
        guess_x = centre[0] + miss_x;
        guess_y = centre[1] + miss_y;
    }
    return nearest;
}
