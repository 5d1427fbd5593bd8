/* Showers are not followed: each drops its energy in spots, drawn from a profile about the particle's line.
 */
#include "simulation/response.h"

#include <stdlib.h>

typedef struct {
    double depth, depth_spread; /* from the front face */
    double core, halo, halo_share;
    double pair_energy; /* n pairs of spots stand for n^2 times this */
} Profile;

static const Profile ELECTROMAGNETIC = {130, 50, 10, 60, 0.17, 60};
static const Profile HADRONIC = {270, 90, 22, 170, 0.36, 110};
static const Profile TRACK = {215, 120, 0, 0, 0, 100};

/* The resolution is STOCHASTIC / sqrt(E / GeV), and CONSTANT. */
static const double STOCHASTIC = 0.10, CONSTANT = 0.01;
/* A hadron may pass like a muon; if it showers, the ECAL holds a share of up to HADRON_SHARE. */
static const double TRACK_ENERGY = 330, SHOWER_CHANCE = 0.74, HADRON_SHARE = 1;
static const double MOST_SPOTTED = 50e3;
/* Nearer to the beam, a particle is well within the hole. */
static const double HOLE = 200;
static const double NOISE_COUNTS = 1.2;

/* As calo_wall_cell, but quicker: most spots are near the beam. */
static uint32_t cell_at(double x, double y)
{
    enum { FAR = 1024 }; /* from here, a conversion rounds down */
    if (!(fabs(x) + fabs(y) < FAR / (double)CALO_AREAS))
        return CALO_NONE;
    uint32_t cell = CALO_NONE;
    for (int area = CALO_AREAS - 1; area >= 0 && cell == CALO_NONE; area--)
        cell = calo_area_cell(CALO_AREA_TABLE[area], (int)(x * (area + 1) + FAR) - FAR,
                              (int)(y * (area + 1) + FAR) - FAR);
    return cell;
}

static void drop_spots(const CaloGeometry *ecal, const Crossing *crossing, const Profile *profile,
                       double energy, Random *random, float *energies)
{
    const CaloPlane front = ecal->planes[CALO_FRONT];
    const Vector normal = {front.a, front.b, front.c};
    const Vector entry = crossing_at_plane(crossing, vector_scale(-front.d, normal), normal);
    const double per_module = 1 / ecal->module_size;
    /* In pairs, on opposite sides of the line. */
    const int n_pairs = 1 + (int)sqrt(fmin(energy, MOST_SPOTTED) / profile->pair_energy);
    for (int i = 0; i < n_pairs; i++) {
        const double depth = profile->depth + profile->depth_spread * random_in(random, -1.7, 1.7);
        const double width = random_chance(random, profile->halo_share) ? profile->halo : profile->core;
        const Vector centre = vector_add(entry, depth, crossing->direction),
                     offset = random_gaussian_pair(random, width);
        const double wall_y = ecal->wall_y.b * centre.y + ecal->wall_y.c * centre.z + ecal->wall_y.d;
        for (int side = -1; side <= 1; side += 2) {
            const uint32_t cell =
                cell_at((centre.x + side * offset.x) * per_module, (wall_y + side * offset.y) * per_module);
            if (cell != CALO_NONE)
                energies[cell] += (float)(energy / (2 * n_pairs));
        }
    }
}

static void shower(const CaloGeometry *ecal, const Particle *particle, const Crossing *crossing,
                   Random *random, float *energies)
{
    const double kinetic = energy_of(crossing->p, particle->mass) - particle->mass;
    if (particle->pid == PID_PHOTON || abs(particle->pid) == PID_ELECTRON) {
        const double width = sqrt(STOCHASTIC * STOCHASTIC * 1000 / kinetic + CONSTANT * CONSTANT);
        drop_spots(ecal, crossing, &ELECTROMAGNETIC, kinetic * fmax(0, 1 + width * random_gaussian(random)),
                   random, energies);
    } else if (pid_is_hadron(particle->pid) && random_chance(random, SHOWER_CHANCE)) {
        drop_spots(ecal, crossing, &HADRONIC, kinetic * HADRON_SHARE * random_in(random, 0.2, 1), random,
                   energies);
    } else if (particle->charge) {
        drop_spots(ecal, crossing, &TRACK, fmin(kinetic, TRACK_ENERGY * random_landau(random, 0.08)), random,
                   energies);
    }
}

void ecal_respond(const CaloGeometry *ecal, uint32_t version, Response *response)
{
    const SimEvent *event = response->event;
    float energies[CALO_CELLS] = {0};
    for (uint32_t i = 0; i < N_ITEMS(Crossing, event->crossings[PART_ECAL]); i++) {
        const Crossing *crossing = ITEMS(Crossing, event->crossings[PART_ECAL]) + i;
        if (vector_transverse(crossing->position) > HOLE)
            shower(ecal, ITEMS(Particle, event->particles) + crossing->particle, crossing, &response->random,
                   energies);
    }
    int16_t adc[CALO_CELLS];
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++) {
        const double signal = ecal->gain[cell] > 0 ? energies[cell] / ecal->gain[cell] : 0;
        const double counts = signal + ecal->pedestal + NOISE_COUNTS * random_gaussian(&response->random);
        const double above_least = counts + 0.5 - CALO_MIN_ADC;
        adc[cell] = (int16_t)(counts > CALO_MAX_ADC ? CALO_MAX_ADC
                              : above_least > 0     ? (int)above_least + CALO_MIN_ADC
                                                    : CALO_MIN_ADC);
    }
    calo_encode(response->body, ecal, version, adc);
}
