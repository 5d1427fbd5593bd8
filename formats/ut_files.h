/* What the readers and the writers of the UT's files share, above all the order of the sectors, which no file
 * states. */
#pragma once

#include "formats/ut.h"

typedef struct {
    uint8_t layer, side, stave;
    uint8_t row; /* 2 * module + 1 - face, from the bottom */
    uint8_t half;
} UtPlace;

void ut_sector_places(UtPlace places[UT_SECTORS]);
/* The LHCbID of strip 0, without its detector. */
uint32_t ut_place_channel(UtPlace place);

/* ut_boards.bin has an array for each of these fields, then one of whole channels. */
enum { UT_BOARD_FIELDS = 7 };
extern const uint32_t UT_BOARD_FIELD_BITS[UT_BOARD_FIELDS];

/* ut_geometry.bin has an array of each of these, by sector; the last only in version 1. */
enum {
    UT_PITCH,
    UT_LENGTH_Y,
    UT_X_PER_STRIP,
    UT_Y_PER_STRIP,
    UT_Z_PER_STRIP,
    UT_X,
    UT_Y,
    UT_Z,
    UT_COSINE,
    UT_DXDY,
    UT_COLUMNS
};

/* The dimensions that come before each table of ut_tables.bin; the last two words are its length. */
extern const uint32_t UT_SCALE_TABLE_HEADER[5], UT_INTEGRAL_TABLE_HEADER[6];
