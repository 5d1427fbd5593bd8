/* What the ECAL says of tracks. Energies in MeV. */
#pragma once

#include "framework/algorithm.h"

/* The energy where a track's VELO line meets the ECAL: photons that it radiated before the magnet. */
typedef struct {
    float energy, et;
} Bremsstrahlung;

#define VELO_BREMSSTRAHLUNG(X, KIND)                                                             \
    X(KIND, Bremsstrahlung, velo_bremsstrahlung, "one for each VELO track; 0 if it is backward") \
    X(KIND, uint32_t, n_velo_bremsstrahlung, "for each event")

typedef struct {
    uint32_t is_electron;
    float e_over_p;                /* the energy along the track, over its momentum */
    Bremsstrahlung bremsstrahlung; /* to add to p and to pT */
} ElectronId;

#define ELECTRON_IDS(X, KIND)                                    \
    X(KIND, ElectronId, electron_ids, "one for each long track") \
    X(KIND, uint32_t, n_electron_ids, "for each event")
