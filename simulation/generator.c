/* Collisions are drawn from distributions fitted to LHCb's full simulation: a multiplicity, then for each
 * particle a species, a pseudorapidity and a transverse momentum, all independent. */
#include "simulation/generator.h"

#include "simulation/decay.h"

#include <stdlib.h>

static const double BEAM_WIDTH = 0.027, BEAM_LENGTH = 62, BEAM_ENERGY = 7e6;

/* Elastic collisions leave nothing in the detector, and diffractive ones little. */
static const double ELASTIC_SHARE = 0.18, DIFFRACTIVE_SHARE = 0.13;
/* A collision's activity is about its number of tracks in the VELO: a least value plus a gamma variate. */
static const double DIFFRACTIVE_ACTIVITY = 0.5, LEAST_ACTIVITY = 5, ACTIVITY_SHAPE = 1.3,
                    ACTIVITY_SCALE = 27.5;
static const double HARD_ACTIVITY_SHAPE = 1.65; /* collisions that make a signal are busier */
static const double PARTICLES_PER_ACTIVITY = 3.02;

/* Nothing outside this range reaches a detector. The plateau falls to a half at the edge. */
static const Range ETA = {-5.5, 8.5};
static const double ETA_EDGE = 5.2, ETA_EDGE_WIDTH = 1.15;
/* Each proton also breaks into particles near the beam, about as many whatever the activity. */
static const double FRAGMENTS = 8.5, FRAGMENT_ETA = 6.5, FRAGMENT_ETA_WIDTH = 1.2;

static const Abundance LIGHT[] = {
    {PID_PION, 0.474f},    {PID_PI0, 0.262f},         {PID_KAON, 0.066f},       {PID_PROTON, 0.044f},
    {PID_NEUTRON, 0.044f}, {PID_KS, 0.031f},          {PID_KL, 0.031f},         {PID_ETA, 0.024f},
    {PID_LAMBDA, 0.015f},  {PID_SIGMA_MINUS, 0.002f}, {PID_SIGMA_PLUS, 0.002f}, {PID_XI_MINUS, 0.001f},
    {PID_PHI, 0.004f},
};
static const Abundance CHARM[] = {
    {PID_D0, 0.57f}, {PID_DPLUS, 0.24f}, {PID_DS, 0.09f}, {PID_LAMBDA_C, 0.10f}};
static const Abundance BEAUTY[] = {
    {PID_B0, 0.38f}, {PID_BPLUS, 0.38f}, {PID_BS, 0.09f}, {PID_LAMBDA_B, 0.15f}};
static const double CHARM_PAIRS_PER_ACTIVITY = 3.5e-3, BEAUTY_PAIRS_PER_ACTIVITY = 2e-4,
                    JPSI_PER_ACTIVITY = 2.5e-5;
/* Heavy particles are Gaussian in rapidity, and the two of a pair are close in it. */
static const double HEAVY_RAPIDITY_WIDTH = 3.2, PAIR_RAPIDITY_WIDTH = 1.3, Z_RAPIDITY_WIDTH = 2.2;

/* A signal's last descendants all point into this range of polar angles, from before the UT. */
static const Range ACCEPTANCE = {0.010, 0.400}, SIGNAL_ETA = {1, 7};
static const double LAST_SIGNAL_DECAY_Z = 2270;

/* A beta-prime distribution: a power law at both ends. */
static double draw_pt(const Species *species, Random *random)
{
    static const struct {
        double up_to_mass, mean_pt, tail;
    } SPECTRA[] = {
        {200, 457, 4.65},  {600, 676, 4.65}, {1000, 784, 4.65}, {1500, 900, 4.65},
        {2500, 2000, 5.5}, {4000, 2700, 6},  {6000, 5400, 6},   {INFINITY, 17000, 2.8},
    };
    const double rise = 2.7;
    size_t i = 0;
    while (species->mass > SPECTRA[i].up_to_mass)
        i++;
    const double numerator = random_gamma(random, rise) / rise;
    return SPECTRA[i].mean_pt * numerator * (SPECTRA[i].tail - 1) / random_gamma(random, SPECTRA[i].tail);
}

