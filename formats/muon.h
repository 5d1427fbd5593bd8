/* The muon system's tiles, banks and geometry. Four stations (M2 to M5) of four concentric regions, each
 * twice the size of the one inside, in four quarters: 64 zones. A grid (gx, gy) cuts a zone into 2 gx
 * columns and 2 gy rows, counted from the beam, less the gx by gy tiles nearest to it. A zone is read out as
 * pads, or as x and y strips whose crossings are the pads. Lengths in mm. Usable in kernels. */
#pragma once

#include "formats/event_banks.h"

enum { MUON_STATIONS = 4, MUON_REGIONS = 4, MUON_QUARTERS = 4, MUON_ZONES = 64, MUON_MAX_TILES = 81920 };

/* A tile word names a pad or a strip. The word 0 means that nothing is connected. */
enum {
    MUON_TILE_GY = BITS(28, 24),
    MUON_TILE_GX = BITS(23, 18),
    MUON_TILE_PLACE = BITS(17, 0), /* all that follows */
    MUON_TILE_ZONE = BITS(17, 12), /* the next three */
    MUON_TILE_STATION = BITS(17, 16),
    MUON_TILE_REGION = BITS(15, 14),
    MUON_TILE_QUARTER = BITS(13, 12), /* signs of x and y: ++, +-, --, -+ */
    MUON_TILE_NX = BITS(11, 5),
    MUON_TILE_NY = BITS(4, 0),
};

typedef struct {
    uint32_t gx, gy;
} MuonGrid;

INLINE uint32_t muon_tile(uint32_t zone, MuonGrid grid, uint32_t nx, uint32_t ny)
{
    return bits_put(grid.gy, MUON_TILE_GY) | bits_put(grid.gx, MUON_TILE_GX) |
           bits_put(zone, MUON_TILE_ZONE) | bits_put(nx, MUON_TILE_NX) | bits_put(ny, MUON_TILE_NY);
}

INLINE uint32_t muon_id(uint32_t tile)
{
    const uint32_t layout = bits_get(tile, MUON_TILE_GX) + 50 * bits_get(tile, MUON_TILE_GY);
    return bits_put(LHCB_ID_MUON, LHCB_ID_DETECTOR) | layout << 18 | bits_get(tile, MUON_TILE_PLACE);
}

INLINE uint32_t muon_zone(uint32_t station, uint32_t region, uint32_t quarter)
{
    return (station * MUON_REGIONS + region) * MUON_QUARTERS + quarter;
}

INLINE float muon_quarter_sign_x(uint32_t quarter)
{
    return quarter < 2 ? 1.0f : -1.0f;
}

INLINE float muon_quarter_sign_y(uint32_t quarter)
{
    return quarter == 0 || quarter == 3 ? 1.0f : -1.0f;
}

INLINE uint32_t muon_grid_tiles(MuonGrid grid)
{
    return 3 * grid.gx * grid.gy;
}

/* A tile's number within its zone, row by row. */
INLINE uint32_t muon_grid_cell(MuonGrid grid, uint32_t nx, uint32_t ny)
{
    return ny < grid.gy ? (ny - 1) * grid.gx + nx : (2 * ny - grid.gy) * grid.gx + nx;
}

/* The inverse of muon_grid_cell. */
INLINE uint32_t muon_cell_tile(uint32_t zone, MuonGrid grid, uint32_t cell)
{
    const uint32_t n_beside = grid.gx * grid.gy, above = cell - n_beside;
    return cell < n_beside ? muon_tile(zone, grid, grid.gx + cell % grid.gx, cell / grid.gx)
                           : muon_tile(zone, grid, above % (2 * grid.gx), grid.gy + above / (2 * grid.gx));
}

enum { MUON_ADDRESS_VERSION = 2, MUON_LINK_VERSION = 3 };

/* Version 2, in 16-bit words: a count of pads and a 0, those pads (which nothing reads) padded to an even
 * number, then groups that each are a count and that many hits. The source ID is the board. */
enum { MUON_WORD_TIME = BITS(15, 12), MUON_WORD_ADDRESS = BITS(11, 0) };
enum { MUON_BOARDS = 10, MUON_BOARD_ADDRESSES = 4096, MUON_GROUPS = 4 };

/* Version 3, in bytes: flags, a mask of links if they say so, error bytes in a flagged bank, then a frame
 * for each link. A frame, in hexadecimal digits, is its length in bytes less one, a map of its channels, and
 * a time for each of the first that fired. */
