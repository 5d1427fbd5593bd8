/* A particle leaves charge along its path through a sensor, and a pixel fires if it collects enough. The
 * VELO has no noise to speak of. Charge is in units of what a fast particle leaves at right angles. */
#include "simulation/response.h"

static const double THICKNESS = 0.2, REACH = 54; /* no pixel is further from the beam */
static const double THRESHOLD = 0.0625, LANDAU_WIDTH = 0.08;
/* Charge drifts to a square of this half-width; the path is followed in points this far apart. */
static const double DIFFUSION = 0.0052, POINT_SPACING = 0.012;
/* Electrons too soft to be followed carry some charge a little way off. */
static const double STRAY_CHANCE = 0.02, STRAY_RANGE = 0.05, STRAY_CHARGE = 0.5;
static const double LONGEST_PATH = 2.5;
enum { MAX_RECENT = 4 };

/* A pixel's channel puts it in the order of the superpixel banks. */
enum {
    CHANNEL_SENSOR = BITS(25, 18),
    CHANNEL_COLUMN = BITS(17, 9),
    CHANNEL_ROW = BITS(8, 3),
    CHANNEL_BIT = BITS(2, 0)
};

static uint32_t pixel_channel(uint32_t sensor, uint32_t column, uint32_t row)
{
    return bits_put(sensor, CHANNEL_SENSOR) | bits_put(column / 2, CHANNEL_COLUMN) |
           bits_put(row / 4, CHANNEL_ROW) | bits_put(column % 2 * 4 + row % 4, CHANNEL_BIT);
}

/* One particle in one sensor. */
typedef struct {
    const float *column_edges;
    Deposits *deposits;
    uint32_t sensor, particle, first_deposit;
} Trail;

/* Columns are wider where two chips meet. */
static void find_column_edges(const VeloGeometry *velo, float edges[VELO_COLUMNS + 1])
{
    edges[0] = velo->column_u[0] - VELO_PIXEL_SIZE / 2;
    for (int i = 0; i < VELO_COLUMNS; i++)
        edges[i + 1] = i % 256 == 255 && i + 1 < VELO_COLUMNS
                           ? (velo->column_u[i] + velo->column_u[i + 1]) / 2
                       : i % 256 == 0 && i > 0 ? velo->column_u[i + 1] - VELO_PIXEL_SIZE / 2
                                               : velo->column_u[i] + VELO_PIXEL_SIZE / 2;
}

/* For u within the sensor. */
static int column_at(const float *edges, double u)
{
    int column = (int)((u - edges[0]) * (1 / VELO_PIXEL_SIZE)) - 3;
    column = column < 0 ? 0 : column < VELO_COLUMNS ? column : VELO_COLUMNS - 1;
    while (column > 0 && u < edges[column])
        column--;
    while (column < VELO_COLUMNS - 1 && u >= edges[column + 1])
        column++;
    return column;
}

static void collect(const Trail *trail, int column, int row, double charge)
{
    if (charge <= 0 || column < 0 || column >= VELO_COLUMNS || row < 0 || row >= VELO_ROWS)
        return;
    const uint32_t channel = pixel_channel(trail->sensor, (uint32_t)column, (uint32_t)row);
    Deposit *deposits = ITEMS(Deposit, trail->deposits->deposits);
    const uint32_t n = N_ITEMS(Deposit, trail->deposits->deposits);
    for (uint32_t i = n; i > trail->first_deposit && i + MAX_RECENT > n; i--)
        if (deposits[i - 1].channel == channel) {
            deposits[i - 1].amount += (float)charge;
            return;
        }
    deposits_add(trail->deposits, channel, trail->particle, charge);
}

/* The share of a point's charge that crosses the nearer edge, and which way. */
static double spill(double point, double low, double high, int *way)
{
    *way = point - low < high - point ? -1 : 1;
    const double room = *way < 0 ? point - low : high - point;
    return room < DIFFUSION ? (1 - room / DIFFUSION) / 2 : 0;
}