static double draw_eta(Random *random)
{
    for (;;) {
        const double eta = random_in(random, ETA.low, ETA.high);
        if (random_chance(random, 1 / (1 + exp((fabs(eta) - ETA_EDGE) / ETA_EDGE_WIDTH))))
            return eta;
    }
}

/* With a transverse momentum; either the particle or its antiparticle if `sign` is 0. */
static Particle draw_particle(int32_t pid, int32_t sign, Random *random)
{
    if (sign == 0)
        sign = random_chance(random, 0.5) ? 1 : -1;
    Particle particle = particle_make(species_conjugate(pid, sign), random);
    particle.momentum = random_azimuth(random, draw_pt(particle.species, random));
    return particle;
}

static void set_eta(Particle *particle, double eta)
{
    particle->momentum.z = vector_transverse(particle->momentum) * sinh(eta);
}

static void set_rapidity(Particle *particle, double rapidity)
{
    particle->momentum.z = energy_of(vector_transverse(particle->momentum), particle->mass) * sinh(rapidity);
}

static void add_if_possible(SimEvent *event, Particle particle)
{
    if (vector_length(particle.momentum) < BEAM_ENERGY / 2)
        event_add_primary(event, particle);
}

/* A charm or beauty hadron, whose quark has the given sign. */
static void add_heavy(SimEvent *event, bool beauty, int32_t sign, double rapidity, Random *random)
{
    const double uniform = random_uniform(random);
    const int32_t pid = beauty ? species_choose(BEAUTY, COUNT_OF(BEAUTY), uniform)
                               : species_choose(CHARM, COUNT_OF(CHARM), uniform);
    /* A B meson is named for its antiquark. */
    Particle particle = draw_particle(pid, pid == PID_LAMBDA_B ? -sign : sign, random);
    set_rapidity(&particle, rapidity + PAIR_RAPIDITY_WIDTH * random_gaussian(random));
    add_if_possible(event, particle);
}

static void add_heavy_pairs(SimEvent *event, bool beauty, double mean, Random *random)
{
    for (uint32_t n = random_poisson(random, mean); n > 0; n--) {
        const double rapidity = HEAVY_RAPIDITY_WIDTH * random_gaussian(random);
        add_heavy(event, beauty, 1, rapidity, random);
        add_heavy(event, beauty, -1, rapidity, random);
    }
}

static void add_light(SimEvent *event, double eta, Random *random)
{
    if (eta < ETA.low || eta > ETA.high)
        return;
    Particle particle =
        draw_particle(species_choose(LIGHT, COUNT_OF(LIGHT), random_uniform(random)), 0, random);
    set_eta(&particle, eta);
    add_if_possible(event, particle);
}

static void add_underlying_event(SimEvent *event, double activity, Random *random)
{
    for (uint32_t n = random_poisson(random, activity * PARTICLES_PER_ACTIVITY); n > 0; n--)
        add_light(event, draw_eta(random), random);
    for (int side = -1; side <= 1; side += 2)
        for (uint32_t n = random_poisson(random, FRAGMENTS); n > 0; n--)
            add_light(event, side * FRAGMENT_ETA + FRAGMENT_ETA_WIDTH * random_gaussian(random), random);
    add_heavy_pairs(event, false, activity * CHARM_PAIRS_PER_ACTIVITY, random);
    add_heavy_pairs(event, true, activity * BEAUTY_PAIRS_PER_ACTIVITY, random);
    for (uint32_t n = random_poisson(random, activity * JPSI_PER_ACTIVITY); n > 0; n--) {
        Particle particle = draw_particle(PID_JPSI, 1, random);
        set_rapidity(&particle, HEAVY_RAPIDITY_WIDTH * random_gaussian(random));
        add_if_possible(event, particle);
    }
}

static bool add_collision(SimEvent *event, Beamline beamline, Random *random)
{
    Vector position = {beamline.x, beamline.y, 0};
    position.x += BEAM_WIDTH * random_gaussian(random);
    position.y += BEAM_WIDTH * random_gaussian(random);
    position.z += BEAM_LENGTH * random_gaussian(random);
    bytes_append(&event->collisions, &position, sizeof position);
    return !event->collisions.failed;
}

