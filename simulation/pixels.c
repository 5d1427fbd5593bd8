/* A particle leaves charge along its path through a sensor, and fires each pixel that gets enough of it. The
 * VELO has no noise to speak of. Charge is in units of what a fast particle leaves at right angles. */
#include "simulation/pixels.h"

static const double THICKNESS = 0.2;
static const double THRESHOLD = 0.0625, LANDAU_WIDTH = 0.08;
/* Charge drifts to a square of this half-width; the path is followed in points this far apart, and a long
 * one in points twice as far. */
static const double DIFFUSION = 0.0054, POINT_SPACING = 0.012;
/* Electrons too soft to be followed carry some charge a little way off. */
static const double STRAY_CHANCE = 0.012, STRAY_RANGE = 0.05, STRAY_CHARGE = 0.5;
static const double LONGEST_PATH = 2.5;
static const float HALF_HEIGHT = VELO_ROWS * VELO_PIXEL_SIZE / 2;
enum { MANY_POINTS = 3, CHIP_COLUMNS = 256, MAX_TOUCHED = 256, MAX_RECENT = 6 };

/* One particle in one sensor. */
typedef struct {
    const float *column_edges;
    int n_touched;
    struct {
        int16_t column, row;
        float charge;
    } touched[MAX_TOUCHED];
} Trail;

/* Columns are wider where two chips meet. */
static void find_column_edges(const VeloGeometry *velo, float edges[VELO_COLUMNS + 1])
{
    for (int i = 0; i < VELO_COLUMNS; i++)
        edges[i] = i % CHIP_COLUMNS == CHIP_COLUMNS - 1 ? velo->column_u[i - 1] + VELO_PIXEL_SIZE / 2
                                                        : velo->column_u[i] - VELO_PIXEL_SIZE / 2;
    for (int i = CHIP_COLUMNS; i < VELO_COLUMNS; i += CHIP_COLUMNS)
        edges[i] = (velo->column_u[i - 1] + velo->column_u[i]) / 2;
    edges[VELO_COLUMNS] = velo->column_u[VELO_COLUMNS - 1] + VELO_PIXEL_SIZE / 2;
}

/* For u within the sensor. */
static int column_at(const float *edges, double u)
{
    const int chip = (u >= edges[CHIP_COLUMNS]) + (u >= edges[2 * CHIP_COLUMNS]), first = chip * CHIP_COLUMNS;
    const int column = (int)((u - edges[first + 1]) * (1 / VELO_PIXEL_SIZE) + 1);
    return first + (column < 0 ? 0 : column < CHIP_COLUMNS ? column : CHIP_COLUMNS - 1);
}

static void collect(Trail *trail, int column, int row, double charge)
{
    int i = trail->n_touched;
    while (--i >= 0 && i >= trail->n_touched - MAX_RECENT)
        if (trail->touched[i].column == column && trail->touched[i].row == row) {
            trail->touched[i].charge += (float)charge;
            return;
        }
    if (trail->n_touched == MAX_TOUCHED)
        return;
    trail->touched[trail->n_touched].column = (int16_t)column;
    trail->touched[trail->n_touched].row = (int16_t)row;
    trail->touched[trail->n_touched++].charge = (float)charge;
}

/* The share of a point's charge that crosses the nearer edge, if positive; and which way. */
static double spill(double point, double low, double high, int *way)
{
    const double from_middle = point - (low + high) / 2;
    *way = 1 - 2 * (from_middle < 0);
    return 0.5 - ((high - low) / 2 - fabs(from_middle)) * (0.5 / DIFFUSION);
}

static void drift(Trail *trail, double u, double v, double charge)
{
    const float *edges = trail->column_edges;
    if (!(u >= edges[0] && u < edges[VELO_COLUMNS] && v >= 0 && v < VELO_ROWS * VELO_PIXEL_SIZE))
        return;
    const int column = column_at(edges, u), row = (int)(v * (1 / VELO_PIXEL_SIZE));
    int across, up;
    const double a = spill(u, edges[column], edges[column + 1], &across);
    const double b = spill(v, row * (double)VELO_PIXEL_SIZE, (row + 1) * (double)VELO_PIXEL_SIZE, &up);
    if (a > 0) {
        if (b > 0)
            collect(trail, column + across, row + up, charge * a * b);
        collect(trail, column + across, row, charge * a * (b > 0 ? 1 - b : 1));
        charge *= 1 - a;
    }
    if (b > 0) {
        collect(trail, column, row + up, charge * b);
        charge *= 1 - b;
    }
    collect(trail, column, row, charge);
}

