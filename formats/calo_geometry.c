/* ecal_geometry.bin: which card channel reads which cell, then the cells' neighbours, places and gains.
 * Version 3 is for packed banks; versions 4 and 5 add the card in each slot of the later banks. */
#include "formats/geometry.h"

static Status parse_card(Cursor *cursor, CaloGeometry *calo, uint32_t card, bool *is_read, Error *err)
{
    uint16_t cells[CALO_CARD_CHANNELS];
    cursor_read(cursor, cells, sizeof cells);
    /* A card that does not exist is all zeros. */
    for (size_t channel = 0; channel < CALO_CARD_CHANNELS; channel++)
        calo->card_exists[card] |= cells[channel] != 0;
    for (size_t channel = 0; calo->card_exists[card] && channel < CALO_CARD_CHANNELS; channel++) {
        const uint16_t cell = cells[channel];
        if (cell >= CALO_CELLS)
            continue;
        if (is_read[cell])
            return FAIL(err, "cell %u is read by two channels, expected one", cell);
        is_read[cell] = true;
        calo->card_cells[card * CALO_CARD_CHANNELS + channel] = cell;
    }
    return STATUS_OK;
}

static Status parse_cards(Cursor *cursor, CaloGeometry *calo, Error *err)
{
    const uint32_t n_channels = cursor_u32(cursor), n_codes = bits_get(~0U, CALO_HEADER_CODE) + 1;
    calo->n_cards = n_channels / CALO_CARD_CHANNELS;
    TRY(geometry_expect(n_channels, calo->n_cards * CALO_CARD_CHANNELS, "the number of card channels", err));
    TRY(geometry_expect_range(calo->n_cards, 1, CALO_MAX_CARDS, "the number of cards", err));
    if (calo->file_version == 3)
        TRY(geometry_expect_range((uint64_t)calo->first_code + calo->n_cards - 1, 0, n_codes - 1,
                                  "the last card's code", err));
    bool is_read[CALO_CELLS] = {false};
    for (uint32_t card = 0; card < calo->n_cards; card++)
        TRY(parse_card(cursor, calo, card, is_read, err));
    memset(calo->fibre_in_a_row, 1, sizeof calo->fibre_in_a_row);
    for (size_t i = 0; i < COUNT_OF(calo->card_cells); i++)
        calo->fibre_in_a_row[i / CALO_FIBRE_CHANNELS] &=
            calo->card_cells[i] == calo->card_cells[i - i % CALO_FIBRE_CHANNELS] + i % CALO_FIBRE_CHANNELS;
    return STATUS_OK;
}

static Status read_float_list(Cursor *cursor, void *out, size_t count, float limit, const char *what,
                              Error *err)
{
    TRY(geometry_expect(cursor_u32(cursor), count, "the length of a list", err));
    return geometry_read_floats(cursor, out, count, limit, what, err);
}

static Status parse_cells(Cursor *cursor, CaloGeometry *calo, Error *err)
{
    TRY(geometry_expect(cursor_u32(cursor), CALO_CELLS * CALO_NEIGHBOURS, "the number of neighbours", err));
    cursor_read(cursor, calo->neighbours, sizeof calo->neighbours);
    for (size_t cell = 0; cell < CALO_CELLS; cell++)
        for (size_t k = 0; k < CALO_NEIGHBOURS; k++)
            if (calo->neighbours[cell][k] != CALO_NONE)
                TRY(geometry_expect_range(calo->neighbours[cell][k], 0, CALO_CELLS - 1, "a cell's neighbour",
                                          err));
    float centres[CALO_CELLS][2];
    TRY(read_float_list(cursor, &centres, 2 * CALO_CELLS, 1e4f, "a cell's position", err));
    for (size_t cell = 0; cell < CALO_CELLS; cell++) {
        calo->x[cell] = centres[cell][0];
        calo->y[cell] = centres[cell][1];
    }
    return read_float_list(cursor, calo->gain, CALO_CELLS, 1e5f, "a cell's gain", err);
}

static Status parse_wall(Cursor *cursor, CaloGeometry *calo, Error *err)
{
    CaloPlane to_local[3];
    TRY(read_float_list(cursor, &to_local, 12, 3e4f, "an entry of the transformation", err));
    calo->wall_y = to_local[1];
    TRY(read_float_list(cursor, &calo->planes, 4 * CALO_PLANES, 3e4f, "a plane's coefficient", err));
    for (size_t plane = 0; plane < CALO_PLANES; plane++)
        if (fabsf(calo->planes[plane].c) < 0.5f)
            return FAIL(err, "plane %zu does not face the beam", plane);
    TRY(geometry_read_floats(cursor, &calo->module_size, 1, 1000, "the size of a module", err));
    if (calo->module_size < 1)
        return FAIL(err, "the size of a module is %g, expected at least 1", calo->module_size);
    TRY(geometry_expect(cursor_u32(cursor), CALO_AREAS + 1, "the number of area bounds", err));
    for (size_t area = 0; area <= CALO_AREAS; area++)
        TRY(geometry_expect(cursor_u32(cursor),
                            area < CALO_AREAS ? CALO_AREA_TABLE[area].first_cell : CALO_CELLS,
                            "an area's first cell", err));
    return STATUS_OK;
}

static Status parse_slots(Cursor *cursor, CaloGeometry *calo, Error *err)
{
    int32_t ids[CALO_BOARDS * CALO_SLOTS];
    TRY(geometry_expect(cursor_u32(cursor), COUNT_OF(ids), "the number of slots", err));
    cursor_read(cursor, ids, sizeof ids);
    TRY(geometry_expect(cursor_u32(cursor), COUNT_OF(ids), "the number of slots", err));
    for (size_t slot = 0; slot < COUNT_OF(ids); slot++) {
        const uint32_t card = cursor_u32(cursor);
        if (ids[slot] == 0 || card == CALO_FILE_EMPTY_SLOT || card == (uint32_t)CALO_FILE_NO_BANK)
            continue;
        TRY(geometry_expect_range(card, 0, calo->n_cards - 1, "a slot's card", err));
        calo->slot_cards[slot] = (uint16_t)card;
    }
    /* Version 5 ends with corrections to the energy of clusters, which go unused. */
    if (calo->file_version == 5)
        cursor_take(cursor, cursor_u32(cursor), sizeof(float));
    return STATUS_OK;
}

static Status parse_calo(Cursor *cursor, void *out, Error *err)
{
    CaloGeometry *calo = out;
    memset(calo, 0, sizeof *calo);
    memset(calo->slot_cards, 0xFF, sizeof calo->slot_cards);
    memset(calo->card_cells, 0xFF, sizeof calo->card_cells);
    calo->file_version = cursor_u32(cursor);
    TRY(geometry_expect_range(calo->file_version, 3, 5, "the version", err));
    calo->first_code = cursor_u32(cursor);
    TRY(geometry_expect(cursor_u32(cursor), CALO_CARD_CHANNELS, "the number of channels on a card", err));
    TRY(geometry_expect(cursor_u32(cursor), CALO_CELLS, "the number of cells", err));
    TRY(geometry_read_floats(cursor, &calo->pedestal, 1, 256, "the pedestal", err));
    TRY(parse_cards(cursor, calo, err));
    TRY(parse_cells(cursor, calo, err));
    TRY(parse_wall(cursor, calo, err));
    return calo->file_version == 3 ? STATUS_OK : parse_slots(cursor, calo, err);
}

Status geometry_read_calo(Geometry *geometry, CaloGeometry *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_ECAL, parse_calo, out, err);
}