static double draw_activity(double shape, Random *random)
{
    return LEAST_ACTIVITY + ACTIVITY_SCALE * random_gamma(random, shape);
}

/* Decays particle `first` and its descendants as the chain says; they are all neutral, so fly straight.
 * Tells whether the result is within the acceptance. */
static bool force_chain(SimEvent *event, uint32_t first, const Decay *chain, Random *random)
{
    for (uint32_t i = first; i < N_ITEMS(Particle, event->particles); i++) {
        Particle *particle = ITEMS(Particle, event->particles) + i;
        const Decay *decay = chain;
        while (decay < chain + MAX_CHAIN && decay->parent != abs(particle->pid))
            decay++;
        particle->signal = true;
        const double angle = atan2(vector_transverse(particle->momentum), particle->momentum.z);
        if (decay < chain + MAX_CHAIN)
            decay_particle(event, i, decay,
                           vector_add(particle->position, particle->c_t / particle->mass, particle->momentum),
                           particle->momentum, random);
        else if (angle < ACCEPTANCE.low || angle > ACCEPTANCE.high ||
                 particle->position.z > LAST_SIGNAL_DECAY_Z)
            return false;
    }
    return true;
}

static void add_signal(SimEvent *event, const Decay *chain, Random *random)
{
    const int32_t pid = chain->parent;
    const bool beauty = pid_has_quark(pid, 5), open_charm = pid_has_quark(pid, 4) && pid != PID_JPSI;
    const size_t start = event->particles.size;
    Particle signal;
    double rapidity;
    do {
        event->particles.size = start;
        signal = draw_particle(pid, 0, random);
        rapidity = fabs((pid == PID_Z ? Z_RAPIDITY_WIDTH : HEAVY_RAPIDITY_WIDTH) * random_gaussian(random));
        if (pid_is_long_lived_strange(pid))
            set_eta(&signal, random_in(random, SIGNAL_ETA.low, SIGNAL_ETA.high));
        else
            set_rapidity(&signal, rapidity);
    } while (vector_length(signal.momentum) > BEAM_ENERGY / 2 ||
             !force_chain(event, event_add_primary(event, signal), chain, random));
    if (beauty || open_charm)
        add_heavy(event, beauty, signal.pid > 0 ? -1 : 1, rapidity, random);
    add_underlying_event(event, draw_activity(HARD_ACTIVITY_SHAPE, random), random);
}

static void fire_gun(SimEvent *event, const Gun *gun, Random *random)
{
    for (uint32_t i = 0; i < gun->count; i++) {
        Particle particle = particle_make(gun->pid, random);
        const double p = gun->p.low * pow(gun->p.high / gun->p.low, random_uniform(random));
        const double eta = random_in(random, gun->eta.low, gun->eta.high);
        const double phi = random_in(random, gun->phi.low, gun->phi.high);
        particle.momentum = vector_scale(p / cosh(eta), (Vector){cos(phi), sin(phi), sinh(eta)});
        particle.signal = true;
        event_add_primary(event, particle);
    }
}

void generator_fill(const Generator *generator, Beamline beamline, Random random, SimEvent *event)
{
    const Process *process = generator->process;
    event_clear(event);
    if (process->is_gun && add_collision(event, beamline, &random))
        fire_gun(event, &generator->gun, &random);
    if (process->chain->parent && add_collision(event, beamline, &random))
        add_signal(event, process->chain, &random);
    for (uint32_t n = random_poisson(&random, generator->pileup);
         n > 0 && add_collision(event, beamline, &random); n--) {
        const double kind = random_uniform(&random);
        if (kind > ELASTIC_SHARE + DIFFRACTIVE_SHARE)
            add_underlying_event(event, draw_activity(ACTIVITY_SHAPE, &random), &random);
        else if (kind > ELASTIC_SHARE)
            add_underlying_event(event, DIFFRACTIVE_ACTIVITY, &random);
    }
}
