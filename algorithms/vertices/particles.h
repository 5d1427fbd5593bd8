/* Long tracks with all that lines and vertices ask of them, in the order of long_tracks. Lengths in mm,
 * momenta in MeV. */
#pragma once

#include "algorithms/tracks/fitted_tracks.h"
#include "algorithms/vertices/pvs.h"

#define ELECTRON_MASS 0.510999f
#define MUON_MASS 105.65837f
#define PION_MASS 139.57018f
#define KAON_MASS 493.677f
#define PROTON_MASS 938.27203f
#define D0_MASS 1864.83f

/* Stands for the z of the PV in an event that has none, so that a lower cut on it asks for one too. */
#define NO_PV_Z (-1e6f)

typedef struct {
    FittedTrack state;
    float p, pt, eta, brem_pt; /* the last with the bremsstrahlung added */
    float chi2_ndof, ghost_probability, muon_score;
    float ip, ip_chi2; /* to the PV with the smallest IP chi2; -1 without one */
    uint32_t pv;       /* or NO_INDEX */
    uint32_t is_muon, is_electron;
} ChargedParticle;

#define PARTICLES(X, KIND)                                         \
    X(KIND, ChargedParticle, particles, "one for each long track") \
    X(KIND, uint32_t, n_particles, "for each event")

/* Of a direction with these components along and across the beam. */
INLINE float pseudorapidity(float along, float across)
{
    const float size = log_f32((sqrtf(norm2(along, across)) + fabsf(along)) / max_f32(across, 1e-12f));
    return along < 0.0f ? -size : size;
}

/* The covariance of (x - tx z, y - ty z): where a line of these slopes through the PV meets a plane. */
typedef struct {
    float xx, xy, yy;
} PlaneCovariance;

INLINE PlaneCovariance pv_covariance_along(const Pv *pv, float tx, float ty)
{
    const PlaneCovariance covariance = {fmaf(tx, fmaf(tx, pv->zz, -2.0f * pv->xz), pv->xx),
                                        fmaf(tx, fmaf(ty, pv->zz, -pv->yz), fmaf(-ty, pv->xz, pv->xy)),
                                        fmaf(ty, fmaf(ty, pv->zz, -2.0f * pv->yz), pv->yy)};
    return covariance;
}

/* a' V^-1 b, where V is `covariance` with `variance` added along its diagonal. */
INLINE float plane_product(PlaneCovariance covariance, float variance, float ax, float ay, float bx, float by)
{
    const float xx = covariance.xx + variance, yy = covariance.yy + variance, xy = covariance.xy;
    return fmaf(ax, fmaf(yy, bx, -xy * by), ay * fmaf(xx, by, -xy * bx)) /
           max_f32(fmaf(xx, yy, -xy * xy), 1e-30f);
}
