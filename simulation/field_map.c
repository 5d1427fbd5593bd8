/* Linear interpolation adds no bias, because each component of the field is a harmonic function. */
#include "simulation/field_map.h"

#include "simulation/field.h"

#include <stdint.h>

static const float SPACING = 150, FIRST_Z = -600;
static const double MEV_PER_TESLA_MM = 0.299792458;
/* The model grows without bound near its poles, which are inside the magnet's iron. */
static const double STRONGEST = 1.6;
static const double SHORT_STEP = 150;   /* one value of the field serves for it */
static const double SLIGHT_TURN = 0.02; /* a short step that turns less is a parabola */
static const double WEAK_FIELD_END = 780;

/* Three floats and a zero, in one register. */
typedef float Node __attribute__((vector_size(16), may_alias));
typedef int32_t Steps __attribute__((vector_size(16)));

static inline Node as_node(Vector vector)
{
    return (Node){(float)vector.x, (float)vector.y, (float)vector.z, 0};
}

static inline Vector as_vector(Node node)
{
    return (Vector){node[0], node[1], node[2]};
}

void field_map_build(FieldMap *map, float polarity)
{
    for (int x = 0; x < FIELD_MAP_X; x++)
        for (int y = 0; y < FIELD_MAP_Y; y++)
            for (int z = 0; z < FIELD_MAP_Z; z++) {
                Vector field = field_at(polarity, (Vector){x * SPACING, y * SPACING, FIRST_Z + z * SPACING});
                field = vector_scale(MEV_PER_TESLA_MM * fmin(1, STRONGEST / vector_length(field)), field);
                *(Node *)map->nodes[x][y][z] = as_node(field);
            }
}

static inline Node between(Node low, Node high, float fraction)
{
    return low + fraction * (high - low);
}

static inline Node look_up(const FieldMap *map, Node point)
{
    enum { NEXT_Y = FIELD_MAP_Z, NEXT_X = FIELD_MAP_Y * FIELD_MAP_Z };
    const Node last = (Node){FIELD_MAP_X, FIELD_MAP_Y, FIELD_MAP_Z, 2} - 1.001f;
    const Steps signs = (Steps)point & INT32_MIN;
    const Node free = (Node)((Steps)(point - (Node){0, 0, FIRST_Z, 0}) & INT32_MAX) * (1 / SPACING);
    const Steps inside = free < last;
    const Node place = (Node)(((Steps)free & inside) | ((Steps)last & ~inside));
    const Steps node = __builtin_convertvector(place, Steps);
    const Node f = place - __builtin_convertvector(node, Node);
    const Node *at = (const Node *)map->nodes + node[0] * NEXT_X + node[1] * NEXT_Y + node[2];
    const Node near = between(between(at[0], at[1], f[2]), between(at[NEXT_Y], at[NEXT_Y + 1], f[2]), f[1]);
    at += NEXT_X;
    const Node far = between(between(at[0], at[1], f[2]), between(at[NEXT_Y], at[NEXT_Y + 1], f[2]), f[1]);
    return (Node)((Steps)between(near, far, f[0]) ^ (Steps){signs[0] ^ signs[1], 0, signs[1], 0});
}

Vector field_map_at(const FieldMap *map, Vector point)
{
    return as_vector(look_up(map, as_node(point)));
}

static inline Node rolled(Node a)
{
    return (Node){a[1], a[2], a[0], a[3]};
}

static inline Node cross(Node a, Node b)
{
    return rolled(a * rolled(b) - rolled(a) * b);
}

/* A parabola. In the VELO, the nearest node on the axis is near enough. */
static inline void step_slightly(const FieldMap *map, double q_over_p, double length, Ray *ray)
{
    const Vector middle = vector_add(ray->position, length / 2, ray->direction);
    if (middle.z < WEAK_FIELD_END && middle.z > FIRST_Z)
        ray->field = (Vector){0, map->nodes[0][0][(int)((middle.z - FIRST_Z) * (1 / SPACING) + 0.5)][1], 0};
    else
        ray->field = as_vector(look_up(map, as_node(middle)));
    const Vector turn = vector_scale(q_over_p * length, vector_cross(ray->direction, ray->field));
    ray->position = vector_add(middle, length / 2, vector_add(ray->direction, 1, turn));
    ray->direction = vector_add(vector_scale(1 - vector_dot(turn, turn) / 2, ray->direction), 1, turn);
}

/* A helix. Its direction turns with the mean field of the step; its position feels the earlier part more. */
static void step_on_helix(const FieldMap *map, double q_over_p, double length, Ray *ray)
{
    const Node start = as_node(ray->position), direction = as_node(ray->direction);
    const float h = (float)length, charge = (float)q_over_p;
    Node mean, early, late;
    if (length <= SHORT_STEP) {
        mean = early = late = look_up(map, start + h / 2 * direction);
    } else {
        const float gauss = 0.21132487f; /* the first of two points that integrate a cubic exactly */
        const float first = gauss * h, second = h - first;
        const Node bend = charge / 2 * cross(direction, as_node(ray->field));
        const Node one = look_up(map, start + first * (direction + first * bend));
        late = look_up(map, start + second * (direction + second * bend));
        mean = between(one, late, 0.5f);
        early = between(one, late, gauss);
    }
    const Node turn = charge * h * mean, lead = charge * h * early, squares = turn * turn;
    /* For the angle t: sin(t) / t, (1 - cos(t)) / t^2 and (t - sin(t)) / t^3. */
    const float t2 = squares[0] + squares[1] + squares[2];
    const Node series =
        (Node){1, 1.f / 2, 1.f / 6} - t2 * (Node){1.f / 6, 1.f / 24, 1.f / 120} +
        t2 * t2 *
            ((Node){1.f / 120, 1.f / 720, 1.f / 5040} - t2 * (Node){1.f / 5040, 1.f / 40320, 1.f / 362880});
    const Node aside = cross(direction, turn), lead_aside = cross(direction, lead);
    const Node sag = series[1] * lead_aside + series[2] * cross(lead_aside, lead);
    ray->position = vector_add(ray->position, length, vector_add(ray->direction, 1, as_vector(sag)));
    ray->direction =
        vector_add(ray->direction, 1, as_vector(series[0] * aside + series[1] * cross(aside, turn)));
    ray->field = as_vector(late);
    if (t2 > 1)
        ray->direction = vector_unit(ray->direction);
}

void field_map_step(const FieldMap *map, double q_over_p, double length, Ray *ray)
{
    if (length <= SHORT_STEP && fabs(q_over_p * length * ray->field.y) < SLIGHT_TURN)
        step_slightly(map, q_over_p, length, ray);
    else
        step_on_helix(map, q_over_p, length, ray);
}