enum { MUON_SOURCE_HALF = BITS(7, 0), MUON_FLAG_SYNCHRONISATION = BIT(4), MUON_FLAG_LINK_MASK = BIT(5) };
enum {
    MUON_HALF_BOARDS = 44,
    MUON_LINKS = 24,
    MUON_LINK_CHANNELS = 48,
    MUON_MASK_BYTES = 3,
    MUON_ERROR_BYTES = 3,
    MUON_MAP_DIGITS = 12,
    MUON_MIN_FRAME_BYTES = 7, /* unless it is empty, and one byte */
    MUON_FRAME_TIMES = 12,
};

/* An address is a channel of the whole readout: board and address, or half board, link and channel. */
enum { MUON_ADDRESSES = MUON_HALF_BOARDS * MUON_LINKS * MUON_LINK_CHANNELS, MUON_NOT_CONNECTED = 0xFFFF };

INLINE uint32_t muon_link_address(uint32_t half_board, uint32_t link)
{
    return (half_board * MUON_LINKS + link) * MUON_LINK_CHANNELS;
}

typedef enum { MUON_PADS, MUON_X_STRIPS, MUON_Y_STRIPS, MUON_TABLES } MuonTable;

/* For each step of a grid's gy, the file has this many tile sizes in a region. */
enum { MUON_SIZES_PER_ROW = 24 };

typedef struct {
    float x, y, z, dx, dy; /* centre and half sizes */
} MuonPosition;

/* A region of a station. Where pads are read directly, its three tables are one. */
typedef struct {
    MuonGrid grids[MUON_TABLES];
    uint32_t first[MUON_TABLES]; /* in `positions` */
    uint32_t direct;
} MuonRegion;

typedef struct {
    uint32_t version;
    MuonRegion regions[MUON_STATIONS * MUON_REGIONS];
    /* Means over each station's pads: its z, and the half width and half height of its beam hole. */
    float station_z[MUON_STATIONS], station_width[MUON_STATIONS], station_height[MUON_STATIONS];
    uint32_t n_links[MUON_HALF_BOARDS];
    uint32_t address_tiles[MUON_ADDRESSES];
    uint16_t tile_addresses[MUON_MAX_TILES]; /* by muon_tile_index; MUON_NOT_CONNECTED for a crossed pad */
    MuonPosition positions[MUON_MAX_TILES];  /* by muon_tile_index */
} MuonGeometry;

INLINE const MuonRegion *muon_tile_region(const MuonGeometry *geometry, uint32_t tile)
{
    return &geometry->regions[bits_get(tile, MUON_TILE_ZONE) / MUON_QUARTERS];
}

/* MUON_TABLES if the geometry has no such tile. */
INLINE MuonTable muon_tile_table(const MuonGeometry *geometry, uint32_t tile)
{
    const uint32_t zone = bits_get(tile, MUON_TILE_ZONE);
    const uint32_t nx = bits_get(tile, MUON_TILE_NX), ny = bits_get(tile, MUON_TILE_NY);
    for (uint32_t table = 0; table < MUON_TABLES; table++) {
        const MuonGrid grid = muon_tile_region(geometry, tile)->grids[table];
        if (tile == muon_tile(zone, grid, nx, ny) && nx < 2 * grid.gx && ny < 2 * grid.gy &&
            (nx >= grid.gx || ny >= grid.gy))
            return (MuonTable)table;
    }
    return MUON_TABLES;
}

INLINE uint32_t muon_tile_index(const MuonGeometry *geometry, MuonTable table, uint32_t tile)
{
    const MuonRegion *region = muon_tile_region(geometry, tile);
    const MuonGrid grid = region->grids[table];
    return region->first[table] + muon_grid_tiles(grid) * bits_get(tile, MUON_TILE_QUARTER) +
           muon_grid_cell(grid, bits_get(tile, MUON_TILE_NX), bits_get(tile, MUON_TILE_NY));
}

/* The tile of a coarser grid that holds this one. */
INLINE uint32_t muon_tile_within(uint32_t tile, MuonGrid coarse)
{
    return muon_tile(bits_get(tile, MUON_TILE_ZONE), coarse,
                     bits_get(tile, MUON_TILE_NX) * coarse.gx / bits_get(tile, MUON_TILE_GX),
                     bits_get(tile, MUON_TILE_NY) * coarse.gy / bits_get(tile, MUON_TILE_GY));
}

/* The pad that the line through (x, y) at the station's mean z meets, or 0. For the host. */
uint32_t muon_pad_crossed(const MuonGeometry *geometry, uint32_t station, float x, float y, float tx,
                          float ty);
