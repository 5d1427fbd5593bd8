/* The ECAL's cells, banks and geometry. 6016 square cells in three areas (outer, middle, inner) with 1, 2 and
 * 3 cells to a module's side, numbered row by row. A card reads 32 of them. Lengths in mm, energies in MeV.
 * Usable in kernels. */
#pragma once

#include "formats/event_banks.h"

enum {
    CALO_CELLS = 6016,
    CALO_AREAS = 3,
    CALO_NEIGHBOURS = 9,
    CALO_CARD_CHANNELS = 32,
    CALO_MAX_CARDS = 768,
    CALO_NONE = 0xFFFF, /* in place of a cell or a card */
};

/* ADC counts are signed. A cell that no bank supplied is missing, which is not the same as 0. */
enum { CALO_MIN_ADC = -256, CALO_MAX_ADC = 3839, CALO_MISSING = -32768 };

/* Up to version 3 a bank is packed: a run of cards. Each is a header, a trigger part padded to words, a mask
 * of the channels that are wide, and the values from the lowest bit on. */
enum {
    CALO_HEADER_RESERVED = BITS(31, 23),
    CALO_HEADER_CODE = BITS(22, 14),
    CALO_HEADER_ADC_BYTES = BITS(13, 7),
    CALO_HEADER_TRIGGER_BYTES = BITS(6, 0)
};
enum { CALO_NARROW_BITS = 4, CALO_NARROW_MIN_ADC = -8, CALO_WIDE_BITS = 12 };

/* Of the values of the channels below `channel`, which is at most 31. */
INLINE uint32_t calo_packed_bits(uint32_t wide_mask, uint32_t channel)
{
    return CALO_NARROW_BITS * channel +
           (CALO_WIDE_BITS - CALO_NARROW_BITS) * count_ones(wide_mask & ((1U << channel) - 1));
}

/* The mask and the values. */
INLINE uint32_t calo_packed_words(uint32_t wide_mask)
{
    return 5 + (count_ones(wide_mask) + 3) / 4;
}

/* Later banks have a fixed size: trigger words, then three slots that each hold a card's values, all wide,
 * from the highest bit on. A fibre carries 8 values, and sends a pattern when it is off. */
enum { CALO_PACKED_VERSION = 2, CALO_BIG_ENDIAN_VERSION = 4, CALO_LAST_VERSION = 6 };
enum {
    CALO_BOARDS = 250,
    CALO_SLOTS = 3,
    CALO_SLOT_WORDS = 12,
    CALO_FIBRE_CHANNELS = 8,
    CALO_FIBRE_WORDS = 3
};

INLINE uint32_t calo_trigger_words(uint32_t version)
{
    return version < CALO_LAST_VERSION ? 3 : 0;
}

INLINE uint32_t calo_fixed_words(uint32_t version)
{
    return calo_trigger_words(version) + CALO_SLOTS * CALO_SLOT_WORDS;
}

/* Turns a stored word into its value, and back. */
INLINE uint32_t calo_fixed_word(uint32_t version, uint32_t word)
{
    const uint32_t swapped = word >> 24 | (word >> 8 & 0xFF00) | (word & 0xFF00) << 8 | word << 24;
    return version == CALO_BIG_ENDIAN_VERSION ? swapped : word;
}

INLINE bool calo_fibre_is_off(uint32_t first, uint32_t second, uint32_t third)
{
    return first == 0xFFF000FFU && second == 0xF000FFF0U && third == 0x00FFF000U;
}

/* In its own cells, an area spans -width .. width - 1 and -height .. height - 1, around a hole likewise. */
typedef struct {
    int32_t first_cell, width, height, hole_width, hole_height;
} CaloArea;

CONSTANT_TABLE CaloArea CALO_AREA_TABLE[CALO_AREAS] = {
    {0, 32, 26, 16, 10}, {2688, 32, 20, 16, 12}, {4480, 24, 18, 8, 6}};

INLINE bool calo_within(int32_t index, int32_t half_count)
{
    return (uint32_t)(index + half_count) < (uint32_t)(2 * half_count);
}

/* CALO_NONE outside the area. It has no branches, so that the CPU can vectorise it. */
INLINE uint32_t calo_area_cell(CaloArea area, int32_t column, int32_t row)
{
    const uint32_t in_rows = calo_within(row, area.height), in_columns = calo_within(column, area.width);
    const uint32_t beside_hole = calo_within(row, area.hole_height),
                   by_hole = calo_within(column, area.hole_width);
    const int32_t passed_beside = row + area.hole_height + (column > 0),
                  passed_clear = row > 0 ? 2 * area.hole_height : 0;
    const uint32_t cell =
        (uint32_t)(area.first_cell + column + area.width) +
        (uint32_t)(2 * area.width) * (uint32_t)(row + area.height) -
        (uint32_t)(2 * area.hole_width) * (uint32_t)(beside_hole ? passed_beside : passed_clear);
    return in_rows & in_columns & ~(beside_hole & by_hole) ? cell : (uint32_t)CALO_NONE;
}

