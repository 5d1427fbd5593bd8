/* The SciFi's channels, banks and geometry. Three stations of four layers (x, u, v, x); a layer has four
 * quarters of 5 or 6 modules, a module 4 mats, a mat 4 SiPMs, a SiPM 128 cells in two dies. A zone is the
 * lower or the upper half of a layer. Lengths in mm. Usable in kernels. */
#pragma once

#include "formats/event_banks.h"

enum {
    SCIFI_STATIONS = 3,
    SCIFI_LAYERS = 12,
    SCIFI_ZONES = 24,
    SCIFI_QUARTERS = 48,
    SCIFI_MAT_SLOTS = 1536, /* 1024 of them hold a mat */
    SCIFI_MAT_SIPMS = 4,
    SCIFI_MAT_CELLS = 512,
    SCIFI_SIPM_CELLS = 128,
    SCIFI_DIE_CELLS = 64,
    SCIFI_MAX_BANKS = 256,
    SCIFI_LINKS = 24, /* the SiPMs that a bank can read */
    SCIFI_NOT_CONNECTED = 0xFFFF,
};

/* The LHCbID. Its low bits are the channel. */
enum {
    SCIFI_ID_CHANNEL = BITS(19, 0),
    SCIFI_ID_STATION = BITS(19, 18), /* from 1 */
    SCIFI_ID_LAYER = BITS(17, 16),
    SCIFI_ID_UPPER = BIT(15),
    SCIFI_ID_POSITIVE_X = BIT(14),
    SCIFI_ID_MODULE = BITS(13, 11), /* counted outwards */
    SCIFI_ID_MAT = BITS(10, 9),
    SCIFI_ID_SIPM = BITS(8, 7),
    SCIFI_ID_CELL = BITS(6, 0),
};
enum { SCIFI_FIRST_CHANNEL = 1 << 18, SCIFI_END_CHANNEL = 1 << 20 };

INLINE uint32_t scifi_id(uint32_t channel)
{
    return bits_put(LHCB_ID_SCIFI, LHCB_ID_DETECTOR) | channel;
}

/* 2 * layer, plus 1 for y > 0. */
INLINE uint32_t scifi_zone(uint32_t channel)
{
    return (channel - SCIFI_FIRST_CHANNEL) >> 15;
}

INLINE uint32_t scifi_mat_slot(uint32_t channel)
{
    return (channel - SCIFI_FIRST_CHANNEL) / SCIFI_MAT_CELLS;
}

/* The channel of the mat's cell 0. */
INLINE uint32_t scifi_mat_channel(uint32_t slot)
{
    return SCIFI_FIRST_CHANNEL + slot * SCIFI_MAT_CELLS;
}

INLINE uint32_t scifi_quarter_modules(uint32_t layer)
{
    return layer < 8 ? 5 : 6;
}

INLINE bool scifi_channel_exists(uint32_t channel)
{
    return channel >= SCIFI_FIRST_CHANNEL && channel < SCIFI_END_CHANNEL &&
           bits_get(channel, SCIFI_ID_MODULE) < scifi_quarter_modules(scifi_zone(channel) / 2);
}

/* A bank is a header word, then 16-bit words in ascending order, then a 0 if their number is odd. */
enum {
    SCIFI_WORD_LINK = BITS(15, 9),
    SCIFI_WORD_CELL = BITS(8, 2),
    SCIFI_WORD_FRACTION = BIT(1),
    SCIFI_WORD_HALF_CELLS = BITS(8, 1), /* cell and fraction together */
    SCIFI_WORD_LINK_CELL = BITS(15, 2),
    SCIFI_WORD_WIDE = BIT(0),
};

/* A cluster of more than SCIFI_PIECE cells is wide, and cut into pieces of that many. Version 4 has a word
 * for each piece, version 5 for the first and the last, and later versions for its two edges. From version
 * 7 on, the geometry lists the banks' source IDs and links. */
enum { SCIFI_FIRST_VERSION = 4, SCIFI_PAIR_VERSION = 5, SCIFI_MAP_VERSION = 7, SCIFI_LAST_VERSION = 8 };
enum { SCIFI_PIECE = 4 };

/* The fraction bit of an opening word, from version 6 on. */
INLINE uint32_t scifi_opening_fraction(uint32_t version)
{
    return version != SCIFI_MAP_VERSION;
}

/* A cluster's hits, in half cells of its SiPM: a piece apart from `first` on, and one at `last`. */
typedef struct {
    uint32_t n_hits, first, last;
    uint32_t size; /* the pseudo-size: 4 for a narrow cluster, 5 to 8 cells, or 0 for a piece */
} ScifiCluster;

INLINE uint32_t scifi_cluster_hit(ScifiCluster cluster, uint32_t k)
{
    return k + 1 == cluster.n_hits ? cluster.last : cluster.first + 2 * SCIFI_PIECE * k;
}

