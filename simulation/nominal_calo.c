/* The nominal ECAL. Each card reads 32 cells in a row of numbers, and each later bank three such cards. */
#include "formats/calo.h"
#include "simulation/nominal_files.h"

#define MODULE_SIZE 121.9
#define SINE 0.003600992 /* of the wall's tilt */
#define COSINE 0.9999935

enum { N_CARDS = CALO_CELLS / CALO_CARD_CHANNELS, FIRST_CODE = 129 };
static const double PLANE_DISTANCES[CALO_PLANES] = {12602.917, 12650.417, 13034.917};

typedef struct {
    uint16_t neighbours[CALO_CELLS][CALO_NEIGHBOURS];
    float centres[CALO_CELLS][2], gains[CALO_CELLS];
} Cells;

/* Looks just outside the cell, at its corners and at both ends of each side: no cell is so much smaller than
 * its neighbour that it could hide between them. The centre and the size are in modules. */
static void find_neighbours(uint32_t cell, double x, double y, double size, uint16_t *neighbours)
{
    static const double probes[] = {-0.51, -0.49, 0.49, 0.51};
    size_t count = 0;
    memset(neighbours, 0xFF, CALO_NEIGHBOURS * sizeof *neighbours);
    for (size_t i = 0; i < 16; i++) {
        const uint32_t found = calo_wall_cell(x + size * probes[i % 4], y + size * probes[i / 4]);
        bool is_new = found != cell && found != CALO_NONE;
        for (size_t k = 0; k < count; k++)
            is_new &= neighbours[k] != found;
        if (is_new)
            neighbours[count++] = (uint16_t)found;
    }
}

static void measure_area(Cells *cells, uint32_t number)
{
    const CaloArea area = CALO_AREA_TABLE[number];
    const double size = 1.0 / (number + 1);
    for (int32_t row = -area.height; row < area.height; row++) {
        for (int32_t column = -area.width; column < area.width; column++) {
            const uint32_t cell = calo_area_cell(area, column, row);
            if (cell == CALO_NONE)
                continue;
            find_neighbours(cell, (column + 0.5) * size, (row + 0.5) * size, size, cells->neighbours[cell]);
            const double x = (column + 0.5) * size * MODULE_SIZE;
            const double y = COSINE * (row + 0.5) * size * MODULE_SIZE - 0.19;
            const double z = (PLANE_DISTANCES[CALO_SHOWER_MAXIMUM] + SINE * y) / COSINE;
            cells->centres[cell][0] = x;
            cells->centres[cell][1] = y;
            /* A count is about the same transverse energy everywhere. */
            cells->gains[cell] = 2.424 * sqrt(1 + z * z / (x * x + y * y)) + 1.715;
        }
    }
}

static void put_list(Bytes *file, const void *items, size_t size, size_t item_size)
{
    BYTES_PUT(file, uint32_t, size / item_size);
    bytes_append(file, items, size);
}

static void put_wall(Bytes *file)
{
    const float to_local[3][4] = {{1, 0, 0, 0}, {0, COSINE, SINE, -46.380}, {0, -SINE, COSINE, -12932.417}};
    CaloPlane planes[CALO_PLANES];
    for (size_t plane = 0; plane < CALO_PLANES; plane++)
        planes[plane] = (CaloPlane){0, -SINE, COSINE, -PLANE_DISTANCES[plane]};
    put_list(file, to_local, sizeof to_local, sizeof(float));
    put_list(file, planes, sizeof planes, sizeof(float));
    BYTES_PUT(file, float, MODULE_SIZE);
    BYTES_PUT(file, uint32_t, CALO_AREAS + 1);
    for (size_t area = 0; area < CALO_AREAS; area++)
        BYTES_PUT(file, int32_t, CALO_AREA_TABLE[area].first_cell);
    BYTES_PUT(file, uint32_t, CALO_CELLS);
}

static void put_slots(Bytes *file)
{
    int32_t ids[CALO_BOARDS * CALO_SLOTS], cards[CALO_BOARDS * CALO_SLOTS];
    for (int32_t slot = 0; slot < CALO_BOARDS * CALO_SLOTS; slot++) {
        const bool has_bank = slot - slot % CALO_SLOTS < N_CARDS;
        ids[slot] = slot < N_CARDS ? FIRST_CODE + slot : 0;
        cards[slot] = slot < N_CARDS ? slot : has_bank ? CALO_FILE_EMPTY_SLOT : CALO_FILE_NO_BANK;
    }
    put_list(file, ids, sizeof ids, sizeof *ids);
    put_list(file, cards, sizeof cards, sizeof *cards);
}

void nominal_calo(uint32_t bank_version, Bytes *file)
{
    const bool packed = bank_version < CALO_BIG_ENDIAN_VERSION;
    const uint32_t header[] = {packed ? 3 : 4, packed ? FIRST_CODE : 0, CALO_CARD_CHANNELS, CALO_CELLS};
    bytes_append(file, header, sizeof header);
    BYTES_PUT(file, float, 0.4f);
    BYTES_PUT(file, uint32_t, CALO_CELLS);
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++)
        BYTES_PUT(file, uint16_t, cell);

    Cells cells;
    for (uint32_t area = 0; area < CALO_AREAS; area++)
        measure_area(&cells, area);
    put_list(file, cells.neighbours, sizeof cells.neighbours, sizeof(uint16_t));
    put_list(file, cells.centres, sizeof cells.centres, sizeof(float));
    put_list(file, cells.gains, sizeof cells.gains, sizeof(float));
    put_wall(file);
    if (!packed)
        put_slots(file);
}
