/* muon_tables.bin (the grids, and where each tile is) and muon_geometry.bin (which channel reads which). */
#include "formats/geometry.h"

enum { N_REGIONS = MUON_STATIONS * MUON_REGIONS };

/* One table of the file. */
typedef struct {
    uint32_t gx[N_REGIONS], gy[N_REGIONS], first[N_REGIONS];
    Cursor dx, dy, points[MUON_STATIONS];
} Table;

/* A count, and that many items. */
static Cursor take_list(Cursor *cursor, size_t item_size)
{
    const uint64_t count = cursor_u64(cursor);
    const uint8_t *items = cursor_take(cursor, count, item_size);
    return cursor_over(items, items ? count * item_size : 0);
}

static Status read_region_list(Cursor *cursor, uint32_t *out, Error *err)
{
    TRY(geometry_expect(cursor_u64(cursor), N_REGIONS, "the number of regions", err));
    cursor_read(cursor, out, N_REGIONS * sizeof *out);
    return STATUS_OK;
}

static Status parse_table(Cursor *cursor, Table *table, Error *err)
{
    TRY(read_region_list(cursor, table->gx, err));
    TRY(read_region_list(cursor, table->gy, err));
    size_t n_sizes = 0;
    for (size_t k = 0; k < N_REGIONS; k++) {
        TRY(geometry_expect_range(table->gx[k], 1, 49, "a grid's number of columns", err));
        TRY(geometry_expect_range(table->gy[k], 1, 16, "a grid's number of rows", err));
        n_sizes += MUON_SIZES_PER_ROW * table->gy[k];
    }
    table->dx = take_list(cursor, sizeof(float));
    table->dy = take_list(cursor, sizeof(float));
    TRY(geometry_expect(table->dx.size / sizeof(float), n_sizes, "the number of tile widths", err));
    TRY(geometry_expect(table->dy.size / sizeof(float), n_sizes, "the number of tile heights", err));
    TRY(read_region_list(cursor, table->first, err));
    TRY(geometry_expect(cursor_u64(cursor), MUON_STATIONS, "the number of stations", err));
    for (size_t station = 0; station < MUON_STATIONS; station++)
        table->points[station] = take_list(cursor, 3 * sizeof(float));
    return STATUS_OK;
}

static float float_at(Cursor list, size_t index)
{
    float value;
    memcpy(&value, list.data + index * sizeof value, sizeof value);
    return value;
}

static Status read_positions(const Table *table, uint32_t k, MuonPosition *out, Error *err)
{
    const MuonGrid grid = {table->gx[k], table->gy[k]};
    const Cursor points = table->points[k / MUON_REGIONS];
    size_t point = table->first[k], first_size = 0;
    if (point + MUON_QUARTERS * muon_grid_tiles(grid) > points.size / (3 * sizeof(float)))
        return FAIL(err, "station %u has too few tiles for its grids", k / MUON_REGIONS);
    for (uint32_t before = 0; before < k; before++)
        first_size += MUON_SIZES_PER_ROW * table->gy[before];
    /* Each half of gx tiles in a row shares its sizes, and the halves are in the order of the tiles. */
    for (uint32_t run = 0; run < MUON_QUARTERS * 3 * grid.gy; run++) {
        for (uint32_t i = 0; i < grid.gx; i++, point++) {
            const size_t size = first_size + 2 * run + (2 * i >= grid.gx);
            const MuonPosition at = {float_at(points, 3 * point), float_at(points, 3 * point + 1),
                                     float_at(points, 3 * point + 2), float_at(table->dx, size),
                                     float_at(table->dy, size)};
            if (!(fabsf(at.x) < 1e4f && fabsf(at.y) < 1e4f && at.z > 1e4f && at.z < 3e4f && at.dx > 0 &&
                  at.dx < 1e4f && at.dy > 0 && at.dy < 1e4f))
                return FAIL(err,
                            "a tile of station %u is at (%g, %g, %g) with half sizes %g and %g, expected it "
                            "in the muon system",
                            k / MUON_REGIONS, at.x, at.y, at.z, at.dx, at.dy);
            *out++ = at;
        }
    }
    return STATUS_OK;
}

static Status read_region(const Table *tables, uint32_t k, MuonGeometry *muon, uint32_t *n_tiles, Error *err)
{
    MuonRegion *region = &muon->regions[k];
    for (MuonTable table = 0; table < MUON_TABLES; table++)
        region->grids[table] = (MuonGrid){tables[table].gx[k], tables[table].gy[k]};
    const MuonGrid pads = region->grids[MUON_PADS], x = region->grids[MUON_X_STRIPS],
                   y = region->grids[MUON_Y_STRIPS];
    region->direct = x.gx == y.gx && x.gy == y.gy;
    if (pads.gx != x.gx || pads.gy != y.gy || x.gx % y.gx != 0 || y.gy % x.gy != 0 ||
        (!region->direct && (x.gx == y.gx || x.gy == y.gy)))
        return FAIL(err,
                    "in region %u of station %u, strips of %ux%u and %ux%u do not cross into pads of %ux%u",
                    k % MUON_REGIONS, k / MUON_REGIONS, x.gx, x.gy, y.gx, y.gy, pads.gx, pads.gy);
    for (MuonTable table = 0; table < MUON_TABLES; table++) {
        if (region->direct && table != MUON_PADS) {
            region->first[table] = region->first[MUON_PADS];
            continue;
        }
        region->first[table] = *n_tiles;
        *n_tiles += MUON_QUARTERS * muon_grid_tiles(region->grids[table]);
        TRY(geometry_expect_range(*n_tiles, 0, MUON_MAX_TILES, "the number of tiles", err));
        TRY(read_positions(&tables[table], k, &muon->positions[region->first[table]], err));
    }
    return STATUS_OK;
}

