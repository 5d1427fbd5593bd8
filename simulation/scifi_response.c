/* A particle lights the fibres along its path through a mat, and the light falls on a few cells of a SiPM.
 * Light is in units of what a fast particle makes at right angles. */
#include "simulation/response.h"

static const double THICKNESS = 1.35, LIGHT_SPREAD = 0.20, JITTER = 0.064, LANDAU_WIDTH = 0.15, STEEPEST = 6;
static const double LIGHT = 100, THRESHOLD = 13, EFFICIENCY = 0.985;
/* Electrons too soft to be followed light some fibres a little way off. */
static const double STRAY_CHANCE = 0.04, STRAY_RANGE = 0.7, STRAY_LIGHT = 70;
static const double NOISE_CLUSTERS = 431, NOISE_LIGHT = 50;
static const double REACH = 3300;

void scifi_list_mats(const ScifiGeometry *scifi, Patches *mats)
{
    mats->reach = (float)REACH;
    mats->n_rows = 1;
    mats->layer_dxdy = scifi->layer_dxdy;
    for (uint32_t slot = 0; slot < SCIFI_MAT_SLOTS; slot++) {
        const ScifiMat *mat = &scifi->mats[slot];
        const uint32_t channel = scifi_mat_channel(slot);
        if (!scifi_channel_exists(channel))
            continue;
        const float x[] = {scifi_fibre_x(mat, mat->first_u),
                           scifi_fibre_x(mat, scifi_cell_u(mat, SCIFI_MAT_CELLS - 1, 1))};
        const float y[] = {mat->y, mat->y + mat->length_y};
        const uint32_t layer = scifi_zone(channel) / 2;
        patches_add(mats, layer, slot, x, y, fabsf(mat->z - scifi->layer_z[layer]) + fabsf(mat->dzdy * y[1]));
    }
}

static Comb die_of(uint32_t channel)
{
    return (Comb){channel - channel % SCIFI_DIE_CELLS, SCIFI_DIE_CELLS, THRESHOLD};
}

static void cross_mat(const ScifiMat *mat, uint32_t slot, const Crossing *crossing, Response *response)
{
    Random *random = &response->random;
    const Vector point = crossing_at_plane(crossing, (Vector){0, 0, mat->z}, (Vector){0, -mat->dzdy, 1});
    const float u =
        scifi_point_u(mat, (float)point.x, (float)point.y) + (float)(JITTER * random_gaussian(random));
    const double along = (point.y - scifi_fibre_mirror_y(mat, u)) / mat->length_y;
    const uint32_t cell = scifi_cell_at(mat, u);
    if (cell == NO_INDEX || !(along >= 0 && along <= 1) || !random_chance(random, EFFICIENCY))
        return;
    const Comb die = die_of(scifi_mat_channel(slot) + cell);
    const double pitch = 2 * mat->half_pitch, centre = (u - scifi_cell_u(mat, die.first, 0)) / pitch + 0.5;
    const double oblique = least(1 / fabs(crossing->direction.z), STEEPEST);
    const double sweep =
        oblique * (crossing->direction.x - mat->dxdy * crossing->direction.y) * THICKNESS / 2;
    const double half = sqrt(sweep * sweep + LIGHT_SPREAD * LIGHT_SPREAD) / pitch;
    const double light = LIGHT * oblique * crossing->ionisation * random_landau(random, LANDAU_WIDTH);
    response_spread(response, die, crossing->particle, light, centre - half, centre + half);
    if (random_chance(random, STRAY_CHANCE * oblique)) {
        const double range = random_exponential(random), reach = range * STRAY_RANGE / pitch;
        const double low = random_chance(random, 0.5) ? centre : centre - reach;
        response_spread(response, die, crossing->particle, STRAY_LIGHT * range, low, low + reach);
    }
}

/* Dark counts, in two neighbouring cells. */
static void add_noise(Response *response)
{
    for (uint32_t n = random_poisson(&response->random, NOISE_CLUSTERS); n > 0;) {
        const uint32_t channel =
            SCIFI_FIRST_CHANNEL + random_below(&response->random, SCIFI_END_CHANNEL - SCIFI_FIRST_CHANNEL);
        if (!scifi_channel_exists(channel))
            continue;
        const double low = channel % SCIFI_DIE_CELLS + random_in(&response->random, 0.2, 0.8);
        response_spread(response, die_of(channel), NO_PARTICLE, NOISE_LIGHT, low, low + 1);
        n--;
    }
}

void scifi_respond(const ScifiGeometry *scifi, const Patches *mats, uint32_t version, Response *response)
{
    const Bytes *crossings = &response->event->crossings[PART_SCIFI];
    response->fired.size = response->channels.size = 0;
    patches_find(mats, crossings, &response->scratch);
    for (uint32_t i = 0; i < N_ITEMS(Meeting, response->scratch); i++) {
        const Meeting at = ITEMS(Meeting, response->scratch)[i];
        cross_mat(&scifi->mats[at.patch], at.patch, ITEMS(Crossing, *crossings) + at.crossing, response);
    }
    add_noise(response);
    scifi_encode(response->body, scifi, version, ITEMS(FiredChannel, response->fired),
                 N_ITEMS(FiredChannel, response->fired));
    response_link(response);
}
