/* A particle's charge is shared among the strips under its path. Charge is in ADC counts. */
#include "simulation/response.h"

static const double THICKNESS = 0.32, DIFFUSION = 0.018, LANDAU_WIDTH = 0.08, STEEPEST = 8;
static const double CHARGE = 12, THRESHOLD = 2.2, EFFICIENCY = 0.997;
/* Electrons too soft to be followed carry some charge a little way off. */
static const double STRAY_CHANCE = 0.045, STRAY_RANGE = 0.25, STRAY_CHARGE = 12;
static const double NOISE_HITS = 66, NOISE_CHARGE = 4;
static const double BEAM_HOLE = 33.4, REACH = 900;

void ut_list_sectors(const UtGeometry *ut, Patches *sectors)
{
    sectors->reach = (float)REACH;
    sectors->n_rows = MAX_PATCH_ROWS;
    sectors->layer_dxdy = ut->layer_dxdy;
    for (uint32_t i = 0; i < UT_SECTORS; i++) {
        const UtSector *sector = &ut->sectors[i];
        const float x[] = {ut_strip_x(sector, 0), ut_strip_x(sector, UT_STRIPS)};
        const float begin = ut_strip_y_begin(sector, 0.5f * UT_STRIPS),
                    y[] = {begin, begin + sector->length_y};
        patches_add(sectors, sector->layer, i, x, y, fabsf(sector->z - ut->layer_z[sector->layer]));
    }
}

static void cross_sector(const UtSector *sector, uint32_t index, const Crossing *crossing, Response *response)
{
    Random *random = &response->random;
    const Vector point = crossing_at_plane(crossing, (Vector){0, 0, sector->z}, (Vector){0, 0, 1});
    const float q = ut_coordinate(sector, (float)point.x, (float)point.y);
    const double along = (point.y - ut_strip_y_begin(sector, q)) / sector->length_y;
    if (!(q >= -0.5f && q < UT_STRIPS - 0.5f && along >= 0 && along <= 1) ||
        vector_transverse(point) < BEAM_HOLE || !random_chance(random, EFFICIENCY))
        return;
    const double oblique = least(1 / fabs(crossing->direction.z), STEEPEST), strip = ut_flip(sector, q) + 0.5;
    const double slope = oblique * (crossing->direction.x - sector->dxdy * crossing->direction.y);
    const double half = (fabs(slope) * THICKNESS / 2 + DIFFUSION) / sector->pitch;
    const Comb comb = {index * UT_STRIPS, UT_STRIPS, THRESHOLD};
    const double charge = CHARGE * oblique * crossing->ionisation * random_landau(random, LANDAU_WIDTH);
    response_spread(response, comb, crossing->particle, charge, strip - half, strip + half);
    if (random_chance(random, STRAY_CHANCE * oblique)) {
        const double range = random_exponential(random), reach = range * STRAY_RANGE / sector->pitch;
        const double low = random_chance(random, 0.5) ? strip : strip - reach;
        response_spread(response, comb, crossing->particle, STRAY_CHARGE * range, low, low + reach);
    }
}

void ut_respond(const UtGeometry *ut, const Patches *sectors, Response *response)
{
    const Bytes *crossings = &response->event->crossings[PART_UT];
    response->fired.size = response->channels.size = 0;
    patches_find(sectors, crossings, &response->scratch);
    for (uint32_t i = 0; i < N_ITEMS(Meeting, response->scratch); i++) {
        const Meeting at = ITEMS(Meeting, response->scratch)[i];
        cross_sector(&ut->sectors[at.patch], at.patch, ITEMS(Crossing, *crossings) + at.crossing, response);
    }
    for (uint32_t n = random_poisson(&response->random, NOISE_HITS); n > 0; n--) {
        const Comb strip = {random_below(&response->random, UT_SECTORS * UT_STRIPS), 1, THRESHOLD};
        response_spread(response, strip, NO_PARTICLE, NOISE_CHARGE, 0, 1);
    }
    ut_encode(response->body, ut, ITEMS(FiredChannel, response->fired),
              N_ITEMS(FiredChannel, response->fired));
    response_link(response);
}