/* Every cell is a whole number of steps wide. They count from a corner well outside the wall. */
enum { CALO_MODULE_STEPS = 6, CALO_CORNER_MODULES = 64 };

/* For x or y in modules from the wall's centre. */
INLINE uint32_t calo_step(float modules)
{
    const float steps =
        fmaf(modules, (float)CALO_MODULE_STEPS, (float)(CALO_MODULE_STEPS * CALO_CORNER_MODULES));
    return float_to_bin(steps, 2 * CALO_MODULE_STEPS * CALO_CORNER_MODULES);
}

INLINE uint32_t calo_step_cell(uint32_t x, uint32_t y)
{
    uint32_t cell = CALO_NONE;
    UNROLL
    for (uint32_t area = 0; area < CALO_AREAS; area++) {
        const uint32_t size = CALO_MODULE_STEPS / (area + 1), centre = CALO_CORNER_MODULES * (area + 1);
        cell = min_u32(cell, calo_area_cell(CALO_AREA_TABLE[area], (int32_t)(x / size - centre),
                                            (int32_t)(y / size - centre)));
    }
    return cell;
}

/* The cell at a point of the wall, given in modules from its centre; or CALO_NONE. */
INLINE uint32_t calo_wall_cell(float x, float y)
{
    return calo_step_cell(calo_step(x), calo_step(y));
}

INLINE uint32_t calo_cell_area(uint32_t cell)
{
    return (uint32_t)((int32_t)cell >= CALO_AREA_TABLE[1].first_cell) +
           (uint32_t)((int32_t)cell >= CALO_AREA_TABLE[2].first_cell);
}

/* a x + b y + c z + d = 0. */
typedef struct {
    float a, b, c, d;
} CaloPlane;

enum { CALO_FRONT, CALO_SHOWER_MAXIMUM, CALO_BACK, CALO_PLANES };

/* What the geometry file has in place of a slot's card. */
enum { CALO_FILE_EMPTY_SLOT = 9999, CALO_FILE_NO_BANK = -1 };

typedef struct {
    uint32_t file_version;
    float pedestal, module_size;
    CaloPlane planes[CALO_PLANES];
    CaloPlane wall_y; /* its left side is a point's y on the tilted wall */
    float x[CALO_CELLS], y[CALO_CELLS], gain[CALO_CELLS];
    uint16_t neighbours[CALO_CELLS][CALO_NEIGHBOURS]; /* CALO_NONE after the last */
    uint32_t first_code, n_cards;                     /* a packed card is number code - first_code */
    uint16_t slot_cards[CALO_BOARDS * CALO_SLOTS];    /* or CALO_NONE */
    uint8_t card_exists[CALO_MAX_CARDS];
    uint16_t card_cells[CALO_MAX_CARDS * CALO_CARD_CHANNELS]; /* or CALO_NONE; no cell is there twice */
    uint8_t
        fibre_in_a_row[CALO_MAX_CARDS * CALO_CARD_CHANNELS / CALO_FIBRE_CHANNELS]; /* its cells ascend by 1 */
} CaloGeometry;

INLINE bool calo_geometry_carries(const CaloGeometry *geometry, uint32_t version)
{
    return version <= CALO_LAST_VERSION &&
           (version >= CALO_BIG_ENDIAN_VERSION) == (geometry->file_version > 3);
}

INLINE float calo_energy(const CaloGeometry *geometry, uint32_t cell, int32_t adc)
{
    return geometry->gain[cell] * ((float)adc - geometry->pedestal);
}

INLINE float calo_wall_y(CaloPlane wall_y, float y, float z)
{
    return fmaf(wall_y.b, y, fmaf(wall_y.c, z, wall_y.d));
}

/* CALO_NONE outside the wall, and in the beam hole. */
INLINE uint32_t calo_cell_at(const CaloGeometry *geometry, float x, float y, float z)
{
    return calo_wall_cell(x / geometry->module_size,
                          calo_wall_y(geometry->wall_y, y, z) / geometry->module_size);
}

/* Where the line through (x, y, z) meets a plane. */
INLINE float calo_plane_z(CaloPlane plane, float x, float y, float z, float tx, float ty)
{
    return z - fmaf(plane.a, x, fmaf(plane.b, y, fmaf(plane.c, z, plane.d))) /
                   fmaf(plane.a, tx, fmaf(plane.b, ty, plane.c));
}
