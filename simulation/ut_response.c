/* A particle's charge is shared among the strips under its path. Charge is in units of what a fast particle
 * leaves at right angles. */
#include "simulation/response.h"

static const double THICKNESS = 0.32, DIFFUSION = 0.018, LANDAU_WIDTH = 0.08, STEEPEST = 8;
static const double THRESHOLD = 0.18, ADC_GAIN = 12, EFFICIENCY = 0.997;
/* Electrons too soft to be followed carry some charge a little way off. */
static const double STRAY_CHANCE = 0.06, STRAY_RANGE = 0.25, STRAY_CHARGE = 1;
static const double NOISE_HITS = 66, NOISE_CHARGE = 0.3;
static const double BEAM_HOLE = 33.4, REACH = 900;

void ut_list_sectors(const UtGeometry *ut, Patches *sectors)
{
    sectors->reach = (float)REACH;
    for (uint32_t i = 0; i < UT_SECTORS; i++) {
        const UtSector *sector = &ut->sectors[i];
        const float x[] = {ut_strip_x(sector, 0), ut_strip_x(sector, UT_STRIPS)};
        const float begin = ut_strip_y_begin(sector, 0.5f * UT_STRIPS),
                    y[] = {begin, begin + sector->length_y};
        patches_add(sectors, sector->layer, i, x, y);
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
    const double oblique = fmin(1 / fabs(crossing->direction.z), STEEPEST), strip = ut_flip(sector, q) + 0.5;
    const double slope = oblique * (crossing->direction.x - sector->dxdy * crossing->direction.y);
    const double half = (fabs(slope) * THICKNESS / 2 + DIFFUSION) / sector->pitch;
    const double charge = oblique * crossing->ionisation * random_landau(random, LANDAU_WIDTH);
    response_spread(response, crossing->particle, charge, strip - half, strip + half, index * UT_STRIPS,
                    UT_STRIPS);
    if (random_chance(random, STRAY_CHANCE * oblique)) {
        const double range = random_exponential(random), reach = range * STRAY_RANGE / sector->pitch;
        const double low = random_chance(random, 0.5) ? strip : strip - reach;
        response_spread(response, crossing->particle, STRAY_CHARGE * range, low, low + reach,
                        index * UT_STRIPS, UT_STRIPS);
    }
}

void ut_respond(const UtGeometry *ut, const Patches *sectors, Response *response)
{
    const Bytes *crossings = &response->event->crossings[PART_UT];
    response->deposits.deposits.size = 0;
    for (uint32_t i = 0; i < N_ITEMS(Crossing, *crossings); i++) {
        const Crossing *crossing = ITEMS(Crossing, *crossings) + i;
        const Vector at = crossing->position;
        const Bytes *near =
            patches_near(sectors, crossing->layer, at.x - ut->layer_dxdy[crossing->layer] * at.y);
        for (uint32_t k = 0; k < N_ITEMS(Patch, *near); k++) {
            const Patch patch = ITEMS(Patch, *near)[k];
            if (at.y > patch.y_low && at.y < patch.y_high)
                cross_sector(&ut->sectors[patch.index], patch.index, crossing, response);
        }
    }
    for (uint32_t n = random_poisson(&response->random, NOISE_HITS); n > 0; n--)
        deposits_add(&response->deposits, random_below(&response->random, UT_SECTORS * UT_STRIPS),
                     NO_PARTICLE, NOISE_CHARGE);
    size_t count;
    FiredChannel *strips = response_fire(response, THRESHOLD, ADC_GAIN, &count);
    ut_encode(response->body, ut, strips, count);
    response_link(response, THRESHOLD / 2);
}
