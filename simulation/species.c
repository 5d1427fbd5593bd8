#include "simulation/species.h"

#include "base/text.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* The commonest first, since they are searched in order. */
const Species SPECIES[] = {
    {"gamma", NULL, PID_PHOTON, 0, 0, INFINITY},
    {"e-", "e+", PID_ELECTRON, -1, ELECTRON_MASS, INFINITY},
    {"pi+", "pi-", PID_PION, 1, 139.57039, 7804.5},
    {"pi0", NULL, PID_PI0, 0, 134.9768, 0},
    {"p", "p~", PID_PROTON, 1, PROTON_MASS, INFINITY},
    {"K+", "K-", PID_KAON, 1, 493.677, 3711},
    {"n", "n~", PID_NEUTRON, 0, 939.56542, INFINITY},
    {"mu-", "mu+", PID_MUON, -1, 105.65838, INFINITY},
    {"nu", "nu~", PID_NEUTRINO, 0, 0, INFINITY},
    {"KS", NULL, PID_KS, 0, 497.611, 26.844},
    {"KL", NULL, PID_KL, 0, 497.611, 15340},
    {"eta", NULL, PID_ETA, 0, 547.862, 0},
    {"Lambda", "Lambda~", PID_LAMBDA, 0, 1115.683, 78.45},
    {"Sigma+", "Sigma+~", PID_SIGMA_PLUS, 1, 1189.37, 24.04},
    {"Sigma-", "Sigma-~", PID_SIGMA_MINUS, -1, 1197.449, 44.34},
    {"Xi-", "Xi-~", PID_XI_MINUS, -1, 1321.71, 49.1},
    {"rho0", NULL, PID_RHO0, 0, 775.26, 0, 147.4},
    {"K*0", "K*0~", PID_KSTAR0, 0, 895.55, 0, 47.3},
    {"phi", NULL, PID_PHI, 0, 1019.461, 0, 4.249},
    {"D0", "D0~", PID_D0, 0, 1864.84, 0.1230},
    {"D+", "D-", PID_DPLUS, 1, 1869.66, 0.3098},
    {"Ds+", "Ds-", PID_DS, 1, 1968.35, 0.1503},
    {"Lambda_c", "Lambda_c~", PID_LAMBDA_C, 1, 2286.46, 0.0608},
    {"J/psi", NULL, PID_JPSI, 0, 3096.9, 0},
    {"B0", "B0~", PID_B0, 0, 5279.72, 0.4548},
    {"B+", "B-", PID_BPLUS, 1, 5279.41, 0.4911},
    {"Bs", "Bs~", PID_BS, 0, 5366.93, 0.4557},
    {"Lambda_b", "Lambda_b~", PID_LAMBDA_B, 0, 5619.6, 0.4410},
    {"Z", NULL, PID_Z, 0, 91188, 0, 2495.5},
};
const size_t N_SPECIES = COUNT_OF(SPECIES);

/* Charm and beauty hadrons have hundreds of decays. A few stand for them all here, with about the right
 * number of tracks and share of leptons. */
