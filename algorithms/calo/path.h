/* The ECAL cells that straight lines pass through, and the energy in them, for a chunk of lines at once.
 * Lengths in mm, energies in MeV. */
#pragma once

#include "algorithms/calo/digits.h"
#include "algorithms/calo/electrons.h"
#include "algorithms/velo/tracks.h"

/* A line is sampled at the front, at the shower maximum, and then in even steps to the back. */
enum { PHOTON_DEPTHS = 4, TRACK_DEPTHS = 6 };

typedef struct {
    float x[CHUNK], y[CHUNK], z[CHUNK], tx[CHUNK], ty[CHUNK];
} CaloLines;

/* Fills `n_depths` rows of `cells`, with CALO_NONE outside the wall. */
INLINE void calo_path_cells(const CaloGeometry *geometry, const CaloLines *lines, uint32_t n_depths,
                            uint32_t cells[][CHUNK])
{
    const CaloPlane wall = geometry->wall_y;
    const float per_mm = 1.0f / geometry->module_size;
    float plane_z[CALO_PLANES][CHUNK];
    for (uint32_t plane = 0; plane < CALO_PLANES; plane++)
        FOR_EACH_IN_CHUNK (k)
            plane_z[plane][k] = calo_plane_z(geometry->planes[plane], lines->x[k], lines->y[k], lines->z[k],
                                             lines->tx[k], lines->ty[k]);
    for (uint32_t depth = 0; depth < n_depths; depth++) {
        const float share = depth > 1 ? (float)(depth - 1) / (float)(n_depths - 2) : 0.0f;
        const float *start = plane_z[depth == 1 ? CALO_SHOWER_MAXIMUM : CALO_FRONT];
        uint32_t x[CHUNK], y[CHUNK];
        FOR_EACH_IN_CHUNK (k) {
            const float z = fmaf(share, plane_z[CALO_BACK][k] - start[k], start[k]), dz = z - lines->z[k];
            x[k] = calo_step(fmaf(dz, lines->tx[k], lines->x[k]) * per_mm);
            y[k] = calo_step(calo_wall_y(wall, fmaf(dz, lines->ty[k], lines->y[k]), z) * per_mm);
        }
        FOR_EACH_IN_CHUNK (k)
            cells[depth][k] = calo_step_cell(x[k], y[k]);
    }
}

/* The sum over rows `begin` .. `end` - 1 of the cells that no earlier row has. Cells that are missing or
 * below their pedestal add nothing. */
INLINE void calo_path_energy(const CaloGeometry *geometry, const int16_t *adc, uint32_t cells[][CHUNK],
                             uint32_t begin, uint32_t end, float *energy)
{
    FOR_EACH_IN_CHUNK (k)
        energy[k] = 0.0f;
    for (uint32_t row = begin; row < end; row++) {
        uint32_t is_new[CHUNK];
        float here[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            is_new[k] = cells[row][k] != CALO_NONE;
        for (uint32_t earlier = 0; earlier < row; earlier++)
            FOR_EACH_IN_CHUNK (k)
                is_new[k] &= cells[earlier][k] != cells[row][k];
        for (uint32_t k = 0; k < CHUNK; k++) {
            const uint32_t cell = min_u32(cells[row][k], CALO_CELLS - 1);
            here[k] = calo_energy(geometry, cell, adc[cell]);
        }
        FOR_EACH_IN_CHUNK (k)
            energy[k] += is_new[k] ? max_f32(here[k], 0.0f) : 0.0f;
    }
}

INLINE void calo_set_line(CaloLines *lines, uint32_t k, float x, float y, float z, float tx, float ty)
{
    lines->x[k] = x;
    lines->y[k] = y;
    lines->z[k] = z;
    lines->tx[k] = tx;
    lines->ty[k] = ty;
}

INLINE void calo_set_velo_line(CaloLines *lines, uint32_t k, const VeloTrack *track)
{
    calo_set_line(lines, k, track->x, track->y, track->z, track->tx, track->ty);
}

INLINE Bremsstrahlung bremsstrahlung_along(const CaloLines *lines, uint32_t k, float energy)
{
    const float slope2 = norm2(lines->tx[k], lines->ty[k]);
    const Bremsstrahlung found = {energy, energy * sqrtf(slope2 / (1.0f + slope2))};
    return found;
}
