/* Linear interpolation adds no bias, because each component of the field is a harmonic function. */
#include "simulation/field_map.h"

#include "simulation/field.h"

static const float SPACING = 150, FIRST_Z = -600;
static const double MEV_PER_TESLA_MM = 0.299792458;
/* The model grows without bound near its poles, which are inside the magnet's iron. */
static const double STRONGEST = 1.6;
static const double SHORT_STEP = 150;

typedef float Node __attribute__((vector_size(16), may_alias));

void field_map_build(FieldMap *map, float polarity)
{
    for (int x = 0; x < FIELD_MAP_X; x++)
        for (int y = 0; y < FIELD_MAP_Y; y++)
            for (int z = 0; z < FIELD_MAP_Z; z++) {
                Vector field = field_at(polarity, (Vector){x * SPACING, y * SPACING, FIRST_Z + z * SPACING});
                field = vector_scale(MEV_PER_TESLA_MM * fmin(1, STRONGEST / vector_length(field)), field);
                *(Node *)map->nodes[x][y][z] = (Node){(float)field.x, (float)field.y, (float)field.z, 0};
            }
}

/* Gives the node before `distance`, and how far it is from there to the next. */
static inline int locate(float distance, int n_nodes, float *fraction)
{
    const float last = (float)n_nodes - 1.001f, free = distance * (1 / SPACING);
    const float place = free < last ? free : last;
    *fraction = place - (float)(int)place;
    return (int)place;
}

static inline Node between(Node low, Node high, float fraction)
{
    return low + fraction * (high - low);
}

static inline Node look_up(const FieldMap *map, Vector point)
{
    enum { NEXT_Y = FIELD_MAP_Z, NEXT_X = FIELD_MAP_Y * FIELD_MAP_Z };
    const float x = (float)point.x, y = (float)point.y, z = (float)point.z - FIRST_Z;
    float fx, fy, fz;
    const Node *at = (const Node *)map->nodes + locate(fabsf(x), FIELD_MAP_X, &fx) * NEXT_X +
                     locate(fabsf(y), FIELD_MAP_Y, &fy) * NEXT_Y + locate(z > 0 ? z : 0, FIELD_MAP_Z, &fz);
    const Node near = between(between(at[0], at[1], fz), between(at[NEXT_Y], at[NEXT_Y + 1], fz), fy);
    at += NEXT_X;
    const Node far = between(between(at[0], at[1], fz), between(at[NEXT_Y], at[NEXT_Y + 1], fz), fy);
    return between(near, far, fx) * (Node){copysignf(1, x * y), 1, copysignf(1, y), 0};
}

static inline Vector as_vector(Node node)
{
    return (Vector){node[0], node[1], node[2]};
}

Vector field_map_at(const FieldMap *map, Vector point)
{
    return as_vector(look_up(map, point));
}

/* A helix. Its direction turns with the mean field of the step; its position feels the earlier part more. */
void field_map_step(const FieldMap *map, double q_over_p, double length, Ray *ray)
{
    const Vector direction = ray->direction;
    Vector mean, early;
    if (length <= SHORT_STEP) {
        mean = early = ray->field = as_vector(look_up(map, vector_add(ray->position, length / 2, direction)));
    } else {
        const float gauss = 0.21132487f; /* the first of two points that integrate a cubic exactly */
        const double first = gauss * length, second = length - first;
        const Vector bend = vector_scale(q_over_p / 2, vector_cross(direction, ray->field));
        const Node one = look_up(map, vector_add(ray->position, first, vector_add(direction, first, bend)));
        const Node two = look_up(map, vector_add(ray->position, second, vector_add(direction, second, bend)));
        mean = as_vector(between(one, two, 0.5f));
        early = as_vector(between(one, two, gauss));
        ray->field = as_vector(two);
    }
    const Vector turn = vector_scale(q_over_p * length, mean), lead = vector_scale(q_over_p * length, early);
    /* For the angle t: sin(t) / t, (1 - cos(t)) / t^2 and (t - sin(t)) / t^3. */
    const double free = vector_dot(turn, turn), t2 = free < 9 ? free : 9, t4 = t2 * t2;
    const double third = 1. / 6 - t2 * (1. / 120) + t4 * (1. / 5040 - t2 * (1. / 362880));
    const double second = 0.5 - t2 * (1. / 24) + t4 * (1. / 720 - t2 * (1. / 40320)), first = 1 - t2 * third;
    const Vector aside = vector_cross(direction, turn), lead_aside = vector_cross(direction, lead);
    const Vector chord =
        vector_add(vector_add(direction, second, lead_aside), third, vector_cross(lead_aside, lead));
    ray->position = vector_add(ray->position, length, chord);
    ray->direction = vector_add(vector_add(direction, first, aside), second, vector_cross(aside, turn));
    if (t2 > 1)
        ray->direction = vector_unit(ray->direction);
}