const Decay DECAYS[] = {
    {PID_PI0, 0.988f, {PID_PHOTON, PID_PHOTON}},
    {PID_PI0, 0.012f, {PID_PHOTON, PID_ELECTRON, -PID_ELECTRON}},
    {PID_PION, 1, {-PID_MUON, PID_NEUTRINO}},
    {PID_KAON, 0.636f, {-PID_MUON, PID_NEUTRINO}},
    {PID_KAON, 0.207f, {PID_PION, PID_PI0}},
    {PID_KAON, 0.056f, {PID_PION, PID_PION, -PID_PION}},
    {PID_KAON, 0.051f, {PID_PI0, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_KAON, 0.033f, {PID_PI0, -PID_MUON, PID_NEUTRINO}},
    {PID_KAON, 0.017f, {PID_PION, PID_PI0, PID_PI0}},
    {PID_KS, 0.693f, {PID_PION, -PID_PION}},
    {PID_KS, 0.307f, {PID_PI0, PID_PI0}},
    {PID_KL, 0.407f, {PID_PION, PID_ELECTRON, -PID_NEUTRINO}},
    {PID_KL, 0.271f, {PID_PION, PID_MUON, -PID_NEUTRINO}},
    {PID_KL, 0.196f, {PID_PI0, PID_PI0, PID_PI0}},
    {PID_KL, 0.126f, {PID_PION, -PID_PION, PID_PI0}},
    {PID_ETA, 0.40f, {PID_PHOTON, PID_PHOTON}},
    {PID_ETA, 0.33f, {PID_PI0, PID_PI0, PID_PI0}},
    {PID_ETA, 0.23f, {PID_PION, -PID_PION, PID_PI0}},
    {PID_ETA, 0.04f, {PID_PION, -PID_PION, PID_PHOTON}},
    {PID_LAMBDA, 0.641f, {PID_PROTON, -PID_PION}},
    {PID_LAMBDA, 0.359f, {PID_NEUTRON, PID_PI0}},
    {PID_SIGMA_PLUS, 0.516f, {PID_PROTON, PID_PI0}},
    {PID_SIGMA_PLUS, 0.484f, {PID_NEUTRON, PID_PION}},
    {PID_SIGMA_MINUS, 1, {PID_NEUTRON, -PID_PION}},
    {PID_XI_MINUS, 1, {PID_LAMBDA, -PID_PION}},
    {PID_RHO0, 1, {PID_PION, -PID_PION}},
    {PID_KSTAR0, 0.666f, {PID_KAON, -PID_PION}},
    {PID_KSTAR0, 0.167f, {PID_KS, PID_PI0}},
    {PID_KSTAR0, 0.167f, {PID_KL, PID_PI0}},
    {PID_PHI, 0.50f, {PID_KAON, -PID_KAON}},
    {PID_PHI, 0.34f, {PID_KS, PID_KL}},
    {PID_PHI, 0.16f, {PID_PION, -PID_PION, PID_PI0}},
    {PID_D0, 0.040f, {-PID_KAON, PID_PION}},
    {PID_D0, 0.004f, {-PID_KAON, PID_KAON}},
    {PID_D0, 0.002f, {-PID_PION, PID_PION}},
    {PID_D0, 0.160f, {-PID_KAON, PID_PION, PID_PI0}},
    {PID_D0, 0.124f, {-PID_KAON, PID_PION, PID_PI0, PID_PI0}},
    {PID_D0, 0.140f, {-PID_KAON, PID_PION, PID_PION, -PID_PION}},
    {PID_D0, 0.120f, {PID_KS, PID_PION, -PID_PION, PID_PI0}},
    {PID_D0, 0.130f, {PID_KL, PID_PION, -PID_PION}},
    {PID_D0, 0.075f, {PID_KS, PID_PI0, PID_PI0}},
    {PID_D0, 0.075f, {PID_KL, PID_PI0, PID_PI0}},
    {PID_D0, 0.065f, {-PID_KAON, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_D0, 0.065f, {-PID_KAON, -PID_MUON, PID_NEUTRINO}},
    {PID_DPLUS, 0.094f, {-PID_KAON, PID_PION, PID_PION}},
    {PID_DPLUS, 0.106f, {-PID_KAON, PID_PION, PID_PION, PID_PI0}},
    {PID_DPLUS, 0.170f, {PID_KS, PID_PION, PID_PI0}},
    {PID_DPLUS, 0.160f, {PID_KL, PID_PION, PID_PI0}},
    {PID_DPLUS, 0.140f, {PID_KS, PID_PION, PID_PION, -PID_PION}},
    {PID_DPLUS, 0.080f, {-PID_KSTAR0, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_DPLUS, 0.080f, {PID_KL, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_DPLUS, 0.085f, {-PID_KSTAR0, -PID_MUON, PID_NEUTRINO}},
    {PID_DPLUS, 0.085f, {PID_KL, -PID_MUON, PID_NEUTRINO}},
    {PID_DS, 0.054f, {PID_KAON, -PID_KAON, PID_PION}},
    {PID_DS, 0.146f, {PID_PHI, PID_PION, PID_PI0}},
    {PID_DS, 0.270f, {PID_ETA, PID_PION, PID_PI0}},
    {PID_DS, 0.200f, {PID_ETA, PID_PION, PID_PION, -PID_PION}},
    {PID_DS, 0.200f, {PID_KAON, PID_KS, PID_PI0}},
    {PID_DS, 0.065f, {PID_PHI, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_DS, 0.065f, {PID_PHI, -PID_MUON, PID_NEUTRINO}},
    {PID_LAMBDA_C, 0.063f, {PID_PROTON, -PID_KAON, PID_PION}},
    {PID_LAMBDA_C, 0.257f, {PID_PROTON, PID_KS, PID_PI0}},
    {PID_LAMBDA_C, 0.300f, {PID_LAMBDA, PID_PION, PID_PI0}},
    {PID_LAMBDA_C, 0.300f, {PID_NEUTRON, -PID_KAON, PID_PION, PID_PION}},
    {PID_LAMBDA_C, 0.040f, {PID_LAMBDA, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_LAMBDA_C, 0.040f, {PID_LAMBDA, -PID_MUON, PID_NEUTRINO}},
    {PID_JPSI, 0.06f, {PID_MUON, -PID_MUON}},
    {PID_JPSI, 0.06f, {PID_ELECTRON, -PID_ELECTRON}},
    {PID_JPSI, 0.60f, {PID_PION, -PID_PION, PID_PION, -PID_PION, PID_PI0, PID_PI0}},
    {PID_JPSI, 0.28f, {PID_KAON, -PID_KAON, PID_PION, -PID_PION, PID_PI0}},
    {PID_B0, 0.105f, {-PID_D0, -PID_PION, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_B0, 0.105f, {-PID_DPLUS, -PID_MUON, PID_NEUTRINO}},
    {PID_B0, 0.260f, {-PID_DPLUS, PID_PION, PID_RHO0, PID_PI0}},
    {PID_B0, 0.350f, {-PID_D0, PID_PION, -PID_PION, PID_RHO0, PID_PI0}},
    {PID_B0, 0.168f, {-PID_DPLUS, PID_DS, PID_PI0}},
    {PID_B0, 0.012f, {PID_JPSI, PID_KSTAR0}},
    {PID_BPLUS, 0.110f, {-PID_D0, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_BPLUS, 0.110f, {-PID_D0, -PID_MUON, PID_NEUTRINO}},
    {PID_BPLUS, 0.500f, {-PID_D0, PID_PION, PID_RHO0, PID_PI0, PID_PI0}},
    {PID_BPLUS, 0.100f, {-PID_DPLUS, PID_PION, PID_PION, PID_PI0}},
    {PID_BPLUS, 0.168f, {-PID_D0, PID_DS, PID_PI0}},
    {PID_BPLUS, 0.012f, {PID_JPSI, PID_KAON}},
    {PID_BS, 0.100f, {-PID_DS, -PID_ELECTRON, PID_NEUTRINO}},
    {PID_BS, 0.100f, {-PID_DS, -PID_MUON, PID_NEUTRINO}},
    {PID_BS, 0.620f, {-PID_DS, PID_PION, PID_RHO0, PID_PI0}},
    {PID_BS, 0.168f, {-PID_DS, PID_DS, PID_PI0}},
    {PID_BS, 0.012f, {PID_JPSI, PID_PHI}},
    {PID_LAMBDA_B, 0.10f, {PID_LAMBDA_C, PID_ELECTRON, -PID_NEUTRINO}},
    {PID_LAMBDA_B, 0.10f, {PID_LAMBDA_C, PID_MUON, -PID_NEUTRINO}},
    {PID_LAMBDA_B, 0.65f, {PID_LAMBDA_C, -PID_PION, PID_RHO0, PID_PI0}},
    {PID_LAMBDA_B, 0.15f, {PID_LAMBDA_C, -PID_DS, PID_PI0}},
    {PID_Z, 0.5f, {PID_MUON, -PID_MUON}},
    {PID_Z, 0.5f, {PID_ELECTRON, -PID_ELECTRON}},
};
const size_t N_DECAYS = COUNT_OF(DECAYS);

const Species *species_of(int32_t pid)
{
    const Species *species = SPECIES;
    for (; species->pid != abs(pid); species++)
        assert(species + 1 < SPECIES + N_SPECIES);
    return species;
}

int32_t species_conjugate(int32_t pid, int32_t sign)
{
    return sign < 0 && species_of(pid)->antiname ? -pid : pid;
}

int species_charge(int32_t pid)
{
    return pid < 0 ? -species_of(pid)->charge : species_of(pid)->charge;
}

Status species_named(const char *name, int32_t *pid, Error *err)
{
    Spelling spelling = {.typed = name};
    for (const Species *species = SPECIES; species < SPECIES + N_SPECIES; species++) {
        const char *antiname = species->antiname ? species->antiname : species->name;
        if (text_equals(name, species->name) || text_equals(name, antiname)) {
            *pid = text_equals(name, species->name) ? species->pid : -species->pid;
            return STATUS_OK;
        }
        spelling_offer(&spelling, species->name);
        spelling_offer(&spelling, antiname);
    }
    return FAIL_SPELLING(err, &spelling, "particle");
}

const Decay *species_choose_decay(int32_t pid, double uniform)
{
    const Decay *decay = DECAYS;
    for (; decay->parent != abs(pid); decay++)
        assert(decay + 1 < DECAYS + N_DECAYS);
    for (; uniform > decay->share && decay + 1 < DECAYS + N_DECAYS && decay[1].parent == abs(pid); decay++)
        uniform -= decay->share;
    return decay;
}

int32_t species_choose(const Abundance *list, size_t count, double uniform)
{
    size_t i = 0;
    for (; uniform > list[i].share && i + 1 < count; i++)
        uniform -= list[i].share;
    return list[i].pid;
}

bool pid_has_quark(int32_t pid, int quark)
{
    const int32_t code = abs(pid);
    return pid_is_hadron(pid) &&
           (code / 10 % 10 == quark || code / 100 % 10 == quark || code / 1000 % 10 == quark);
}

bool pid_is_long_lived_strange(int32_t pid)
{
    static const int32_t CODES[] = {130, 310, 3112, 3122, 3212, 3222, 3312, 3322, 3334};
    for (size_t i = 0; i < COUNT_OF(CODES); i++)
        if (abs(pid) == CODES[i])
            return true;
    return false;
}
