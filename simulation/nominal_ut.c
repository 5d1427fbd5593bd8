/* The nominal UT: its sectors, their boards, and the tables of the fringe field. */
#include "formats/ut_files.h"
#include "simulation/field.h"
#include "simulation/nominal_files.h"

#define SENSOR_SIZE 97.28
#define ROW_STEP 96.08

double nominal_ut_layer_z(uint32_t layer)
{
    static const double z[UT_LAYERS] = {2327.5, 2372.5, 2597.5, 2642.5};
    return z[layer];
}

static double stave_centre(UtPlace place)
{
    static const double centres[2][2][9] = {
        {{48.04, 144.315, 239.81, 336.865, 431.58, 529.415, 623.35, 721.965},
         {48.04, 143.925, 240.59, 335.695, 433.14, 527.465, 625.69, 719.235}},
        {{48.04, 144.291, 239.858, 336.793, 431.676, 529.295, 623.494, 721.797, 815.312},
         {48.04, 143.949, 240.542, 335.767, 433.044, 527.585, 625.546, 719.403, 818.048}}};
    return (place.side ? 1 : -1) * centres[place.layer / 2][place.side][place.stave];
}

/* Where the strips begin, along the stave. */
static double row_bottom(UtPlace place)
{
    static const double beside_beam[] = {-48.04, -0.6, 48.04};
    if (place.stave == 0 && place.row >= 7 && place.row <= 9)
        return beside_beam[place.row - 7];
    const double raised = place.stave ? stave_centre(place) * tan(nominal_stereo_angle(place.layer)) : 0;
    return -673.16 + ROW_STEP * (place.row < 7 ? place.row : place.row - 2) + raised;
}

static void measure_sector(UtPlace place, float measures[UT_COLUMNS])
{
    const double angle = nominal_stereo_angle(place.layer), cosine = cos(angle), sine = sin(angle);
    const bool divided = place.stave < 2 && place.row >= 5 && place.row <= 10;
    const bool inner_row = place.row >= 6 && place.row <= 9, stave_behind = (place.side + place.stave) % 2;
    const bool sensor_behind = (place.row % 2 == 0) != (place.row == 7 || place.row == 8);
    const bool right_half = divided && place.half == (inner_row != stave_behind);
    const double pitch = divided ? 0.095 : 0.19, bottom = row_bottom(place);
    const double across = stave_centre(place) + pitch / 2 - (right_half ? 0 : SENSOR_SIZE / 2);
    measures[UT_PITCH] = pitch;
    measures[UT_LENGTH_Y] = (inner_row && place.stave == 0 ? SENSOR_SIZE / 2 : SENSOR_SIZE) * cosine;
    measures[UT_X_PER_STRIP] = pitch / cosine;
    measures[UT_Y_PER_STRIP] = -pitch * sine;
    measures[UT_Z_PER_STRIP] = 0;
    measures[UT_X] = across / cosine;
    measures[UT_Y] = bottom * cosine - across * sine;
    measures[UT_Z] =
        nominal_ut_layer_z(place.layer) + (stave_behind ? 1 : -1) * (sensor_behind ? 7.2175 : 2.7825);
    measures[UT_COSINE] = cosine;
}

static void put_sectors(Bytes *file, const UtPlace *places)
{
    float measures[UT_SECTORS][UT_COLUMNS];
    BYTES_PUT(file, uint16_t, UT_SECTORS);
    BYTES_PUT(file, uint16_t, 0);
    for (size_t i = 0; i < UT_SECTORS; i++) {
        BYTES_PUT(file, uint32_t, 1);
        measure_sector(places[i], measures[i]);
    }
    for (size_t column = 0; column < UT_DXDY; column++)
        for (size_t i = 0; i < UT_SECTORS; i++)
            BYTES_PUT(file, float, measures[i][column]);
}

/* A layer's outer staves of each side, and its four central ones, each start a new board. */
static uint32_t readout_group(UtPlace place)
{
    return 3U * place.layer + (place.stave < 2 ? 1U : 2U * place.side);
}

