/* The kinds of particle and their decays, as tables. A particle is named by its PDG code, negated for the
 * antiparticle. Masses in MeV, lengths in mm. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PID_ELECTRON = 11,
    PID_NEUTRINO = 12, /* stands for every flavour */
    PID_MUON = 13,
    PID_PHOTON = 22,
    PID_Z = 23,
    PID_PI0 = 111,
    PID_RHO0 = 113,
    PID_KL = 130,
    PID_PION = 211,
    PID_ETA = 221,
    PID_KS = 310,
    PID_KSTAR0 = 313,
    PID_KAON = 321,
    PID_PHI = 333,
    PID_DPLUS = 411,
    PID_D0 = 421,
    PID_DS = 431,
    PID_JPSI = 443,
    PID_B0 = 511,
    PID_BPLUS = 521,
    PID_BS = 531,
    PID_NEUTRON = 2112,
    PID_PROTON = 2212,
    PID_SIGMA_MINUS = 3112,
    PID_LAMBDA = 3122,
    PID_SIGMA_PLUS = 3222,
    PID_XI_MINUS = 3312,
    PID_LAMBDA_C = 4122,
    PID_LAMBDA_B = 5122,
};

#define ELECTRON_MASS 0.51099895
#define PROTON_MASS 938.27209

enum { MAX_DAUGHTERS = 6 };

typedef struct {
    int32_t parent;
    float share;
    int32_t daughters[MAX_DAUGHTERS]; /* the unused ones are 0 */
} Decay;

typedef struct {
    const char *name, *antiname; /* NULL for a particle that is its own antiparticle */
    int32_t pid, charge;
    double mass;
    double c_tau; /* 0 if it decays on the spot */
    double width;
} Species;

/* An entry of a list to draw from; the shares of a list add up to 1. */
typedef struct {
    int32_t pid;
    float share;
} Abundance;

extern const Species SPECIES[];
extern const size_t N_SPECIES;
/* Those of one parent are together. */
extern const Decay DECAYS[];
extern const size_t N_DECAYS;

/* For a code that the table has. */
const Species *species_of(int32_t pid);
/* `pid`, or its antiparticle if `sign` is negative. */
int32_t species_conjugate(int32_t pid, int32_t sign);
int species_charge(int32_t pid);
Status species_named(const char *name, int32_t *pid, Error *err);
/* The decay or the entry that a number between 0 and 1 falls on. */
const Decay *species_choose_decay(int32_t pid, double uniform);
int32_t species_choose(const Abundance *list, size_t count, double uniform);

static inline bool pid_is_hadron(int32_t pid)
{
    return pid > 100 || pid < -100;
}

/* Whether it is a hadron with a quark of that number: 4 for charm, 5 for beauty. */
bool pid_has_quark(int32_t pid, int quark);
/* A K0 or a hyperon. */
bool pid_is_long_lived_strange(int32_t pid);
