/* Muons go on from the ECAL's face, slowed and scattered by the calorimeters and the iron between the
 * stations. All else makes hits by chance, in proportion to its energy: the tails of hadrons' showers, and
 * the spray from particles that stay close to the beam pipe. */
#include "simulation/field.h"
#include "simulation/response.h"

#include <stdlib.h>

/* What stands before each station, as one scatterer. */
static const struct {
    double before_station, length, radiation_lengths, energy_loss;
} ABSORBERS[MUON_STATIONS] = {
    {1650, 2000, 85, 1900}, {600, 800, 47, 1000}, {600, 800, 47, 1000}, {600, 800, 47, 1000}};
static const double SCATTERING_MEV = 15;

static const double EFFICIENCY = 0.99, MEAN_TIME = 7.5;

/* How a track shows in a chamber. Stray ones come with company, and so late that a strip may be missed. */
typedef struct {
    double time_width, lone_strip_chance;
    double companions, spread; /* their mean number, and how far they are, in pads */
} Manner;

static const Manner MUON = {2.5, 0, 0.2, 0.8}, STRAY = {3.8, 0.3, 1.8, 1.2};

/* Tracks that leave the back of the HCAL for each GeV, how far from the shower's axis, and at what angle. */
static const double TAILS_PER_GEV = 0.0095, TAIL_WIDTH = 130, TAIL_ANGLE = 0.15;
static const double TAIL_SURVIVAL[MUON_STATIONS] = {1, 0.13, 0.4, 0.5};
/* Hits in each station for each TeV within SPRAY_RADIUS of the beam; they thin out as a power of the
 * distance. */
static const double SPRAY_PER_TEV[MUON_STATIONS] = {3.15, 1.1, 0.58, 0.38};
static const double SPRAY_RADIUS = 300, SPRAY_POWER = 1.35;

static void fire_pad(const MuonGeometry *muon, uint32_t pad, const Manner *manner, Response *response)
{
    Random *random = &response->random;
    const double time = MEAN_TIME + manner->time_width * random_gaussian(random);
    if (pad && random_chance(random, manner->lone_strip_chance))
        pad = muon_tile_within(
            pad,
            muon_tile_region(muon, pad)->grids[random_chance(random, 0.5) ? MUON_X_STRIPS : MUON_Y_STRIPS]);
    if (pad)
        ITEMS_ADD(FiredChannel, response->fired,
                  (FiredChannel){pad, (uint32_t)fmax(0, fmin(time + 0.5, 15))});
}

/* `track` is at the station's mean z. */
static void hit_station(const MuonGeometry *muon, uint32_t station, TrackState track, const Manner *manner,
                        Response *response)
{
    Random *random = &response->random;
    const uint32_t pad =
        muon_pad_crossed(muon, station, (float)track.x, (float)track.y, (float)track.tx, (float)track.ty);
    if (!pad || !random_chance(random, EFFICIENCY))
        return;
    fire_pad(muon, pad, manner, response);
    const MuonPosition *at = &muon->positions[muon_tile_index(muon, MUON_PADS, pad)];
    for (uint32_t n = random_poisson(random, manner->companions); n > 0; n--) {
        const Vector offset = random_gaussian_pair(random, 2 * manner->spread);
        fire_pad(muon,
                 muon_pad_crossed(muon, station, at->x + (float)offset.x * at->dx,
                                  at->y + (float)offset.y * at->dy, 0, 0),
                 manner, response);
    }
}

static void fly_to(TrackState *track, double z)
{
    track->x += track->tx * (z - track->z);
    track->y += track->ty * (z - track->z);
    track->z = z;
}

static void jolt(TrackState *track, double shift, double angle, Random *random)
{
    track->x += shift * random_gaussian(random);
    track->y += shift * random_gaussian(random);
    track->tx += angle * random_gaussian(random);
    track->ty += angle * random_gaussian(random);
}

static void follow_muon(const MuonGeometry *muon, TrackState track, double energy, Response *response)
{
    for (uint32_t station = 0; station < MUON_STATIONS; station++) {
        const double oblique = sqrt(1 + track.tx * track.tx + track.ty * track.ty);
        const double left =
            energy - oblique * ABSORBERS[station].energy_loss * random_landau(&response->random, 0.05);
        if (left < 100)
            return;
        const double angle =
            SCATTERING_MEV * sqrt(ABSORBERS[station].radiation_lengths * oblique / (energy * left));
        fly_to(&track, muon->station_z[station] - ABSORBERS[station].before_station);
        jolt(&track, angle * ABSORBERS[station].length / sqrt(12), angle, &response->random);
        fly_to(&track, muon->station_z[station]);
        hit_station(muon, station, track, &MUON, response);
        energy = left;
    }
}

static void follow_tail(const MuonGeometry *muon, TrackState track, Response *response)
{
    fly_to(&track, muon->station_z[0]);
    jolt(&track, TAIL_WIDTH * random_exponential(&response->random), TAIL_ANGLE, &response->random);
    for (uint32_t station = 0;
         station < MUON_STATIONS && random_chance(&response->random, TAIL_SURVIVAL[station]); station++) {
        fly_to(&track, muon->station_z[station]);
        hit_station(muon, station, track, &STRAY, response);
    }
}

static void spray(const MuonGeometry *muon, double energy, Response *response)
{
    Random *random = &response->random;
    for (uint32_t station = 0; station < MUON_STATIONS; station++)
        for (uint32_t n = random_poisson(random, SPRAY_PER_TEV[station] * energy / 1e6); n > 0; n--) {
            const double distance =
                muon->station_height[station] * pow(random_uniform(random), -1 / SPRAY_POWER);
            const Vector at = random_azimuth(random, distance);
            hit_station(muon, station, (TrackState){at.x, at.y}, &STRAY, response);
        }
}

void muon_respond(const MuonGeometry *muon, Response *response)
{
    const SimEvent *event = response->event;
    double near_beam = 0;
    response->fired.size = 0;
    for (uint32_t i = 0; i < N_ITEMS(Crossing, event->crossings[PART_ECAL]); i++) {
        const Crossing *crossing = ITEMS(Crossing, event->crossings[PART_ECAL]) + i;
        const int32_t pid = ITEMS(Particle, event->particles)[crossing->particle].pid;
        const Vector at = crossing->position, way = crossing->direction;
        const TrackState track = {at.x, at.y, at.z, way.x / way.z, way.y / way.z};
        if (abs(pid) == PID_MUON)
            follow_muon(muon, track, crossing->p, response);
        else if (vector_transverse(at) < SPRAY_RADIUS)
            near_beam += crossing->p;
        else if (pid_is_hadron(pid))
            for (uint32_t n = random_poisson(&response->random, TAILS_PER_GEV * crossing->p / 1000); n > 0;
                 n--)
                follow_tail(muon, track, response);
    }
    spray(muon, near_beam, response);
    muon_encode(response->body, muon, ITEMS(FiredChannel, response->fired),
                N_ITEMS(FiredChannel, response->fired));
}
