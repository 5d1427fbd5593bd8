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

static const double EFFICIENCY = 0.99, CROSSTALK_CHANCE = 0.12, LONE_STRIP_CHANCE = 0.06;
static const double MEAN_TIME = 7.5, TIME_WIDTH = 2.5, STRAY_TIME_WIDTH = 3.8;

/* Tracks that leave the back of the HCAL for each GeV, how far from the shower's axis, and at what angle. */
static const double TAILS_PER_GEV = 0.028, TAIL_WIDTH = 130, TAIL_ANGLE = 0.15;
static const double TAIL_SURVIVAL[MUON_STATIONS] = {1, 0.22, 0.45, 0.55};
/* Hits in each station for each TeV within SPRAY_RADIUS of the beam; they thin out as a power of the
 * distance. */
static const double SPRAY_PER_TEV[MUON_STATIONS] = {8, 3.2, 1.4, 1.2};
static const double SPRAY_RADIUS = 300, SPRAY_POWER = 1.5;

static void fire(Response *response, uint32_t tile, double time)
{
    const FiredChannel fired = {tile, (uint32_t)fmax(0, fmin(time + 0.5, 15))};
    if (tile)
        bytes_append(&response->fired, &fired, sizeof fired);
}

/* `track` is at the station's mean z. */
static void hit_station(const MuonGeometry *muon, uint32_t station, TrackState track, double time_width,
                        Response *response)
{
    Random *random = &response->random;
    const uint32_t pad =
        muon_pad_crossed(muon, station, (float)track.x, (float)track.y, (float)track.tx, (float)track.ty);
    if (!pad || !random_chance(random, EFFICIENCY))
        return;
    const double time = MEAN_TIME + time_width * random_gaussian(random);
    const MuonRegion *region = muon_tile_region(muon, pad);
    if (time_width > TIME_WIDTH &&
        random_chance(random, LONE_STRIP_CHANCE)) { /* the other strip came too late */
        fire(response,
             muon_tile_within(pad, region->grids[random_chance(random, 0.7) ? MUON_X_STRIPS : MUON_Y_STRIPS]),
             time);
        return;
    }
    fire(response, pad, time);
    if (random_chance(random, CROSSTALK_CHANCE)) {
        const MuonPosition *at = &muon->positions[muon_tile_index(muon, MUON_PADS, pad)];
        fire(response,
             muon_pad_crossed(muon, station, at->x + copysignf(2 * at->dx, (float)track.x - at->x), at->y, 0,
                              0),
             time);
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
        hit_station(muon, station, track, TIME_WIDTH, response);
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
        hit_station(muon, station, track, STRAY_TIME_WIDTH, response);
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
            hit_station(muon, station, (TrackState){at.x, at.y}, STRAY_TIME_WIDTH, response);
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
