/* scifi_geometry.bin: which link reads which SiPM, and where the mats are. Odd versions list each bank's
 * source ID and links; versions 2 and 3 add means for each layer, and may add a shift for each cell. */
#include "formats/geometry.h"
#include "formats/scifi_file.h"

enum { SHIFT_BYTES = SCIFI_MAT_SLOTS * SCIFI_MAT_CELLS * sizeof(float) };

void scifi_file_header(uint32_t words[SCIFI_HEADER_WORDS])
{
    const uint32_t first[] = {SCIFI_STATIONS, 4, SCIFI_LAYERS, 4, SCIFI_QUARTERS}, last[] = {4, 1024};
    memcpy(words, first, sizeof first);
    for (uint32_t quarter = 0; quarter < SCIFI_QUARTERS; quarter++)
        words[COUNT_OF(first) + quarter] = scifi_quarter_modules(quarter / 4);
    memcpy(words + COUNT_OF(first) + SCIFI_QUARTERS, last, sizeof last);
}

static Status connect_link(ScifiGeometry *scifi, uint32_t row, uint32_t link, uint32_t channel, Error *err)
{
    if (!scifi_channel_exists(channel) || channel % SCIFI_SIPM_CELLS != 0)
        return FAIL(err, "link %u of source %u starts at channel 0x%X, expected the first of a SiPM", link,
                    scifi->sources[row], channel);
    uint16_t *reader = &scifi->sipm_links[(channel - SCIFI_FIRST_CHANNEL) / SCIFI_SIPM_CELLS];
    if (*reader != SCIFI_NOT_CONNECTED)
        return FAIL(err, "the SiPM at channel 0x%X is read by two links, expected one", channel);
    *reader = (uint16_t)(row * SCIFI_LINKS + link);
    scifi->link_sipms[*reader] = (uint16_t)(channel / SCIFI_SIPM_CELLS);
    return STATUS_OK;
}

/* A bank reads the SiPMs from its first channel up to another bank's, or to the end of the quarter. */
static Status parse_first_channels(Cursor *cursor, ScifiGeometry *scifi, Error *err)
{
    uint32_t firsts[SCIFI_MAX_BANKS];
    for (uint32_t row = 0; row < scifi->n_banks; row++) {
        scifi->sources[row] = row;
        firsts[row] = cursor_u32(cursor);
        TRY(connect_link(scifi, row, 0, firsts[row], err));
    }
    for (uint32_t row = 0; row < scifi->n_banks; row++) {
        for (uint32_t link = 1; link < SCIFI_LINKS; link++) {
            const uint32_t channel = firsts[row] + link * SCIFI_SIPM_CELLS;
            if (!scifi_channel_exists(channel) ||
                scifi->sipm_links[(channel - SCIFI_FIRST_CHANNEL) / SCIFI_SIPM_CELLS] != SCIFI_NOT_CONNECTED)
                break;
            TRY(connect_link(scifi, row, link, channel, err));
        }
    }
    return STATUS_OK;
}

static Status parse_link_map(Cursor *cursor, ScifiGeometry *scifi, Error *err)
{
    uint32_t sources[SCIFI_MAX_BANKS];
    for (uint32_t i = 0; i < scifi->n_banks; i++) {
        sources[i] = cursor_u32(cursor);
        TRY(geometry_expect_range(sources[i], 0, UINT16_MAX, "a source ID", err));
    }
    for (uint32_t i = 0; i < scifi->n_banks; i++) {
        uint32_t row = 0;
        for (uint32_t other = 0; other < scifi->n_banks; other++) {
            if (other != i && sources[other] == sources[i])
                return FAIL(err, "lists source ID %u twice", sources[i]);
            row += sources[other] < sources[i];
        }
        scifi->sources[row] = sources[i];
        for (uint32_t link = 0; link < SCIFI_LINKS; link++) {
            const uint32_t channel = cursor_u32(cursor);
            if (channel != SCIFI_FILE_NO_LINK)
                TRY(connect_link(scifi, row, link, channel, err));
        }
    }
    return STATUS_OK;
}

static ScifiMat make_mat(float (*columns)[SCIFI_MAT_SLOTS], size_t slot)
{
    const double dxdy = columns[SCIFI_DXDY][slot], dzdy = columns[SCIFI_DZDY][slot];
    const float y = columns[SCIFI_MIRROR_Y][slot], y_per_u = columns[SCIFI_ACROSS_Y][slot];
    return (ScifiMat){.x = (float)(columns[SCIFI_MIRROR_X][slot] - dxdy * y),
                      .x_per_u = (float)(columns[SCIFI_ACROSS_X][slot] - dxdy * y_per_u),
                      .z = (float)(columns[SCIFI_MIRROR_Z][slot] - dzdy * y),
                      .z_per_u = (float)(columns[SCIFI_ACROSS_Z][slot] - dzdy * y_per_u),
                      .first_u = columns[SCIFI_FIRST_U][slot],
                      .half_pitch = columns[SCIFI_HALF_PITCH][slot],
                      .die_gap = columns[SCIFI_DIE_GAP][slot],
                      .sipm_pitch = columns[SCIFI_SIPM_PITCH][slot],
                      .y = y,
                      .y_per_u = y_per_u,
                      .length_y = columns[SCIFI_LENGTH_Y][slot],
                      .dxdy = (float)dxdy,
                      .dzdy = (float)dzdy};
}