static void drift(const Trail *trail, double u, double v, double charge)
{
    const float *edges = trail->column_edges;
    if (!(u >= edges[0] && u < edges[VELO_COLUMNS] && v >= 0 && v < VELO_ROWS * VELO_PIXEL_SIZE))
        return;
    const int column = column_at(edges, u), row = (int)(v * (1 / VELO_PIXEL_SIZE));
    int across, up;
    const double a = spill(u, edges[column], edges[column + 1], &across);
    const double b = spill(v, row * (double)VELO_PIXEL_SIZE, (row + 1) * (double)VELO_PIXEL_SIZE, &up);
    collect(trail, column, row, charge * (1 - a) * (1 - b));
    collect(trail, column + across, row, charge * a * (1 - b));
    collect(trail, column, row + up, charge * (1 - a) * b);
    collect(trail, column + across, row + up, charge * a * b);
}

/* `path` is in (u, v). */
static void leave_charge(const Trail *trail, Vector start, Vector path, double charge)
{
    const int n = 1 + (int)(vector_transverse(path) / POINT_SPACING);
    for (int i = 0; i < n; i++) {
        const Vector point = vector_add(start, (i + 0.5) / n, path);
        drift(trail, point.x, point.y, charge / n);
    }
}

static Vector vector_from(const float values[3])
{
    return (Vector){values[0], values[1], values[2]};
}

static void cross_sensor(const VeloSensor *sensor, const Crossing *crossing, const Trail *trail,
                         Random *random)
{
    const Vector along_u = vector_from(sensor->along_u), along_v = vector_from(sensor->along_v);
    const Vector origin = vector_from(sensor->origin), normal = vector_cross(along_u, along_v);
    const Vector offset = vector_add(crossing_at_plane(crossing, origin, normal), -1, origin);
    const Vector middle = {vector_dot(offset, along_u), vector_dot(offset, along_v), 0};
    if (!(middle.y > -THICKNESS && middle.y < VELO_ROWS * VELO_PIXEL_SIZE + THICKNESS &&
          middle.x > -THICKNESS && middle.x < trail->column_edges[VELO_COLUMNS] + THICKNESS))
        return;
    const double length = fmin(THICKNESS / fabs(vector_dot(crossing->direction, normal)), LONGEST_PATH);
    const Vector path = {length * vector_dot(crossing->direction, along_u),
                         length * vector_dot(crossing->direction, along_v), 0};
    const double charge = length / THICKNESS * crossing->ionisation * random_landau(random, LANDAU_WIDTH);
    leave_charge(trail, vector_add(middle, -0.5, path), path, charge);
    if (random_chance(random, STRAY_CHANCE * length / THICKNESS)) {
        const double range = STRAY_RANGE * random_exponential(random);
        leave_charge(trail, middle, random_azimuth(random, range), STRAY_CHARGE * range / STRAY_RANGE);
    }
}

static void fire_pixels(const VeloGeometry *velo, Response *response)
{
    float edges[VELO_COLUMNS + 1];
    find_column_edges(velo, edges);
    const Bytes *crossings = &response->event->crossings[PART_VELO];
    Deposits *deposits = &response->deposits;
    deposits->deposits.size = 0;
    for (uint32_t i = 0; i < N_ITEMS(Crossing, *crossings); i++) {
        const Crossing *crossing = ITEMS(Crossing, *crossings) + i;
        if (velo->missing_stations >> crossing->layer / 2 & 1 ||
            vector_transverse(crossing->position) > REACH)
            continue;
        for (uint32_t k = 0; k < VELO_SENSORS_PER_MODULE; k++) {
            const Trail trail = {edges, deposits, crossing->layer * VELO_SENSORS_PER_MODULE + k,
                                 crossing->particle, N_ITEMS(Deposit, deposits->deposits)};
            cross_sensor(&velo->sensors[trail.sensor], crossing, &trail, &response->random);
        }
    }
    deposits_sum(deposits, THRESHOLD);
}