/* `path` is in (u, v). */
static void leave_charge(Trail *trail, Vector start, Vector path, double charge)
{
    const double length = vector_transverse(path);
    const int n = 1 + (int)least(length * (1 / POINT_SPACING), MANY_POINTS + length * (0.5 / POINT_SPACING));
    const double share = 1. / n;
    for (int i = 0; i < n; i++) {
        const Vector point = vector_add(start, (i + 0.5) * share, path);
        drift(trail, point.x, point.y, charge * share);
    }
}

static Vector vector_from(const float values[3])
{
    return (Vector){values[0], values[1], values[2]};
}

/* Most of a module's sensors are missed by more than a track can move sideways on its way to them. */
static bool may_cross(const VeloSensor *sensor, const Crossing *crossing)
{
    const float x = (float)crossing->position.x - sensor->origin[0],
                y = (float)crossing->position.y - sensor->origin[1];
    const float miss = fabsf(x * sensor->along_v[0] + y * sensor->along_v[1] - HALF_HEIGHT) - HALF_HEIGHT;
    return miss * fabs(crossing->direction.z) < fabs(sensor->origin[2] - crossing->position.z) + THICKNESS;
}

static void cross_sensor(const VeloSensor *sensor, const Crossing *crossing, Trail *trail, Random *random)
{
    const Vector along_u = vector_from(sensor->along_u), along_v = vector_from(sensor->along_v);
    const Vector origin = vector_from(sensor->origin);
    const Vector normal = vector_cross(along_u, along_v);
    const Vector offset = vector_add(crossing_at_plane(crossing, origin, normal), -1, origin);
    const Vector middle = {vector_dot(offset, along_u), vector_dot(offset, along_v), 0};
    if (!(fabs(middle.y - HALF_HEIGHT) < HALF_HEIGHT + THICKNESS && middle.x > -THICKNESS &&
          middle.x < trail->column_edges[VELO_COLUMNS] + THICKNESS))
        return;
    const double length = least(THICKNESS / fabs(vector_dot(crossing->direction, normal)), LONGEST_PATH);
    const Vector path = {length * vector_dot(crossing->direction, along_u),
                         length * vector_dot(crossing->direction, along_v), 0};
    const double oblique = length * (1 / THICKNESS);
    leave_charge(trail, vector_add(middle, -0.5, path), path,
                 oblique * crossing->ionisation * random_landau(random, LANDAU_WIDTH));
    if (random_chance(random, STRAY_CHANCE * oblique)) {
        const double range = random_exponential(random);
        leave_charge(trail, middle, random_azimuth(random, range * STRAY_RANGE), range * STRAY_CHARGE);
    }
}

void pixels_fire(const VeloGeometry *velo, const SimEvent *event, Random *random, Bytes *pixels)
{
    float edges[VELO_COLUMNS + 1];
    find_column_edges(velo, edges);
    Trail trail = {edges};
    for (uint32_t i = 0; i < N_ITEMS(Crossing, event->crossings[PART_VELO]); i++) {
        const Crossing *crossing = ITEMS(Crossing, event->crossings[PART_VELO]) + i;
        if (velo->missing_stations >> crossing->layer / 2 & 1)
            continue;
        const uint32_t first = crossing->layer * VELO_SENSORS_PER_MODULE;
        uint32_t candidates = 0;
        for (uint32_t k = 0; k < VELO_SENSORS_PER_MODULE; k++)
            candidates |= (uint32_t)may_cross(&velo->sensors[first + k], crossing) << k;
        for (; candidates; candidates &= candidates - 1) {
            const uint32_t sensor = first + (uint32_t)__builtin_ctz(candidates);
            trail.n_touched = 0;
            cross_sensor(&velo->sensors[sensor], crossing, &trail, random);
            for (int k = 0; k < trail.n_touched; k++) {
                const uint32_t column = (uint32_t)trail.touched[k].column,
                               row = (uint32_t)trail.touched[k].row;
                if (trail.touched[k].charge >= THRESHOLD && column < VELO_COLUMNS && row < VELO_ROWS)
                    ITEMS_ADD(Link, *pixels, (Link){pixel_channel(sensor, column, row), crossing->particle});
            }
        }
    }
}
