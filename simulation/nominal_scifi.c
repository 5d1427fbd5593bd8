/* The nominal SciFi: five banks to a quarter, and the mats. */
#include "formats/scifi_file.h"
#include "simulation/nominal_files.h"

enum { QUARTER_BANKS = 5, N_BANKS = SCIFI_QUARTERS * QUARTER_BANKS, QUARTER_CHANNELS = 1 << 14 };

/* The first channel of a quarter's bank; for bank 5, the end of the quarter. */
static uint32_t first_channel(uint32_t quarter, uint32_t bank)
{
    const uint32_t n_outer_links = scifi_quarter_modules(quarter / 4) == 5 ? 16 : 20;
    const uint32_t sipm = bank ? 16 + n_outer_links * (bank - 1) : 0;
    return SCIFI_FIRST_CHANNEL + quarter * QUARTER_CHANNELS + sipm * SCIFI_SIPM_CELLS;
}

static void put_link_map(Bytes *file)
{
    for (uint32_t row = 0; row < N_BANKS; row++) {
        const bool side_a = bits_get(first_channel(row / QUARTER_BANKS, 0), SCIFI_ID_POSITIVE_X);
        BYTES_PUT(file, uint32_t, bits_put(side_a ? SYSTEM_SCIFI_A : SYSTEM_SCIFI_C, SOURCE_SYSTEM) | row);
    }
    for (uint32_t row = 0; row < N_BANKS; row++) {
        const uint32_t quarter = row / QUARTER_BANKS, bank = row % QUARTER_BANKS;
        for (uint32_t link = 0; link < SCIFI_LINKS; link++) {
            const uint32_t channel = first_channel(quarter, bank) + link * SCIFI_SIPM_CELLS;
            BYTES_PUT(file, uint32_t,
                      channel < first_channel(quarter, bank + 1) ? channel : SCIFI_FILE_NO_LINK);
        }
    }
}

static void measure_mat(uint32_t channel, float measures[SCIFI_COLUMNS])
{
    static const double layer_z[SCIFI_LAYERS] = {7826.099, 7895.900, 7966.100, 8035.901, 8508.100, 8577.899,
                                                 8648.101, 8717.900, 9193.100, 9262.899, 9333.101, 9402.900};
    const uint32_t layer = scifi_zone(channel) / 2, upper = bits_get(channel, SCIFI_ID_UPPER);
    const uint32_t module = bits_get(channel, SCIFI_ID_MODULE), mat = bits_get(channel, SCIFI_ID_MAT);
    const double angle = nominal_stereo_angle(layer), cosine = cos(angle), sine = sin(angle);
    const int sign_x = bits_get(channel, SCIFI_ID_POSITIVE_X) ? 1 : -1, sign_y = upper ? 1 : -1;
    const int facing = (layer + upper) % 2 ? -1 : 1, lean = (angle > 0) - (angle < 0);
    const uint32_t outwards = facing == sign_x ? mat : 3 - mat;
    /* The innermost mat is cut short for the beam pipe. */
    const double cut = module == 0 && outwards == 0 ? 115 - 23 * sign_x * sign_y * lean : 0;
    const double across = sign_x * (68.8 + 530 * module + 130.8 * outwards);
    const double along = sign_y * (1.5 + cut) + sign_x * (265.0 + 530 * module) * sine / cosine;
    const double y = along * cosine - across * sine + 0.378 - 0.252 * (layer % 4);
    measures[SCIFI_MIRROR_X] = across * cosine + along * sine;
    measures[SCIFI_MIRROR_Y] = y;
    measures[SCIFI_MIRROR_Z] = layer_z[layer] + NOMINAL_TILT * y;
    measures[SCIFI_ACROSS_X] = facing * cosine;
    measures[SCIFI_ACROSS_Y] = -facing * sine;
    measures[SCIFI_ACROSS_Z] = -facing * NOMINAL_TILT * sine;
    measures[SCIFI_FIRST_U] = -65.16f;
    measures[SCIFI_HALF_PITCH] = 0.125f;
    measures[SCIFI_DIE_GAP] = 0.22f;
    measures[SCIFI_SIPM_PITCH] = 32.7f;
    measures[SCIFI_DXDY] = sine / cosine;
    measures[SCIFI_DZDY] = NOMINAL_TILT;
    measures[SCIFI_LENGTH_Y] = sign_y * (2424 - cut) * cosine;
}

void nominal_scifi(uint32_t bank_version, Bytes *file)
{
    const bool mapped = bank_version >= SCIFI_MAP_VERSION;
    uint32_t header[SCIFI_HEADER_WORDS];
    scifi_file_header(header);
    bytes_append(file, header, sizeof header);
    BYTES_PUT(file, uint32_t, N_BANKS);
    BYTES_PUT(file, uint32_t, mapped);
    if (mapped)
        put_link_map(file);
    else
        for (uint32_t row = 0; row < N_BANKS; row++)
            BYTES_PUT(file, uint32_t, first_channel(row / QUARTER_BANKS, row % QUARTER_BANKS));

    float measures[SCIFI_MAT_SLOTS][SCIFI_COLUMNS] = {{0}};
    for (uint32_t slot = 0; slot < SCIFI_MAT_SLOTS; slot++)
        if (scifi_channel_exists(scifi_mat_channel(slot)))
            measure_mat(scifi_mat_channel(slot), measures[slot]);
    BYTES_PUT(file, uint32_t, SCIFI_MAT_SLOTS);
    for (size_t column = 0; column < SCIFI_COLUMNS; column++)
        for (size_t slot = 0; slot < SCIFI_MAT_SLOTS; slot++)
            BYTES_PUT(file, float, measures[slot][column]);
}
