/* An isolated superpixel is clustered by itself. Any other starts a matrix of 3 by 3 superpixels about
 * itself, unless an earlier matrix has taken it. In each matrix the boards look for corners: a pixel, or a
 * diagonal pair, with nothing to its left or below. A cluster is what touches the corner within the 3 by 3
 * pixels from there. So a large one is cut short, and is found once for each corner and each matrix. */
#include "simulation/retina.h"

#include "simulation/event.h"

enum { MATRIX_COLUMNS = 6, WINDOW = 3 };

/* Seen with left and right as its board has them, and with an empty border. */
typedef struct {
    uint32_t columns[1 + MATRIX_COLUMNS + WINDOW]; /* a bit for each row */
    int first_column, first_row, rightwards;       /* where bit 0 of column 0 is in the sensor */
    uint8_t sensor;
} Matrix;

static uint8_t *pattern_at(RetinaGrid *grid, int column, int row)
{
    return &grid->patterns[column + 1][row + 1];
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
    for (unsigned left = at.pattern; left;) {
        const unsigned rows = (left | left >> 4) & 0xF, run = rows & ~(rows + (rows & -rows));
        RetinaFind find = {{.sensor = at.sensor, .isolated = true}};
        for (unsigned part = left & run * 0x11; part; part &= part - 1)
            add_pixel(&find, 2 * at.column + __builtin_ctz(part) / 4, 4 * at.row + __builtin_ctz(part) % 4);
        ITEMS_ADD(RetinaFind, *finds, find);
        left &= ~(run * 0x11);
    }
}

/* Of the window's pixels, bit 4 * right + up, those that touch the corner's, directly or not. */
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

static void find_at_corner(const Matrix *matrix, int column, int row, Bytes *finds)
{
    unsigned window = 0;
    for (int right = 0; right < WINDOW; right++)
        window |= (matrix->columns[column + right] >> row & 7) << 4 * right;
    RetinaFind find = {{.sensor = matrix->sensor}};
    for (unsigned left = connected_part(window); left; left &= left - 1) {
        const int bit = __builtin_ctz(left);
        add_pixel(&find, matrix->first_column + matrix->rightwards * (column + bit / 4),
                  matrix->first_row + row + bit % 4);
    }
    ITEMS_ADD(RetinaFind, *finds, find);
}

static void find_in_matrix(const Matrix *matrix, Bytes *finds)
{
    for (int column = 1; column <= MATRIX_COLUMNS; column++) {
        const uint32_t left = matrix->columns[column - 1], own = matrix->columns[column],
                       right = matrix->columns[column + 1];
        const uint32_t clear = ~(left | left >> 1 | own << 1 | right << 1);
        const uint32_t single = own & ~(left << 1),
                       pair = ~own & right & own >> 1 & ~(matrix->columns[column + 2] << 1);
        for (uint32_t corners = clear & (single | pair); corners; corners &= corners - 1)
            find_at_corner(matrix, column, __builtin_ctz(corners), finds);
    }
}

/* Takes the superpixels about `centre` out of the grid. */
static Matrix take_matrix(RetinaGrid *grid, Superpixel centre)
{
    const int place = centre.sensor % VELO_SENSORS_PER_MODULE;
    const bool mirrored = place == 1 || place == 2;
    Matrix matrix = {.first_column = 2 * centre.column + (mirrored ? 4 : -3),
                     .first_row = 4 * (centre.row - 1),
                     .rightwards = mirrored ? -1 : 1,
                     .sensor = centre.sensor};
    for (int column = 0; column < MATRIX_COLUMNS / 2; column++)
        for (int row = 0; row < 3; row++) {
            uint8_t *pattern =
                pattern_at(grid, centre.column + matrix.rightwards * (column - 1), centre.row + row - 1);
            matrix.columns[1 + 2 * column + mirrored] |= (*pattern & 0xFU) << 4 * row;
            matrix.columns[1 + 2 * column + !mirrored] |= (uint32_t)(*pattern >> 4) << 4 * row;
            *pattern = 0;
        }
    return matrix;
}

void retina_find(RetinaGrid *grid, Superpixel *superpixels, size_t count, Bytes *finds)
{
    for (size_t i = 0; i < count; i++)
        *pattern_at(grid, superpixels[i].column, superpixels[i].row) = superpixels[i].pattern;
    for (size_t i = 0; i < count; i++) {
        int n_occupied = 0;
        for (int column = -1; column <= 1; column++)
            for (int row = -1; row <= 1; row++)
                n_occupied +=
                    *pattern_at(grid, superpixels[i].column + column, superpixels[i].row + row) != 0;
        superpixels[i].isolated = n_occupied == 1;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t *pattern = pattern_at(grid, superpixels[i].column, superpixels[i].row);
        if (superpixels[i].isolated) {
            find_in_isolated(superpixels[i], finds);
            *pattern = 0;
        } else if (*pattern) {
            const Matrix matrix = take_matrix(grid, superpixels[i]);
            find_in_matrix(&matrix, finds);
        }
    }
}
