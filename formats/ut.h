/* The UT's channels, banks and geometry. Four layers (x, u, v, x) of vertical staves, read out in sectors of
 * 512 strips; a board reads up to six sectors, its lanes. Lengths in mm. Usable in kernels. */
#pragma once

#include "formats/event_banks.h"

enum {
    UT_LAYERS = 4,
    UT_SECTORS = 1048,
    UT_STRIPS = 512,
    UT_LANES = 6,
    UT_MAX_BOARDS = 512,
    UT_NOT_CONNECTED = 0xFFFF,
};
#define UT_MIDDLE_Z 2484.6f

enum {
    UT_ID_TYPE = BITS(22, 21), /* always UT_TYPE */
    UT_ID_SIDE = BIT(20),      /* 1 for x > 0 */
    UT_ID_LAYER = BITS(19, 18),
    UT_ID_STAVE = BITS(17, 14), /* counted outwards */
    UT_ID_FACE = BIT(13),
    UT_ID_MODULE = BITS(12, 10),
    UT_ID_HALF = BIT(9),
    UT_ID_STRIP = BITS(8, 0),
};
enum { UT_TYPE = 2 };

/* A source ID with a system names a board by a pair, counted from 1, and a member of it. */
enum { UT_SOURCE_MEMBER = BIT(10), UT_SOURCE_PAIR = BITS(7, 0) };

/* UT_MAX_BOARDS or more if it names none. */
INLINE uint32_t ut_source_board(uint32_t source)
{
    const uint32_t system = bits_get(source, SOURCE_SYSTEM);
    if (system != SYSTEM_UT_A && system != SYSTEM_UT_C)
        return source;
    return 2 * (bits_get(source, UT_SOURCE_PAIR) - 1) + bits_get(source, UT_SOURCE_MEMBER);
}

enum { UT_CLUSTER_VERSION = 3, UT_STRIP_VERSION = 4 };

/* Version 3: a header word, then a 16-bit word for each cluster, then ADC values that nothing reads. */
enum {
    UT_HEADER_COUNT = BITS(15, 0),
    UT_CLUSTER_WIDE = BIT(14),
    UT_CLUSTER_LANE = BITS(13, 11),
    UT_CLUSTER_QUARTERS = BITS(10, 0), /* its centre, in quarters of a strip */
};

/* Version 4: rows that hold two 16-bit words, one a strip, for each lane. The first row starts with each
 * lane's count. Neighbouring strips make a cluster, placed by its first UT_CLUSTER_STRIPS. */
enum { UT_STRIP_RESERVED = BITS(15, 14), UT_STRIP_NUMBER = BITS(13, 5), UT_STRIP_ADC = BITS(4, 0) };
enum { UT_ROW_BYTES = 32, UT_COUNT_BYTES = 8, UT_MIN_STRIP_BYTES = 24 /* a shorter bank has no hits */ };
enum { UT_COUNT_OVERFLOW = 255, UT_MAX_ADC = 31, UT_CLUSTER_STRIPS = 4 };

INLINE uint32_t ut_lane_count_byte(uint32_t lane)
{
    return lane < 4 ? 4 + lane : lane - 4;
}

/* Where a lane's strip number `k` is, in 16-bit words. */
INLINE uint32_t ut_lane_word(uint32_t lane, uint32_t k)
{
    return UT_COUNT_BYTES / 2 + UT_ROW_BYTES / 2 * (k / 2) + 2 * (UT_LANES - 1 - lane) + k % 2;
}

/* A cluster's ADC-weighted centre, to the nearest 1 / `steps` of a strip, halves up. `moment` is the sum of
 * strip times ADC. */
INLINE uint32_t ut_cluster_centre(uint32_t moment, uint32_t adc_sum, uint32_t steps)
{
    return (2 * steps * moment + adc_sum) / (2 * adc_sum);
}

/* The line at coordinate q, in strips, is x = x0 + dxdy * y, from y_begin up to y_begin + length_y. */
typedef struct {
    float x, x_per_strip; /* x0 */
    float y, y_per_strip; /* y_begin */
    float z, z_per_strip;
    float length_y, dxdy;
    float pitch, weight; /* weight is 1 / variance of x */
    uint32_t id;         /* the LHCbID of strip 0 */
    uint32_t layer;
    uint32_t flipped; /* its strips are numbered against q: see ut_flip */
    uint32_t lane;    /* UT_LANES * board + lane, or UT_NOT_CONNECTED */
} UtSector;

typedef struct {
    uint32_t bank_version, n_boards;
    uint32_t layer_sectors[UT_LAYERS + 1];           /* the first sector of each */
    float layer_z[UT_LAYERS], layer_dxdy[UT_LAYERS]; /* means over its sectors */
    uint16_t lane_sectors[UT_MAX_BOARDS * UT_LANES]; /* or UT_NOT_CONNECTED */
    UtSector sectors[UT_SECTORS];                    /* by layer, then stave in ascending x, then y */
} UtGeometry;

/* Turns a strip number into the coordinate q, and back. */
INLINE float ut_flip(const UtSector *sector, float strip)
{
    return sector->flipped ? (float)UT_STRIPS - strip : strip;
}

INLINE float ut_strip_x(const UtSector *sector, float q)
{
    return fmaf(q, sector->x_per_strip, sector->x);
}

INLINE float ut_strip_y_begin(const UtSector *sector, float q)
{
    return fmaf(q, sector->y_per_strip, sector->y);
}

INLINE float ut_strip_z(const UtSector *sector, float q)
{
    return fmaf(q, sector->z_per_strip, sector->z);
}

/* The coordinate q of a point in the sector's plane. Strip n spans ut_flip(n) - 0.5 to ut_flip(n) + 0.5. */
INLINE float ut_coordinate(const UtSector *sector, float x, float y)
{
    return (fmaf(-sector->dxdy, y, x) - sector->x) / sector->x_per_strip;
}

/* ut_tables.bin: what the fringe field does between the VELO and the middle of the UT. */
enum { UT_TABLE_SLOPES = 31, UT_TABLE_ORIGINS = 11, UT_TABLE_STARTS = 11 };

typedef struct {
    /* Scales a deflection seen in a layer to UT_MIDDLE_Z, at |ty| = 0.01 i. */
    float deflection_scale[UT_TABLE_SLOPES][UT_LAYERS];
    /* In T m, positive for a field that points down: [k][j][i] is counted from z = 80 k, along a line of
     * ty = 0.02 i - 0.3 that crosses y = 0 at z = 50 j - 250. */
    float field_integral[UT_TABLE_STARTS][UT_TABLE_ORIGINS][UT_TABLE_SLOPES];
} UtTables;