/* A region's pads lie, on average, 7/6 of its inner half width from the beam. */
static void measure_station(MuonGeometry *muon, uint32_t station)
{
    double z = 0, width = 0, height = 0;
    for (uint32_t r = 0; r < MUON_REGIONS; r++) {
        const MuonRegion *region = &muon->regions[station * MUON_REGIONS + r];
        const uint32_t n_pads = MUON_QUARTERS * muon_grid_tiles(region->grids[MUON_PADS]);
        const double share = 1.0 / (MUON_REGIONS * n_pads), scale = share * 6 / 7 / (1 << r);
        for (uint32_t i = 0; i < n_pads; i++) {
            const MuonPosition *pad = &muon->positions[region->first[MUON_PADS] + i];
            z += share * pad->z;
            width += scale * fabsf(pad->x);
            height += scale * fabsf(pad->y);
        }
    }
    muon->station_z[station] = (float)z;
    muon->station_width[station] = (float)width;
    muon->station_height[station] = (float)height;
}

static Status parse_tables(Cursor *cursor, void *out, Error *err)
{
    MuonGeometry *muon = out;
    Table tables[MUON_TABLES];
    memset(muon, 0, sizeof *muon);
    muon->version = cursor_u32(cursor);
    TRY(geometry_expect_range(muon->version, MUON_ADDRESS_VERSION, MUON_LINK_VERSION, "the version", err));
    for (MuonTable table = 0; table < MUON_TABLES; table++)
        TRY(parse_table(cursor, &tables[table], err));
    uint32_t n_tiles = 0;
    for (uint32_t k = 0; k < N_REGIONS; k++)
        TRY(read_region(tables, k, muon, &n_tiles, err));
    for (uint32_t station = 0; station < MUON_STATIONS; station++)
        measure_station(muon, station);
    return STATUS_OK;
}

static Status connect_channels(Cursor *cursor, MuonGeometry *muon, uint32_t first, uint32_t count, Error *err)
{
    for (uint32_t address = first; address < first + count; address++) {
        const uint32_t tile = muon->address_tiles[address] = cursor_u32(cursor);
        if (tile == 0)
            continue;
        const MuonTable table = muon_tile_table(muon, tile);
        if (table == MUON_TABLES || (table == MUON_PADS && !muon_tile_region(muon, tile)->direct))
            return FAIL(err, "byte %zu: tile 0x%X is not a strip or a direct pad of %s", cursor->position - 4,
                        tile, GEOMETRY_FILE_NAMES[GEOMETRY_MUON_TABLES]);
        muon->tile_addresses[muon_tile_index(muon, table, tile)] = (uint16_t)address;
    }
    return STATUS_OK;
}

static Status parse_links(Cursor *cursor, MuonGeometry *muon, Error *err)
{
    /* The boards' stations, and the links' regions and quarters, repeat what the tile words say. */
    cursor_take(cursor, MUON_HALF_BOARDS / 2, sizeof(uint32_t));
    cursor_read(cursor, muon->n_links, sizeof muon->n_links);
    cursor_take(cursor, 2 * MUON_HALF_BOARDS * MUON_LINKS, sizeof(uint32_t));
    for (uint32_t half = 0; half < MUON_HALF_BOARDS; half++) {
        const uint32_t n_links = muon->n_links[half];
        TRY(geometry_expect_range(n_links, 0, MUON_LINKS, "a board's number of links", err));
        TRY(connect_channels(cursor, muon, muon_link_address(half, 0), n_links * MUON_LINK_CHANNELS, err));
        cursor_take(cursor, (MUON_LINKS - n_links) * MUON_LINK_CHANNELS, sizeof(uint32_t));
    }
    return STATUS_OK;
}

static Status parse_cabling(Cursor *cursor, void *out, Error *err)
{
    MuonGeometry *muon = out;
    memset(muon->tile_addresses, 0xFF, sizeof muon->tile_addresses);
    const uint32_t version = cursor_u32(cursor);
    if (version != muon->version)
        return FAIL(err, "the version is %u, expected %u as in %s", version, muon->version,
                    GEOMETRY_FILE_NAMES[GEOMETRY_MUON_TABLES]);
    if (version == MUON_LINK_VERSION)
        return parse_links(cursor, muon, err);
    TRY(geometry_expect(cursor_u64(cursor), MUON_BOARDS, "the number of boards", err));
    for (uint32_t board = 0; board < MUON_BOARDS; board++) {
        const uint64_t count = cursor_u64(cursor);
        TRY(geometry_expect_range(count, 0, MUON_BOARD_ADDRESSES, "a board's number of addresses", err));
        TRY(connect_channels(cursor, muon, board * MUON_BOARD_ADDRESSES, (uint32_t)count, err));
    }
    return STATUS_OK;
}

Status geometry_read_muon(Geometry *geometry, MuonGeometry *out, Error *err)
{
    TRY(geometry_parse(geometry, GEOMETRY_MUON_TABLES, parse_tables, out, err));
    return geometry_parse(geometry, GEOMETRY_MUON, parse_cabling, out, err);
}
