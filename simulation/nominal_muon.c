/* The nominal muon system. Each station is one plane, where the real chambers stand in four. */
#include "formats/muon.h"
#include "simulation/nominal_files.h"

enum { N_REGIONS = MUON_STATIONS * MUON_REGIONS };

/* Its z on the beam, and the half width and half height of its beam hole. */
static const struct {
    double z, width, height;
} STATIONS[MUON_STATIONS] = {
    {15261.5, 306, 252.5}, {16467.3, 330, 272.3}, {17660.5, 354, 292.2}, {18869, 378, 312}};

/* For region `k` of all 16. */
static MuonGrid region_grid(uint32_t version, uint32_t k, MuonTable table)
{
    /* The x strips and the y strips, which are equal where pads are read directly. */
    static const MuonGrid fine[MUON_REGIONS][2] = {
        {{48, 1}, {8, 8}}, {{48, 2}, {4, 8}}, {{48, 2}, {2, 8}}, {{48, 2}, {2, 8}}};
    static const MuonGrid coarse[MUON_REGIONS][2] = {
        {{12, 8}, {12, 8}}, {{12, 2}, {4, 8}}, {{12, 2}, {2, 8}}, {{12, 2}, {2, 8}}};
    static const MuonGrid new_m2[MUON_REGIONS][2] = {
        {{48, 1}, {8, 8}}, {{48, 2}, {4, 16}}, {{48, 8}, {48, 8}}, {{48, 8}, {48, 8}}};
    const uint32_t station = k / MUON_REGIONS, region = k % MUON_REGIONS;
    const MuonGrid *strips = station < 2 ? fine[region] : coarse[region];
    if (version == MUON_LINK_VERSION && station == 0)
        strips = new_m2[region];
    if (version == MUON_LINK_VERSION && k == N_REGIONS - 1)
        strips = coarse[0];
    return table == MUON_PADS ? (MuonGrid){strips[0].gx, strips[1].gy} : strips[table == MUON_Y_STRIPS];
}

static MuonPosition tile_position(uint32_t tile)
{
    const uint32_t station = bits_get(tile, MUON_TILE_STATION), quarter = bits_get(tile, MUON_TILE_QUARTER);
    const double scale = 1 << bits_get(tile, MUON_TILE_REGION);
    const double dx = scale * STATIONS[station].width / (2 * bits_get(tile, MUON_TILE_GX));
    const double dy = scale * STATIONS[station].height / (2 * bits_get(tile, MUON_TILE_GY));
    const double y = muon_quarter_sign_y(quarter) * dy * (2 * bits_get(tile, MUON_TILE_NY) + 1);
    return (MuonPosition){muon_quarter_sign_x(quarter) * dx * (2 * bits_get(tile, MUON_TILE_NX) + 1), y,
                          STATIONS[station].z + NOMINAL_TILT * y, dx, dy};
}

static void put_sizes(Bytes *file, const MuonGrid *grids, bool heights)
{
    uint64_t count = 0;
    for (uint32_t k = 0; k < N_REGIONS; k++)
        count += MUON_SIZES_PER_ROW * grids[k].gy;
    BYTES_PUT(file, uint64_t, count);
    for (uint32_t k = 0; k < N_REGIONS; k++) {
        const MuonPosition any = tile_position(muon_cell_tile(k * MUON_QUARTERS, grids[k], 0));
        for (uint32_t i = 0; i < MUON_SIZES_PER_ROW * grids[k].gy; i++)
            BYTES_PUT(file, float, heights ? any.dy : any.dx);
    }
}

static void put_centres(Bytes *file, const MuonGrid *grids, uint32_t station, uint32_t count)
{
    const size_t centre_size = 3 * sizeof(float);
    BYTES_PUT(file, uint64_t, count);
    for (uint32_t zone = muon_zone(station, 0, 0); zone < muon_zone(station + 1, 0, 0); zone++) {
        const MuonGrid grid = grids[zone / MUON_QUARTERS];
        for (uint32_t cell = 0; cell < muon_grid_tiles(grid); cell++, count--) {
            const MuonPosition position = tile_position(muon_cell_tile(zone, grid, cell));
            bytes_append(file, &position, centre_size);
        }
    }
    bytes_append_zeros(file, count * centre_size);
}

