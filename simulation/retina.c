/* An isolated superpixel is clustered by itself. Elsewhere the boards look for a corner: a pixel, or a
 * diagonal pair, with nothing to its left or below. The cluster is what the 3 by 3 pixels from that corner
 * hold, so a larger one is cut short, or found once for each of its corners. */
#include "simulation/retina.h"

enum { BORDER_COLUMNS = 2, BORDER_ROWS = 1, WINDOW = 3 };

/* A place in a sensor, seen with left and right as its board has them. */
typedef struct {
    const RetinaGrid *grid;
    int column, row, rightwards;
} Corner;

static uint8_t *pattern_at(RetinaGrid *grid, int column, int row)
{
    return &grid->patterns[column + BORDER_COLUMNS][row + BORDER_ROWS];
}

static bool is_fired(Corner corner, int right, int up)
{
    const unsigned column = (unsigned)(corner.column + corner.rightwards * right + 2 * BORDER_COLUMNS);
    const unsigned row = (unsigned)(corner.row + up + 4 * BORDER_ROWS);
    return corner.grid->patterns[column / 2][row / 4] >> (column % 2 * 4 + row % 4) & 1;
}

static void add_pixel(RetinaFind *find, int column, int row)
{
    find->pixels[find->cluster.n_pixels].column = (uint16_t)column;
    find->pixels[find->cluster.n_pixels++].row = (uint16_t)row;
    find->cluster.column_sum += (uint32_t)column;
    find->cluster.row_sum += (uint32_t)row;
}

/* Its two columns always touch, so only an empty row parts two clusters. */
static void find_in_isolated(Superpixel at, Bytes *finds)
{
    RetinaFind find = {{.sensor = at.sensor, .isolated = true}};
    for (int row = 0; row <= 4; row++) {
        const unsigned pair = row < 4 ? at.pattern >> row & 0x11 : 0;
        if (pair & 0x01)
            add_pixel(&find, 2 * at.column, 4 * at.row + row);
        if (pair & 0x10)
            add_pixel(&find, 2 * at.column + 1, 4 * at.row + row);
        if (!pair && find.cluster.n_pixels) {
            bytes_append(finds, &find, sizeof find);
            find.cluster = (RetinaCluster){.sensor = at.sensor, .isolated = true};
        }
    }
}

static bool is_corner(Corner at)
{
    if (is_fired(at, -1, 0) || is_fired(at, -1, 1) || is_fired(at, 0, -1) || is_fired(at, 1, -1))
        return false;
    if (is_fired(at, 0, 0))
        return !is_fired(at, -1, -1);
    return is_fired(at, 1, 0) && is_fired(at, 0, 1) && !is_fired(at, -1, 2) && !is_fired(at, 2, -1);
}

/* Of the window's pixels, bit 4 * up + right, those that touch the corner's, directly or not. */
static unsigned connected_part(unsigned window)
{
    unsigned part = window & 1 ? 1 : 2;
    for (unsigned before = 0; part != before;) {
        before = part;
        part |= part << 1 | part >> 1;
        part = (part | part << 4 | part >> 4) & window;
    }
    return part;
}

static void find_at_corner(Corner at, uint8_t sensor, Bytes *finds)
{
    unsigned window = 0;
    for (int up = 0; up < WINDOW; up++)
        for (int right = 0; right < WINDOW; right++)
            window |= (unsigned)is_fired(at, right, up) << (4 * up + right);
    RetinaFind find = {{.sensor = sensor}};
    for (unsigned left = connected_part(window); left; left &= left - 1) {
        const int bit = __builtin_ctz(left);
        add_pixel(&find, at.column + at.rightwards * (bit % 4), at.row + bit / 4);
    }
    bytes_append(finds, &find, sizeof find);
}

static void find_at_corners(const RetinaGrid *grid, Superpixel at, Bytes *finds)
{
    const int place = at.sensor % VELO_SENSORS_PER_MODULE, rightwards = place == 1 || place == 2 ? -1 : 1;
    for (unsigned left = at.pattern; left; left &= left - 1) {
        const int bit = __builtin_ctz(left);
        Corner corner = {grid, 2 * at.column + bit / 4, 4 * at.row + bit % 4, rightwards};
        if (is_fired(corner, -1, 0))
            continue;
        if (is_fired(corner, -1, 1)) /* the lower pixel of a diagonal pair */
            corner.column -= rightwards;
        if (is_corner(corner))
            find_at_corner(corner, at.sensor, finds);
    }
}

void retina_find(RetinaGrid *grid, Superpixel *superpixels, size_t count, Bytes *finds)
{
    for (size_t i = 0; i < count; i++)
        *pattern_at(grid, superpixels[i].column, superpixels[i].row) = superpixels[i].pattern;
    for (Superpixel *at = superpixels; at < superpixels + count; at++) {
        int n_occupied = 0;
        for (int column = at->column - 1; column <= at->column + 1; column++)
            for (int row = at->row - 1; row <= at->row + 1; row++)
                n_occupied += *pattern_at(grid, column, row) != 0;
        at->isolated = n_occupied == 1;
        if (at->isolated)
            find_in_isolated(*at, finds);
        else
            find_at_corners(grid, *at, finds);
    }
    for (size_t i = 0; i < count; i++)
        *pattern_at(grid, superpixels[i].column, superpixels[i].row) = 0;
}
