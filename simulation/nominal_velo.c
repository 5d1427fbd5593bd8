/* The nominal VELO. Each module is an L of four sensors, turned by 45 degrees. */
#include "formats/velo.h"
#include "simulation/nominal_files.h"

static double module_z(uint32_t module)
{
    static const double last_stations[] = {312.5, 387.5, 487.5, 587.5, 637.5, 687.5, 737.5};
    if (module >= 38)
        return last_stations[(module - 38) / 2] + 12.5 * (module % 2);
    return (module < 8 ? -287.5 : module < 10 ? -237.5 : -187.5) + 12.5 * module;
}

/* The columns on either side of the gap between two chips are wider, and cover it. */
static double column_u(uint32_t column)
{
    const uint32_t chip = column / 256, in_chip = column % 256;
    const int towards_gap = (in_chip == 255 && chip < 2) - (in_chip == 0 && chip > 0);
    return 0.055 * (column + 0.5) + 0.165 * chip + 0.04125 * towards_gap;
}

static void put_sensor(Bytes *file, uint32_t sensor)
{
    /* On side C. Side A is turned by half a circle about the beam. */
    static const struct {
        int signs[4], facing;
        double x, y;
    } layouts[VELO_SENSORS_PER_MODULE] = {{{-1, 1, 1, 1}, -1, 12.93298, -40.05760},
                                          {{1, 1, -1, 1}, 1, -26.33973, -20.54145},
                                          {{-1, 1, -1, -1}, 1, -9.95606, 17.16855},
                                          {{1, 1, 1, -1}, -1, -49.93588, -3.05470}};
    const uint32_t module = sensor / VELO_SENSORS_PER_MODULE, j = sensor % VELO_SENSORS_PER_MODULE;
    const double turn = module % 2 ? -1 : 1, k = turn * M_SQRT1_2;
    const int *signs = layouts[j].signs, facing = layouts[j].facing;
    const float rotation[3][3] = {
        {k * signs[0], k * signs[1], 0}, {k * signs[2], k * signs[3], 0}, {0, 0, facing}};
    const float origin[3] = {turn * layouts[j].x, turn * layouts[j].y, module_z(module) + 0.581 * facing};
    bytes_append(file, rotation, sizeof rotation);
    bytes_append(file, origin, sizeof origin);
}

void nominal_velo(Bytes *file)
{
    BYTES_PUT(file, uint64_t, VELO_MODULES);
    for (uint32_t module = 0; module < VELO_MODULES; module++)
        BYTES_PUT(file, float, module_z(module));
    BYTES_PUT(file, uint64_t, VELO_COLUMNS);
    for (uint32_t column = 0; column < VELO_COLUMNS; column++)
        BYTES_PUT(file, float, column_u(column));
    BYTES_PUT(file, uint64_t, VELO_COLUMNS);
    for (uint32_t column = 0; column < VELO_COLUMNS; column++)
        BYTES_PUT(file, float,
                  column + 1 < VELO_COLUMNS ? column_u(column + 1) - column_u(column) : VELO_PIXEL_SIZE);
    BYTES_PUT(file, uint64_t, VELO_SENSORS);
    BYTES_PUT(file, uint64_t, 12);
    for (uint32_t sensor = 0; sensor < VELO_SENSORS; sensor++)
        put_sensor(file, sensor);
}