static Status parse_mats(Cursor *cursor, ScifiGeometry *scifi, Error *err)
{
    static const float limits[SCIFI_COLUMNS] = {5000, 5000, 15000, 1.01f, 1.01f, 1.01f, 200,
                                                1,    10,   100,   1,     1,     5000};
    float columns[SCIFI_COLUMNS][SCIFI_MAT_SLOTS];
    TRY(geometry_expect(cursor_u32(cursor), SCIFI_MAT_SLOTS, "the number of mat slots", err));
    for (size_t column = 0; column < SCIFI_COLUMNS; column++)
        TRY(geometry_read_floats(cursor, columns[column], SCIFI_MAT_SLOTS, limits[column], "a mat's measure",
                                 err));

    double z[SCIFI_LAYERS] = {0}, dxdy[SCIFI_LAYERS] = {0}, dzdy[SCIFI_LAYERS] = {0};
    for (uint32_t slot = 0; slot < SCIFI_MAT_SLOTS; slot++) {
        if (!scifi_channel_exists(scifi_mat_channel(slot)))
            continue;
        const ScifiMat mat = scifi->mats[slot] = make_mat(columns, slot);
        if (mat.half_pitch < 0.01f || mat.sipm_pitch < 1 || fabsf(mat.x_per_u) < 0.5f || mat.z < 5000)
            return FAIL(err, "mat %u has no width or is not behind the magnet: half pitch %g, z = %g", slot,
                        mat.half_pitch, mat.z);
        const uint32_t layer = scifi_zone(scifi_mat_channel(slot)) / 2;
        z[layer] += mat.z;
        dxdy[layer] += mat.dxdy;
        dzdy[layer] += mat.dzdy;
    }
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++) {
        const uint32_t n_mats = 16 * scifi_quarter_modules(layer);
        scifi->layer_z[layer] = (float)(z[layer] / n_mats);
        scifi->layer_dxdy[layer] = (float)(dxdy[layer] / n_mats);
        scifi->layer_dzdy[layer] = (float)(dzdy[layer] / n_mats);
    }
    return STATUS_OK;
}

static Status parse_scifi(Cursor *cursor, void *out, Error *err)
{
    ScifiGeometry *scifi = out;
    memset(scifi, 0, sizeof *scifi);
    memset(scifi->link_sipms, 0xFF, sizeof scifi->link_sipms);
    memset(scifi->sipm_links, 0xFF, sizeof scifi->sipm_links);
    uint32_t header[SCIFI_HEADER_WORDS];
    scifi_file_header(header);
    for (size_t i = 0; i < SCIFI_HEADER_WORDS; i++)
        TRY(geometry_expect(cursor_u32(cursor), header[i], "a count of stations, layers, modules or mats",
                            err));
    scifi->n_banks = cursor_u32(cursor);
    scifi->file_version = cursor_u32(cursor);
    TRY(geometry_expect_range(scifi->n_banks, 1, SCIFI_MAX_BANKS, "the number of banks", err));
    TRY(geometry_expect_range(scifi->file_version, 0, 3, "the version", err));
    TRY(scifi->file_version % 2 ? parse_link_map(cursor, scifi, err)
                                : parse_first_channels(cursor, scifi, err));
    TRY(parse_mats(cursor, scifi, err));
    if (scifi->file_version < 2)
        return STATUS_OK;

    cursor_take(cursor, 2 * SCIFI_LAYERS, sizeof(float));
    scifi->has_shifts = cursor_left(cursor) > 0;
    for (size_t slot = 0; scifi->has_shifts && slot < SCIFI_MAT_SLOTS; slot++) {
        float shifts[SCIFI_MAT_CELLS];
        TRY(geometry_read_floats(cursor, shifts, SCIFI_MAT_CELLS, 10, "a cell's shift", err));
    }
    return STATUS_OK;
}

Status geometry_read_scifi(Geometry *geometry, ScifiGeometry *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_SCIFI, parse_scifi, out, err);
}

const float *geometry_scifi_shifts(const Geometry *geometry)
{
    const Bytes *file = &geometry->files[GEOMETRY_SCIFI];
    /* The rest of the file is far smaller than the table. */
    return file->size > SHIFT_BYTES ? (const float *)(file->data + file->size - SHIFT_BYTES) : NULL;
}
