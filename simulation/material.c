/* The places are where LHCb's full simulation makes its secondaries. The thicknesses are tuned to their
 * number, and to the scattering of its tracks. */
#include "simulation/material.h"

#include "formats/scifi.h"
#include "formats/ut.h"
#include "formats/velo.h"

static const Substance METAL = {23, 0.22f}; /* aluminium or silicon */
static const Substance STEEL = {14, 0.11f};
static const Substance PLASTIC = {42, 0.45f}; /* carbon fibre, scintillator or gas */
static const Substance BERYLLIUM = {65, 0.70f};

/* For matter just before the ECAL, where an early shower ends in the same cells and only nuclei count. */
static const Substance NUCLEI = {42, 6.5f};

#define EVERYWHERE 1e5f

/* The beam pipe is a chain of cones, each from the end of the one before. */
typedef struct {
    float z, radius, thickness;
    const Substance *substance;
} Cone;

static const Cone PIPE[] = {
    {-EVERYWHERE, 11.5f},
    {500, 11.5f, 0.0013f, &METAL}, /* the RF foil */
    {770, 13, 0.0007f, &METAL},
    {771, 5, 0, &METAL},
    {960, 26, 0.0020f, &METAL},      /* the wakefield suppressor */
    {2230, 56, 0.0028f, &BERYLLIUM}, /* 25 mrad */
    {2231, 25, 0.0028f, &BERYLLIUM},
    {2800, 28, 0.0028f, &BERYLLIUM}, /* 10 mrad */
    {7000, 70, 0.0034f, &BERYLLIUM},
    {EVERYWHERE, 1000, 0.0055f, &BERYLLIUM},
};

static const double MOST_OBLIQUE_WALL = 120; /* path over thickness */

static const Plane PASSIVE[] = {
    {770, PART_PASSIVE, 0, 0, 0, 0, &METAL},              /* marks the end of the RF foil */
    {860, PART_PASSIVE, 0, 46, 400, 0.080f, &METAL, 100}, /* the VELO's exit window, and its electronics */
    {900, PART_PASSIVE, 0, 30, 48, 0.120f, &METAL, 60},   /* its bellows */
    {960, PART_PASSIVE, 0, 400, EVERYWHERE, 1.3f, &STEEL, 40},      /* its flange */
    {1550, PART_PASSIVE, 0, 41, EVERYWHERE, 0.030f, &PLASTIC, 500}, /* RICH1: the gas */
    {2230, PART_PASSIVE, 0, 25, EVERYWHERE, 0.025f, &PLASTIC, 150}, /* its mirrors and exit window */
    {2800, PART_PASSIVE, 0, 28, 46, 1.0f, &STEEL, 30},              /* flanges and bellows of the pipe */
    {2900, PART_PASSIVE, 0, 29, 39, 1.45f, &STEEL, 80},
    {3230, PART_PASSIVE, 0, 32, 46, 0.5f, &METAL, 30},
    {4020, PART_PASSIVE, 0, 41, 80, 0.04f, &BERYLLIUM, 20},           /* a collar that holds the pipe */
    {5250, PART_PASSIVE, 0, 54, EVERYWHERE, 0.024f, &PLASTIC, 0},     /* the air in the magnet */
    {7000, PART_PASSIVE, 0, 70, 88, 1.4f, &STEEL, 200},               /* flanges and bellows */
    {7170, PART_PASSIVE, 0, 72, 115, 0.12f, &BERYLLIUM, 30},          /* a collar */
    {10700, PART_PASSIVE, 0, 108, EVERYWHERE, 0.010f, &NUCLEI, 2400}, /* RICH2 */
};

/* Half-widths of the free space, up to each z: the VELO's tank, RICH1's shield, the magnet's yoke. */
static const struct {
    float z, half_x, half_y;
} APERTURES[] = {
    {770, 300, 300},    {960, 550, 550},    {2800, 1100, 900},  {3500, 1400, 1050},
    {4020, 1600, 1200}, {5250, 2100, 1500}, {7170, 2900, 2000}, {EVERYWHERE, 4200, 3400},
};

static const Plane UT_LAYER = {0, PART_UT, 0, 33, 1100, 0.0145f, &METAL, 10};
static const Plane SCIFI_LAYER = {0, PART_SCIFI, 0, 100, 4000, 0.0125f, &PLASTIC, 40};
static const Plane VELO_MODULE = {0, PART_VELO, 0, 3.5f, 56, 0.0105f, &METAL, 4};

static const float FIRST_Z = -400, Z_BIN = 6;

static void add_plane(Material *material, Plane plane, double z, uint32_t index)
{
    plane.z = z;
    plane.index = index;
    int place = material->n_planes++;
    for (; place > 0 && material->planes[place - 1].z > z; place--)
        material->planes[place] = material->planes[place - 1];
    material->planes[place] = plane;
}