/* The hits of two wide words of one link, the second in a higher cell. None if they make no pair. */
INLINE ScifiCluster scifi_pair_cluster(uint32_t version, uint32_t opening, uint32_t closing)
{
    const uint32_t first_cell = bits_get(opening, SCIFI_WORD_CELL);
    const uint32_t span = bits_get(closing, SCIFI_WORD_CELL) - first_cell;
    const uint32_t closing_fraction = bits_get(closing, SCIFI_WORD_FRACTION);
    ScifiCluster cluster;
    if (version == SCIFI_PAIR_VERSION) {
        const bool whole = span <= SCIFI_PIECE;
        cluster.n_hits = whole ? first_cell + span >= 2 : (span + 2 * SCIFI_PIECE - 1) / SCIFI_PIECE;
        cluster.first = bits_get(opening, SCIFI_WORD_HALF_CELLS);
        cluster.last = bits_get(closing, SCIFI_WORD_HALF_CELLS) - (whole ? SCIFI_PIECE : 0);
        cluster.size = whole ? 2 * span - 1 + closing_fraction : 0;
    } else {
        const uint32_t width = span + 2;
        const uint32_t n_pieces_before = width <= 2 * SCIFI_PIECE ? 0 : (width - 1) / SCIFI_PIECE;
        cluster.n_hits = closing_fraction && version != SCIFI_MAP_VERSION ? 0 : n_pieces_before + 1;
        cluster.first = 2 * first_cell + 1;
        cluster.last = 2 * first_cell + SCIFI_PIECE * n_pieces_before + width - 3;
        cluster.size = n_pieces_before ? 0 : width;
    }
    return cluster;
}

/* The fibre at u across the mat is the line x = x0 + dxdy * y, z = z0 + dzdy * y. It starts at its mirror,
 * near y = 0, and runs for length_y, which is negative in the lower half. */
typedef struct {
    float x, x_per_u; /* x0 */
    float z, z_per_u; /* z0 */
    float first_u, half_pitch, die_gap, sipm_pitch;
    float y, y_per_u; /* the mirror */
    float length_y, dxdy, dzdy;
    uint32_t unused[3]; /* a mat fills a cache line */
} ScifiMat;

typedef struct {
    uint32_t file_version;
    uint32_t has_shifts; /* see geometry_scifi_shifts */
    uint32_t n_banks;
    uint32_t sources[SCIFI_MAX_BANKS];                      /* ascending */
    uint16_t link_sipms[SCIFI_MAX_BANKS * SCIFI_LINKS];     /* channel / 128, or SCIFI_NOT_CONNECTED */
    uint16_t sipm_links[SCIFI_MAT_SLOTS * SCIFI_MAT_SIPMS]; /* the inverse, from the first channel on */
    float layer_z[SCIFI_LAYERS], layer_dxdy[SCIFI_LAYERS], layer_dzdy[SCIFI_LAYERS]; /* means; z at y = 0 */
    ScifiMat mats[SCIFI_MAT_SLOTS];
} ScifiGeometry;

INLINE bool scifi_geometry_carries(const ScifiGeometry *geometry, uint32_t version)
{
    return version >= SCIFI_FIRST_VERSION && version <= SCIFI_LAST_VERSION &&
           (version >= SCIFI_MAP_VERSION) == (geometry->file_version % 2 == 1);
}

/* The centre of a channel's cell, or with `fraction` 1 its upper edge. */
INLINE float scifi_cell_u(const ScifiMat *mat, uint32_t channel, uint32_t fraction)
{
    const uint32_t cell = bits_get(channel, SCIFI_ID_CELL);
    const float sipm_u =
        fmaf((float)(int32_t)bits_get(channel, SCIFI_ID_SIPM), mat->sipm_pitch, mat->first_u);
    const float die_u = fmaf((float)(int32_t)(cell / SCIFI_DIE_CELLS), mat->die_gap, sipm_u);
    return fmaf((float)(int32_t)(2 * cell + 1 + fraction), mat->half_pitch, die_u);
}

INLINE float scifi_fibre_x(const ScifiMat *mat, float u)
{
    return fmaf(u, mat->x_per_u, mat->x);
}

INLINE float scifi_fibre_z(const ScifiMat *mat, float u)
{
    return fmaf(u, mat->z_per_u, mat->z);
}

INLINE float scifi_fibre_mirror_y(const ScifiMat *mat, float u)
{
    return fmaf(u, mat->y_per_u, mat->y);
}

/* The u of a point in the mat's plane. */
INLINE float scifi_point_u(const ScifiMat *mat, float x, float y)
{
    return (fmaf(-mat->dxdy, y, x) - mat->x) / mat->x_per_u;
}

/* The cell at u, to add to scifi_mat_channel. NO_INDEX outside the mat, and between its dies. */
INLINE uint32_t scifi_cell_at(const ScifiMat *mat, float u)
{
    const float pitch = 2.0f * mat->half_pitch, die_width = pitch * (float)SCIFI_DIE_CELLS;
    const uint32_t sipm = float_to_bin((u - mat->first_u) / mat->sipm_pitch, SCIFI_MAT_SIPMS);
    const float in_sipm = u - fmaf((float)sipm, mat->sipm_pitch, mat->first_u);
    const uint32_t die = in_sipm >= die_width;
    const float in_die = die ? in_sipm - die_width - mat->die_gap : in_sipm;
    if (!(in_die >= 0.0f && in_die < die_width))
        return NO_INDEX;
    return sipm * SCIFI_SIPM_CELLS + die * SCIFI_DIE_CELLS + float_to_bin(in_die / pitch, SCIFI_DIE_CELLS);
}
