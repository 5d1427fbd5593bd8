/* ut_boards.bin (which lane reads which sector), ut_geometry.bin (where the sectors are) and ut_tables.bin.
 */
#include "formats/geometry.h"
#include "formats/ut_files.h"

const uint32_t UT_BOARD_FIELD_BITS[UT_BOARD_FIELDS] = {UT_ID_HALF,  UT_ID_MODULE, UT_ID_FACE, UT_ID_STAVE,
                                                       UT_ID_LAYER, UT_ID_SIDE,   UT_ID_TYPE};
const uint32_t UT_SCALE_TABLE_HEADER[5] = {2, 3, 30, UT_TABLE_SLOPES *UT_LAYERS, 0};
const uint32_t UT_INTEGRAL_TABLE_HEADER[6] = {
    3, 30, 10, 10, UT_TABLE_SLOPES *UT_TABLE_ORIGINS *UT_TABLE_STARTS, 0};

/* Only the innermost stave has rows 7 and 8; the two innermost divide rows 5 to 10 in halves. */
static UtPlace *add_stave(UtPlace *place, uint8_t layer, uint8_t side, uint8_t stave)
{
    for (uint8_t row = 0; row < 16; row++) {
        if (stave > 0 && (row == 7 || row == 8))
            continue;
        const bool divided = stave < 2 && row >= 5 && row <= 10;
        *place++ = (UtPlace){layer, side, stave, row, divided && row >= 8};
        if (divided)
            *place++ = (UtPlace){layer, side, stave, row, row < 8};
    }
    return place;
}

void ut_sector_places(UtPlace places[UT_SECTORS])
{
    for (uint32_t layer = 0; layer < UT_LAYERS; layer++) {
        const int n_staves = layer < 2 ? 8 : 9;
        for (int stave = -n_staves; stave < n_staves; stave++)
            places =
                add_stave(places, (uint8_t)layer, stave >= 0, (uint8_t)(stave >= 0 ? stave : -1 - stave));
    }
}

uint32_t ut_place_channel(UtPlace place)
{
    return bits_put(UT_TYPE, UT_ID_TYPE) | bits_put(place.side, UT_ID_SIDE) |
           bits_put(place.layer, UT_ID_LAYER) | bits_put(place.stave, UT_ID_STAVE) |
           bits_put(1U - place.row % 2, UT_ID_FACE) | bits_put(place.row / 2U, UT_ID_MODULE) |
           bits_put(place.half, UT_ID_HALF);
}

/* The bits of a channel that tell sectors apart. */
enum { SECTOR_KEY = BITS(20, 9), N_SECTOR_KEYS = 1 << 12 };

/* `lane_fields` is at the lane's entry in the first array. */
static Status connect_lane(UtGeometry *ut, uint32_t lane, const uint8_t *lane_fields,
                           const uint16_t *key_sectors, Error *err)
{
    uint32_t values[UT_BOARD_FIELDS + 1], channel = 0;
    bool fits = true;
    for (size_t field = 0; field <= UT_BOARD_FIELDS; field++)
        memcpy(&values[field], lane_fields + field * ut->n_boards * UT_LANES * sizeof *values,
               sizeof *values);
    if (values[UT_BOARD_FIELDS] == 0)
        return STATUS_OK;
    for (size_t field = 0; field < UT_BOARD_FIELDS; field++) {
        channel |= bits_put(values[field], UT_BOARD_FIELD_BITS[field]);
        fits &= bits_get(channel, UT_BOARD_FIELD_BITS[field]) == values[field];
    }
    const uint16_t index = key_sectors[bits_get(channel, SECTOR_KEY)];
    if (!fits || index == UT_NOT_CONNECTED || bits_get(values[UT_BOARD_FIELDS], LHCB_ID_DETECTOR) != 0)
        return FAIL(err, "lane %u of board %u reads a sector that the UT lacks", lane % UT_LANES,
                    lane / UT_LANES);
    UtSector *sector = &ut->sectors[index];
    if (sector->lane != UT_NOT_CONNECTED)
        return FAIL(err, "sector %u is read by two lanes, expected one", index);
    sector->lane = lane;
    sector->id = bits_put(LHCB_ID_UT, LHCB_ID_DETECTOR) | values[UT_BOARD_FIELDS] / UT_STRIPS * UT_STRIPS;
    ut->lane_sectors[lane] = index;
    return STATUS_OK;
}