static const Cone *cone_at(double z)
{
    const Cone *cone = PIPE + 1;
    while (z > cone->z && cone + 1 < PIPE + COUNT_OF(PIPE))
        cone++;
    return cone;
}

static double cone_slope(const Cone *cone)
{
    return (cone->radius - cone[-1].radius) / (cone->z - cone[-1].z);
}

static void describe_surroundings(const Material *material, Plane *plane)
{
    size_t aperture = 0;
    while (plane->z > APERTURES[aperture].z && aperture + 1 < COUNT_OF(APERTURES))
        aperture++;
    plane->half_x = APERTURES[aperture].half_x;
    plane->half_y = APERTURES[aperture].half_y;
    const Cone *cone = cone_at(plane->z);
    plane->cone = (int)(cone - PIPE);
    plane->pipe_steps =
        plane->z == cone->z && cone + 1 < PIPE + COUNT_OF(PIPE) && cone[1].radius < cone->radius;
    plane->pipe_reach = cone->radius + cone_slope(cone) * (plane->z - cone->z);
    plane->tracker_before = -EVERYWHERE;
    plane->tracker_after = EVERYWHERE;
    for (const Plane *other = material->planes; other < material->planes + material->n_planes; other++) {
        if (other < plane)
            plane->pipe_reach = fmax(plane->pipe_reach, other->pipe_reach);
        if (other->part != PART_PASSIVE && other < plane)
            plane->tracker_before = other->z;
        else if (other->part != PART_PASSIVE)
            plane->tracker_after = fmin(plane->tracker_after, other->z);
    }
}

Status material_build(Material *material, const DetectorPlanes *detectors, Error *err)
{
    _Static_assert(VELO_MODULES + UT_LAYERS + SCIFI_LAYERS + COUNT_OF(PASSIVE) < MAX_PLANES, "they fit");
    material->n_planes = 0;
    for (uint32_t i = 0; i < VELO_MODULES; i++)
        add_plane(material, VELO_MODULE, detectors->velo_modules[i], i);
    for (uint32_t i = 0; i < UT_LAYERS; i++)
        add_plane(material, UT_LAYER, detectors->ut[i], i);
    for (uint32_t i = 0; i < SCIFI_LAYERS; i++)
        add_plane(material, SCIFI_LAYER, detectors->scifi[i], i);
    for (size_t i = 0; i < COUNT_OF(PASSIVE); i++)
        add_plane(material, PASSIVE[i], PASSIVE[i].z, 0);
    add_plane(material, (Plane){.part = PART_ECAL, .r_max = EVERYWHERE, .substance = &METAL}, detectors->ecal,
              0);
    for (int i = 0; i < material->n_planes; i++)
        describe_surroundings(material, &material->planes[i]);
    for (material->end_of_velo = 0; material->planes[material->end_of_velo].part == PART_VELO;)
        material->end_of_velo++;
    for (int bin = 0, count = 0; bin < Z_BINS; bin++) {
        while (bin > 0 && count < material->n_planes &&
               material->planes[count].z < FIRST_Z + (float)bin * Z_BIN)
            count++;
        material->planes_before[bin] = (uint8_t)count;
    }
    if (material->planes[material->n_planes - 1].part != PART_ECAL)
        return FAIL(err, "the ECAL is at z = %g, expected it behind RICH2 and the trackers", detectors->ecal);
    return STATUS_OK;
}

int material_planes_before(const Material *material, double z)
{
    return material->planes_before[float_to_bin((float)(z - FIRST_Z) * (1 / Z_BIN), Z_BINS)];
}

bool pipe_holds(const Plane *ahead, Vector point)
{
    const double square = point.x * point.x + point.y * point.y;
    /* Both sides are scaled by the cone's length. */
    const Cone *cone = &PIPE[ahead->cone];
    while (point.z <= cone[-1].z && cone > PIPE + 1)
        cone--;
    const double length = cone->z - cone[-1].z;
    const double radius = cone->radius * (point.z - cone[-1].z) + cone[-1].radius * (cone->z - point.z);
    return square * length * length < radius * radius;
}

double pipe_crossing(const Plane *ahead, Vector start, Vector end, bool from_inside)
{
    enum { HALVINGS = 7 };
    double share = 0.5, change = 0.25;
    for (int i = 0; i < HALVINGS; i++) {
        share += pipe_holds(ahead, vector_add(vector_scale(1 - share, start), share, end)) == from_inside
                     ? change
                     : -change;
        change /= 2;
    }
    return share;
}

Matter pipe_matter(Vector point, Vector direction)
{
    const Cone *cone = cone_at(point.z);
    const Vector normal =
        vector_unit((Vector){point.x, point.y, -cone_slope(cone) * vector_transverse(point)});
    return (Matter){cone->substance,
                    cone->thickness * fmin(1 / fabs(vector_dot(direction, normal)), MOST_OBLIQUE_WALL)};
}