static void put_boards(Bytes *file, const UtPlace *places, uint32_t bank_version)
{
    /* For version 3, as in LHCb's simulation, each layer has its own range of boards. */
    enum { LAYER_BOARDS = 64 };
    uint32_t channels[UT_LAYERS * LAYER_BOARDS * UT_LANES] = {0}, lane = 0;
    for (size_t i = 0; i < UT_SECTORS; i++) {
        if (i > 0 && readout_group(places[i]) != readout_group(places[i - 1]))
            lane = (lane + UT_LANES - 1) / UT_LANES * UT_LANES;
        if (bank_version == UT_CLUSTER_VERSION)
            lane = max_u32(lane, places[i].layer * LAYER_BOARDS * UT_LANES);
        channels[lane++] = ut_place_channel(places[i]);
    }
    const uint32_t n_boards = (lane + UT_LANES - 1) / UT_LANES;
    BYTES_PUT(file, uint32_t, n_boards);
    BYTES_PUT(file, uint32_t, bank_version);
    for (size_t board = 0; board < n_boards; board++)
        BYTES_PUT(file, uint32_t, channels[board * UT_LANES] ? UT_STRIPS : 0);
    for (size_t field = 0; field < UT_BOARD_FIELDS; field++)
        for (lane = 0; lane < n_boards * UT_LANES; lane++)
            BYTES_PUT(file, uint32_t, bits_get(channels[lane], UT_BOARD_FIELD_BITS[field]));
    bytes_append(file, channels, n_boards * UT_LANES * sizeof *channels);
}

void nominal_ut(uint32_t bank_version, Bytes *boards, Bytes *sectors)
{
    UtPlace places[UT_SECTORS];
    ut_sector_places(places);
    put_boards(boards, places, bank_version);
    put_sectors(sectors, places);
}

/* The part of the field that bends a track in x, on the line y = ty (z - origin) in the plane x = 0. */
static double bending_field(float polarity, double ty, double origin, double z)
{
    const Vector field = field_at(polarity, (Vector){0, ty * (z - origin), z});
    return ty * field.z - field.y;
}

/* By two-point Gauss steps: the integral of the bending field, in T mm, and with `lever` that of the field
 * times the distance left to `end`. */
static double integrate(float polarity, double ty, double origin, double begin, double end, bool lever)
{
    const int n_steps = 1 + (int)((end - begin) / 400);
    const double step = (end - begin) / n_steps;
    double sum = 0;
    for (int i = 0; i < n_steps; i++) {
        for (int side = -1; side <= 1; side += 2) {
            const double z = begin + step * (i + 0.5 + side * 0.5 / sqrt(3));
            sum += bending_field(polarity, ty, origin, z) * (lever ? end - z : 1);
        }
    }
    return sum * step / 2;
}

void nominal_ut_tables(float polarity, Bytes *file)
{
    UtTables tables;
    for (int i = 0; i < UT_TABLE_SLOPES; i++) {
        const double in_middle = integrate(polarity, 0.01 * i, 0, 0, UT_MIDDLE_Z, true);
        for (uint32_t layer = 0; layer < UT_LAYERS; layer++)
            tables.deflection_scale[i][layer] =
                in_middle / integrate(polarity, 0.01 * i, 0, 0, nominal_ut_layer_z(layer), true);
    }
    /* The field is the same above and below the beam, so slopes come in pairs. */
    for (int i = 0; i <= UT_TABLE_SLOPES / 2; i++) {
        for (int j = 0; j < UT_TABLE_ORIGINS; j++) {
            double sum = 0, end = UT_MIDDLE_Z;
            for (int k = UT_TABLE_STARTS - 1; k >= 0; k--) {
                sum += integrate(polarity, 0.02 * i - 0.3, 50 * j - 250, 80 * k, end, false);
                tables.field_integral[k][j][i] = tables.field_integral[k][j][UT_TABLE_SLOPES - 1 - i] =
                    sum / 1000;
                end = 80 * k;
            }
        }
    }
    bytes_append(file, UT_SCALE_TABLE_HEADER, sizeof UT_SCALE_TABLE_HEADER);
    bytes_append(file, tables.deflection_scale, sizeof tables.deflection_scale);
    bytes_append(file, UT_INTEGRAL_TABLE_HEADER, sizeof UT_INTEGRAL_TABLE_HEADER);
    bytes_append(file, tables.field_integral, sizeof tables.field_integral);
}