static Status parse_boards(Cursor *cursor, void *out, Error *err)
{
    UtGeometry *ut = out;
    UtPlace places[UT_SECTORS];
    uint16_t key_sectors[N_SECTOR_KEYS];
    ut_sector_places(places);
    memset(ut, 0, sizeof *ut);
    memset(ut->lane_sectors, 0xFF, sizeof ut->lane_sectors);
    memset(key_sectors, 0xFF, sizeof key_sectors);
    for (uint32_t i = 0; i < UT_SECTORS; i++) {
        key_sectors[bits_get(ut_place_channel(places[i]), SECTOR_KEY)] = (uint16_t)i;
        ut->sectors[i] = (UtSector){.layer = places[i].layer, .lane = UT_NOT_CONNECTED};
        ut->layer_sectors[places[i].layer + 1] = i + 1;
    }

    ut->n_boards = cursor_u32(cursor);
    ut->bank_version = cursor_u32(cursor);
    /* A source ID cannot name the last two. */
    TRY(geometry_expect_range(ut->n_boards, 1, UT_MAX_BOARDS - 2, "the number of boards", err));
    TRY(geometry_expect_range(ut->bank_version, UT_CLUSTER_VERSION, UT_STRIP_VERSION, "the bank version",
                              err));
    for (uint32_t board = 0; board < ut->n_boards; board++) {
        const uint32_t n_strips = cursor_u32(cursor);
        if (n_strips != 0)
            TRY(geometry_expect(n_strips, UT_STRIPS, "the number of strips in a lane", err));
    }
    const uint8_t *fields =
        cursor_take(cursor, (UT_BOARD_FIELDS + 1) * UT_LANES * ut->n_boards, sizeof(uint32_t));
    for (uint32_t lane = 0; fields && lane < ut->n_boards * UT_LANES; lane++)
        TRY(connect_lane(ut, lane, fields + lane * sizeof(uint32_t), key_sectors, err));
    return STATUS_OK;
}

static Status parse_sectors(Cursor *cursor, void *out, Error *err)
{
    static const float limits[UT_COLUMNS] = {1, 1000, 1, 1, 1, 2000, 2000, 5000, 1.01f, 1};
    static const float implied_dxdy[UT_LAYERS] = {0, 0.08748867f, -0.08748867f, 0};
    UtGeometry *ut = out;
    float columns[UT_COLUMNS][UT_SECTORS];
    TRY(geometry_expect(cursor_u16(cursor), UT_SECTORS, "the number of sectors", err));
    const uint32_t version = cursor_u16(cursor);
    TRY(geometry_expect_range(version, 0, 1, "the version", err));
    for (size_t i = 0; i < UT_SECTORS; i++)
        TRY(geometry_expect(cursor_u32(cursor), 1, "a sector's first strip", err));
    for (size_t column = 0; column < (version ? UT_COLUMNS : UT_DXDY); column++)
        TRY(geometry_read_floats(cursor, columns[column], UT_SECTORS, limits[column], "a sector's measure",
                                 err));

    for (size_t i = 0; i < UT_SECTORS; i++) {
        UtSector *sector = &ut->sectors[i];
        sector->pitch = columns[UT_PITCH][i];
        sector->length_y = fabsf(columns[UT_LENGTH_Y][i]);
        sector->x_per_strip = columns[UT_X_PER_STRIP][i];
        sector->y_per_strip = columns[UT_Y_PER_STRIP][i];
        sector->z_per_strip = columns[UT_Z_PER_STRIP][i];
        sector->x = columns[UT_X][i];
        sector->y = columns[UT_Y][i] + min_f32(columns[UT_LENGTH_Y][i], 0);
        sector->z = fabsf(columns[UT_Z][i]);
        sector->flipped = columns[UT_Z][i] < 0 && ut->bank_version == UT_STRIP_VERSION;
        sector->dxdy = version ? columns[UT_DXDY][i] : implied_dxdy[sector->layer];
        if (sector->pitch < 0.01f || fabsf(sector->x_per_strip) < 0.01f || sector->z < 1000)
            return FAIL(err, "sector %zu has a pitch of %g and z = %g, expected at least 0.01 and 1000", i,
                        min_f32(sector->pitch, fabsf(sector->x_per_strip)), sector->z);
        sector->weight = 12 / square(sector->pitch);
    }
    return STATUS_OK;
}

Status geometry_read_ut(Geometry *geometry, UtGeometry *out, Error *err)
{
    TRY(geometry_parse(geometry, GEOMETRY_UT_BOARDS, parse_boards, out, err));
    TRY(geometry_parse(geometry, GEOMETRY_UT, parse_sectors, out, err));
    for (size_t layer = 0; layer < UT_LAYERS; layer++) {
        const uint32_t begin = out->layer_sectors[layer], end = out->layer_sectors[layer + 1];
        double z = 0, dxdy = 0;
        for (uint32_t i = begin; i < end; i++) {
            z += out->sectors[i].z;
            dxdy += out->sectors[i].dxdy;
        }
        out->layer_z[layer] = (float)(z / (end - begin));
        out->layer_dxdy[layer] = (float)(dxdy / (end - begin));
    }
    return STATUS_OK;
}

static Status parse_table(Cursor *cursor, const uint32_t *header, size_t n_words, void *table, Error *err)
{
    for (size_t i = 0; i < n_words; i++)
        TRY(geometry_expect(cursor_u32(cursor), header[i], "a table's dimension", err));
    return geometry_read_floats(cursor, table, header[n_words - 2], 1000, "an entry", err);
}

static Status parse_tables(Cursor *cursor, void *out, Error *err)
{
    UtTables *tables = out;
    TRY(parse_table(cursor, UT_SCALE_TABLE_HEADER, COUNT_OF(UT_SCALE_TABLE_HEADER), &tables->deflection_scale,
                    err));
    return parse_table(cursor, UT_INTEGRAL_TABLE_HEADER, COUNT_OF(UT_INTEGRAL_TABLE_HEADER),
                       &tables->field_integral, err);
}

Status geometry_read_ut_tables(Geometry *geometry, UtTables *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_UT_TABLES, parse_tables, out, err);
}