/* Appends those of the sensor that `pixels` starts with, and gives the end of its pixels. */
static const Signal *pack_superpixels(const Signal *pixels, const Signal *end, Bytes *superpixels)
{
    const uint32_t sensor = bits_get(pixels->channel, CHANNEL_SENSOR);
    while (pixels < end && bits_get(pixels->channel, CHANNEL_SENSOR) == sensor) {
        const uint32_t first = pixels->channel;
        Superpixel superpixel = {(uint8_t)sensor, (uint8_t)bits_get(first, CHANNEL_ROW),
                                 (uint16_t)bits_get(first, CHANNEL_COLUMN)};
        for (; pixels < end && pixels->channel / 8 == first / 8; pixels++)
            superpixel.pattern |= 1 << bits_get(pixels->channel, CHANNEL_BIT);
        bytes_append(superpixels, &superpixel, sizeof superpixel);
    }
    return pixels;
}

/* For a channel that the list has. */
static const Signal *signal_of(const Signal *list, size_t count, uint32_t channel)
{
    while (count > 1) {
        const size_t half = count / 2;
        list += list[half].channel <= channel ? half : 0;
        count -= half;
    }
    return list;
}

/* Two corners of one large cluster can give one ID. They are found close together. */
static bool is_repeated(const Bytes *clusters, uint32_t id, uint32_t version)
{
    for (uint32_t i = N_ITEMS(RetinaCluster, *clusters); i > 0; i--) {
        const uint32_t other = velo_retina_id(ITEMS(RetinaCluster, *clusters) + i - 1, version);
        if (other == id)
            return true;
        if (bits_get(other, VELO_ID_SENSOR) != bits_get(id, VELO_ID_SENSOR) ||
            bits_get(other, VELO_ID_COLUMN) + 2 * RETINA_MAX_PIXELS < bits_get(id, VELO_ID_COLUMN))
            break;
    }
    return false;
}

static void keep_finds(const Signal *pixels, size_t n_pixels, uint32_t version, Response *response)
{
    for (uint32_t i = 0; i < N_ITEMS(RetinaFind, response->finds); i++) {
        const RetinaFind *find = ITEMS(RetinaFind, response->finds) + i;
        const uint32_t id = velo_retina_id(&find->cluster, version);
        if (find->cluster.isolated || !is_repeated(&response->clusters, id, version))
            bytes_append(&response->clusters, &find->cluster, sizeof find->cluster);
        for (uint32_t k = 0; k < find->cluster.n_pixels; k++) {
            const uint32_t channel =
                pixel_channel(find->cluster.sensor, find->pixels[k].column, find->pixels[k].row);
            deposits_link(&response->deposits, signal_of(pixels, n_pixels, channel), THRESHOLD / 2, id,
                          response->links);
        }
    }
}

void velo_respond(const VeloGeometry *velo, const BankVersions *versions, bool with_superpixels,
                  Response *response)
{
    fire_pixels(velo, response);
    Bytes *superpixels = &response->superpixels;
    superpixels->size = response->clusters.size = 0;
    const Signal *pixels = ITEMS(Signal, response->deposits.signals);
    for (uint32_t done = 0, n = N_ITEMS(Signal, response->deposits.signals);
         done < n && !superpixels->failed;) {
        const uint32_t first = N_ITEMS(Superpixel, *superpixels);
        const uint32_t end = (uint32_t)(pack_superpixels(pixels + done, pixels + n, superpixels) - pixels);
        response->finds.size = 0;
        retina_find(&response->grid, ITEMS(Superpixel, *superpixels) + first,
                    N_ITEMS(Superpixel, *superpixels) - first, &response->finds);
        keep_finds(pixels + done, end - done, versions->velo_retina, response);
        done = end;
    }
    if (with_superpixels)
        velo_encode_superpixels(response->body, versions->velo_superpixel, ITEMS(Superpixel, *superpixels),
                                N_ITEMS(Superpixel, *superpixels));
    velo_encode_retina(response->body, versions->velo_retina, ITEMS(RetinaCluster, response->clusters),
                       N_ITEMS(RetinaCluster, response->clusters));
}