static void put_table(Bytes *file, uint32_t version, MuonTable table)
{
    MuonGrid grids[N_REGIONS];
    uint32_t gx[N_REGIONS], gy[N_REGIONS], firsts[N_REGIONS], counts[MUON_STATIONS] = {0};
    for (uint32_t k = 0; k < N_REGIONS; k++) {
        grids[k] = region_grid(version, k, table);
        gx[k] = grids[k].gx;
        gy[k] = grids[k].gy;
        firsts[k] = counts[k / MUON_REGIONS];
        counts[k / MUON_REGIONS] += MUON_QUARTERS * muon_grid_tiles(grids[k]);
    }
    BYTES_PUT(file, uint64_t, N_REGIONS);
    bytes_append(file, gx, sizeof gx);
    BYTES_PUT(file, uint64_t, N_REGIONS);
    bytes_append(file, gy, sizeof gy);
    put_sizes(file, grids, false);
    put_sizes(file, grids, true);
    BYTES_PUT(file, uint64_t, N_REGIONS);
    bytes_append(file, firsts, sizeof firsts);
    BYTES_PUT(file, uint64_t, MUON_STATIONS);
    /* In version 2, every station's list of pads is as long as the first. */
    const bool padded = version == MUON_ADDRESS_VERSION && table == MUON_PADS;
    for (uint32_t station = 0; station < MUON_STATIONS; station++)
        put_centres(file, grids, station, counts[padded ? 0 : station]);
}

/* Lists a zone's strips, or its direct pads, and gives how many they are. */
static uint32_t list_channels(uint32_t *tiles, uint32_t version, uint32_t zone)
{
    const MuonGrid x = region_grid(version, zone / MUON_QUARTERS, MUON_X_STRIPS);
    const MuonGrid y = region_grid(version, zone / MUON_QUARTERS, MUON_Y_STRIPS);
    uint32_t count = 0;
    for (uint32_t cell = 0; cell < muon_grid_tiles(x); cell++)
        tiles[count++] = muon_cell_tile(zone, x, cell);
    for (uint32_t cell = 0; x.gx != y.gx && cell < muon_grid_tiles(y); cell++)
        tiles[count++] = muon_cell_tile(zone, y, cell);
    return count;
}

/* A board reads one quarter of M2, or two of another station. */
static void put_boards(Bytes *file)
{
    BYTES_PUT(file, uint64_t, MUON_BOARDS);
    for (uint32_t station = 0; station < MUON_STATIONS; station++) {
        const uint32_t n_quarters = station == 0 ? 1 : 2, n_addresses = station < 2 ? 1536 : 960;
        for (uint32_t quarter = 0; quarter < MUON_QUARTERS; quarter++) {
            uint32_t tiles[MUON_BOARD_ADDRESSES] = {0}, count = 0;
            for (uint32_t region = 0; region < MUON_REGIONS; region++)
                count +=
                    list_channels(tiles + count, MUON_ADDRESS_VERSION, muon_zone(station, region, quarter));
            if (quarter % n_quarters == 0)
                BYTES_PUT(file, uint64_t, n_quarters * n_addresses);
            bytes_append(file, tiles, n_addresses * sizeof *tiles);
        }
    }
}

/* As the file has it. */
typedef struct {
    uint32_t board_stations[MUON_HALF_BOARDS / 2], n_links[MUON_HALF_BOARDS];
    uint32_t link_regions[MUON_HALF_BOARDS * MUON_LINKS], link_quarters[MUON_HALF_BOARDS * MUON_LINKS];
    uint32_t tiles[MUON_ADDRESSES];
} Links;

/* A link reads one zone, and a board one side of one station. */
static void put_links(Bytes *file)
{
    enum { BOARD_LINKS = 2 * MUON_LINKS };
    Links links = {0};
    uint32_t link = 0;
    for (uint32_t i = 0; i < MUON_ZONES; i++) {
        const uint32_t station = i / 16, quarter = i / MUON_REGIONS % MUON_QUARTERS,
                       region = i % MUON_REGIONS;
        if (quarter % 2 == 0 && region == 0)
            link = (link + BOARD_LINKS - 1) / BOARD_LINKS * BOARD_LINKS;
        const uint32_t count = list_channels(links.tiles + link * MUON_LINK_CHANNELS, MUON_LINK_VERSION,
                                             muon_zone(station, region, quarter));
        for (uint32_t channel = 0; channel < count; channel += MUON_LINK_CHANNELS, link++) {
            links.board_stations[link / BOARD_LINKS] = station;
            links.n_links[link / MUON_LINKS]++;
            links.link_regions[link] = region;
            links.link_quarters[link] = quarter;
        }
    }
    bytes_append(file, &links, sizeof links);
}

void nominal_muon(uint32_t bank_version, Bytes *cabling, Bytes *tables)
{
    BYTES_PUT(cabling, uint32_t, bank_version);
    if (bank_version == MUON_ADDRESS_VERSION)
        put_boards(cabling);
    else
        put_links(cabling);
    BYTES_PUT(tables, uint32_t, bank_version);
    for (MuonTable table = 0; table < MUON_TABLES; table++)
        put_table(tables, bank_version, table);
}
