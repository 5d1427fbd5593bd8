/* The vertex of two tracks, and its flight from a PV. Lengths in mm, momenta in MeV. */
#pragma once

#include "algorithms/vertices/approach.h"
#include "algorithms/vertices/particles.h"

typedef struct {
    float x, y, z, chi2, doca;
    /* The covariance: the vertex is known to `variance` across a line of these slopes, and to zz along z. */
    float tx, ty, variance, zz;
    float px, py, pz, p, pt;
    float chord2;   /* the squared distance between the tracks' unit vectors: 2 (1 - cos alpha) */
    float pv_z, ip; /* of the PV that the momentum points back to best; NO_PV_Z and -1 without one */
    float fd, dz, drho, fd_chi2, dira, p_across; /* of the flight from there; 0 without one */
} Vertex;

INLINE Approach particle_approach(const ChargedParticle *one, const ChargedParticle *other)
{
    const FittedTrack *a = &one->state, *b = &other->state;
    const StraightLine first = {a->x, a->y, a->z, a->tx, a->ty}, second = {b->x, b->y, b->z, b->tx, b->ty};
    return closest_approach(first, second);
}

/* One least-squares step from the closest approach. Each track's variance is the same in x and y, so the
 * vertex lies where the tracks are nearest in a plane of constant z, at their weighted mean. */
INLINE void vertex_fit(Vertex *vertex, const ChargedParticle *one, const ChargedParticle *other)
{
    const FittedTrack *a = &one->state, *b = &other->state;
    const Approach approach = particle_approach(one, other);
    const float z = approach.z;
    const float variance_a = max_f32(fitted_track_variance(a, z - a->z), 1e-12f);
    const float variance_b = max_f32(fitted_track_variance(b, z - b->z), 1e-12f);
    const float sum = variance_a + variance_b, share_b = variance_a / sum;
    const float x = fmaf(a->tx, z - a->z, a->x), gap_x = fmaf(b->tx, z - b->z, b->x) - x;
    const float y = fmaf(a->ty, z - a->z, a->y), gap_y = fmaf(b->ty, z - b->z, b->y) - y;
    const float turn_x = b->tx - a->tx, turn_y = b->ty - a->ty, inverse_turn2 = 1.0f / norm2(turn_x, turn_y);
    const float step = -fmaf(gap_x, turn_x, gap_y * turn_y) * inverse_turn2;
    vertex->tx = fmaf(share_b, turn_x, a->tx);
    vertex->ty = fmaf(share_b, turn_y, a->ty);
    vertex->x = fmaf(vertex->tx, step, fmaf(share_b, gap_x, x));
    vertex->y = fmaf(vertex->ty, step, fmaf(share_b, gap_y, y));
    vertex->z = z + step;
    vertex->chi2 = square(fmaf(gap_x, turn_y, -gap_y * turn_x)) * inverse_turn2 / sum;
    vertex->doca = approach.distance;
    vertex->variance = share_b * variance_b;
    vertex->zz = sum * inverse_turn2;
}

INLINE void vertex_add_momenta(Vertex *vertex, const ChargedParticle *one, const ChargedParticle *other)
{
    const FittedTrack *a = &one->state, *b = &other->state;
    const float along_a = 1.0f / sqrtf(1.0f + norm2(a->tx, a->ty)), pz_a = one->p * along_a;
    const float along_b = 1.0f / sqrtf(1.0f + norm2(b->tx, b->ty)), pz_b = other->p * along_b;
    vertex->px = fmaf(a->tx, pz_a, b->tx * pz_b);
    vertex->py = fmaf(a->ty, pz_a, b->ty * pz_b);
    vertex->pz = pz_a + pz_b;
    vertex->pt = sqrtf(norm2(vertex->px, vertex->py));
    vertex->p = sqrtf(norm2(vertex->pt, vertex->pz));
    vertex->chord2 = norm2(a->tx * along_a - b->tx * along_b, a->ty * along_a - b->ty * along_b) +
                     square(along_a - along_b);
}

/* In coordinates sheared along the vertex's slopes, where its covariance is diagonal: single precision would
 * lose the small transverse errors otherwise. */
INLINE float flight_chi2(const Vertex *vertex, const Pv *pv)
{
    const float dz = vertex->z - pv->z;
    const float u = fmaf(-vertex->tx, dz, vertex->x - pv->x), v = fmaf(-vertex->ty, dz, vertex->y - pv->y);
    const float uz = fmaf(-vertex->tx, pv->zz, pv->xz), vz = fmaf(-vertex->ty, pv->zz, pv->yz);
    const PlaneCovariance across = pv_covariance_along(pv, vertex->tx, vertex->ty);
    const float rest = dz - plane_product(across, vertex->variance, uz, vz, u, v);
    const float rest_variance = vertex->zz + pv->zz - plane_product(across, vertex->variance, uz, vz, uz, vz);
    return plane_product(across, vertex->variance, u, v, u, v) +
           square(rest) / max_f32(rest_variance, 1e-12f);
}

INLINE void vertex_add_flight(Vertex *vertex, const Pv *pvs, uint32_t n_pvs)
{
    const float tx = vertex->px / vertex->pz, ty = vertex->py / vertex->pz;
    float best_miss2 = HUGE_F;
    uint32_t best = NO_INDEX;
    NO_UNROLL
    for (uint32_t v = 0; v < n_pvs; v++) {
        const float dz = pvs[v].z - vertex->z;
        const float miss2 = norm2(fmaf(tx, dz, vertex->x - pvs[v].x), fmaf(ty, dz, vertex->y - pvs[v].y));
        best = miss2 < best_miss2 ? v : best;
        best_miss2 = min_f32(miss2, best_miss2);
    }
    vertex->pv_z = NO_PV_Z;
    vertex->ip = -1.0f;
    vertex->fd = vertex->dz = vertex->drho = vertex->fd_chi2 = vertex->dira = vertex->p_across = 0.0f;
    if (best == NO_INDEX)
        return;
    const Pv *pv = &pvs[best];
    const float dx = vertex->x - pv->x, dy = vertex->y - pv->y, dz = vertex->z - pv->z;
    vertex->pv_z = pv->z;
    vertex->ip = sqrtf(best_miss2 / (1.0f + norm2(tx, ty)));
    vertex->dz = dz;
    vertex->drho = sqrtf(norm2(dx, dy));
    vertex->fd = sqrtf(norm2(vertex->drho, dz));
    vertex->fd_chi2 = flight_chi2(vertex, pv);
    const float inverse_fd = 1.0f / max_f32(vertex->fd, 1e-12f);
    vertex->dira = fmaf(vertex->px, dx, fmaf(vertex->py, dy, vertex->pz * dz)) * inverse_fd / vertex->p;
    vertex->p_across =
        inverse_fd * sqrtf(norm2(vertex->py * dz - vertex->pz * dy, vertex->pz * dx - vertex->px * dz) +
                           square(vertex->px * dy - vertex->py * dx));
}

/* With no difference of large numbers, which would swamp the mass of a fast, light pair. */
INLINE float pair_mass(float p_a, float mass_a, float p_b, float mass_b, float chord2)
{
    const float a2 = square(mass_a), b2 = square(mass_b), momenta = p_a * p_b;
    const float excess = fmaf(a2, square(p_b), fmaf(b2, square(p_a), a2 * b2));
    const float energies = sqrtf(fmaf(momenta, momenta, excess));
    return sqrtf(fmaf(momenta, chord2, a2 + b2 + 2.0f * excess / (energies + momenta)));
}
