/* A particle goes from plane to plane, forwards or backwards, in steps along its path: so a soft electron can
 * curl and cross a layer many times. It passes over the planes that have no matter where it is heading. A
 * step ends early at a decay, or at the wall of the beam pipe. */
#include "simulation/transport.h"

#include "simulation/decay.h"
#include "simulation/interactions.h"

#include <stdlib.h>

static const double FIELD_END_Z = 9400;     /* the model ends here, and little field is left */
static const double MOST_OBLIQUE_PLANE = 5; /* path over thickness */
/* A step that ends this near its plane, plus this share of its length, is completed in a straight line. */
static const double ARRIVED = 2, ARRIVED_SHARE = 0.02;
/* A particle that is this many of its radii from every tracker would only curl where it is. */
static const double TRAPPED_RADII = 2.5;
/* From this deep in the magnet, a softer one reaches neither the UT nor the SciFi. */
static const double MAGNET_Z = 4600, MAGNET_HALF_LENGTH = 700, LEAST_P_THROUGH_MAGNET = 600;
static const double SLIGHT_TURN = 0.02; /* a step that turns less is as long as a straight one */
enum { MAX_STEPS = 150, MAX_STEPS_WITHOUT_PLANE = 8 };

typedef struct {
    Flight flight;
    const Material *material;
    const FieldMap *map;
    int gap;          /* it is between planes gap - 1 and gap */
    int n_idle_steps; /* since it last crossed one; its birth counts as a step */
    double to_decay;  /* path left */
    bool in_pipe;
} Journey;

/* A plane that the particle is on keeps its side. */
static void update_gap(Journey *journey)
{
    const Material *material = journey->material;
    const double z = journey->flight.ray.position.z;
    while (journey->gap < material->n_planes && material->planes[journey->gap].z < z)
        journey->gap++;
    while (journey->gap > 0 && material->planes[journey->gap - 1].z > z)
        journey->gap--;
}

/* 0 for a particle that flies straight. */
static double q_over_p(const Flight *flight)
{
    return flight->charge && flight->ray.position.z < FIELD_END_Z ? flight->charge / flight->p : 0;
}

static void move(Journey *journey, double bending, double length)
{
    Ray *ray = &journey->flight.ray;
    if (bending != 0)
        field_map_step(journey->map, bending, length, ray);
    else
        ray->position = vector_add(ray->position, length, ray->direction);
}

typedef struct {
    int plane; /* -1 if none lies ahead */
    double length;
    double oblique; /* its path over its advance in z, at the start */
    bool collides;  /* a neutral particle is to collide there */
} Step;

static bool is_outside(const Plane *plane, Vector point)
{
    return fabs(point.x) > plane->half_x || fabs(point.y) > plane->half_y;
}

/* The planes that lie ahead of a particle, and how its straight line meets them. */
typedef struct {
    int first, end, way;
    double path_per_z, oblique;
} Course;

static inline Course course_of(const Journey *journey)
{
    const Ray *ray = &journey->flight.ray;
    const bool forwards = ray->direction.z > 0;
    const double path_per_z = 1 / (ray->direction.z + (forwards ? 1e-9 : -1e-9));
    const double oblique = least(fabs(path_per_z), MOST_OBLIQUE_PLANE);
    return forwards ? (Course){journey->gap, journey->material->n_planes, 1, path_per_z, oblique}
                    : (Course){journey->gap - 1, -1, -1, path_per_z, oblique};
}

/* The next plane to try after missing plane `i` at `point`: no module, once the line has left them behind. */
static inline int after_miss(const Journey *journey, Course course, int i, Vector point)
{
    const Material *material = journey->material;
    const Vector direction = journey->flight.ray.direction;
    const double reach = material->planes[i].r_max;
    if (i < material->end_of_velo && point.x * point.x + point.y * point.y > reach * reach &&
        point.x * direction.x + point.y * direction.y > 0)
        return course.way > 0 ? material->end_of_velo : -1;
    return i + course.way;
}

/* Matter does nothing to a neutral particle until it collides, so it goes there at once. */
static Step plan_neutral_step(const Journey *journey)
{
    const Ray *ray = &journey->flight.ray;
    const Course course = course_of(journey);
    const Opacity opacity = flight_opacity(&journey->flight);
    double free_paths = random_exponential(journey->flight.random) / course.oblique;
    for (int i = course.first; i != course.end;) {
        const Plane *plane = &journey->material->planes[i];
        const double straight = (plane->z - ray->position.z) * course.path_per_z;
        if (straight > journey->to_decay)
            return (Step){i, journey->to_decay};
        const Vector point = vector_add(ray->position, straight, ray->direction);
        const double thickness = plane_matter(plane, point).thickness;
        if (thickness > 0 && (free_paths -= thickness * opacity_in(opacity, plane->substance)) < 0)
            return (Step){i, straight, course.oblique, true};
        if (plane->pipe_steps || i + course.way == course.end)
            return (Step){i, straight, course.oblique};
        i = thickness > 0 ? i + course.way : after_miss(journey, course, i, point);
    }
    return (Step){-1};
}

/* Towards the first plane that the particle may find matter in. */
static Step plan_charged_step(const Journey *journey, double bending)
{
    const Ray *ray = &journey->flight.ray;
    const Course course = course_of(journey);
    /* The field may grow along the step. */
    const double curvature = fabs(bending) * (1.5 * fabs(ray->field.y) + fabs(ray->field.z) + 0.002);
    const bool curls = curvature * FIELD_MAP_LONGEST_STEP > FIELD_MAP_LARGEST_TURN;
    const double reach = curls ? FIELD_MAP_LARGEST_TURN / curvature : FIELD_MAP_LONGEST_STEP;
    const double longest = bending != 0 ? least(reach, journey->to_decay) : journey->to_decay;
    for (int i = course.first; i != course.end;) {
        const Plane *plane = &journey->material->planes[i];
        const double straight = (plane->z - ray->position.z) * course.path_per_z, turn = curvature * straight;
        if (straight > longest)
            return (Step){i, longest, course.oblique};
        const Vector point = vector_add(ray->position, straight, ray->direction);
        if (!plane_is_near(plane, point, turn * straight / 2)) {
            i = turn < SLIGHT_TURN ? after_miss(journey, course, i, point) : i + course.way;
            continue;
        }
        if (turn < SLIGHT_TURN)
            return (Step){i, straight, course.oblique};
        const double lag =
            bending * vector_cross(ray->direction, ray->field).z * straight * course.path_per_z / 2;
        return (Step){i, least(fabs(lag) < 0.3 ? straight * (1 - lag) : straight, longest), course.oblique};
    }
    return (Step){-1};
}

static bool is_lost(const Journey *journey, double bending)
{
    const Ray *ray = &journey->flight.ray;
    if (journey->gap == journey->material->n_planes)
        return true;
    if (journey->n_idle_steps == 0) /* it has just crossed a plane */
        return false;
    if (journey->flight.p < LEAST_P_THROUGH_MAGNET && fabs(ray->position.z - MAGNET_Z) < MAGNET_HALF_LENGTH &&
        bending != 0)
        return true;
    const Plane *ahead = &journey->material->planes[journey->gap];
    const double to_tracker =
        least(ray->position.z - ahead->tracker_before, ahead->tracker_after - ray->position.z);
    return journey->n_idle_steps > MAX_STEPS_WITHOUT_PLANE || is_outside(ahead, ray->position) ||
           to_tracker * fabs(bending * ray->field.y) > TRAPPED_RADII;
}

/* Whether the particle has just ended in a nuclear collision, before the plane that it is on. */
static bool ended_short(const Flight *flight)
{
    if (flight->p > 0)
        return false;
    const Particle *last =
        ITEMS(Particle, flight->event->particles) + N_ITEMS(Particle, flight->event->particles) - 1;
    return pid_is_hadron(last->pid) && last->mother == flight->index &&
           (last->position.z - flight->ray.position.z) * flight->ray.direction.z < 0;
}

static void cross_plane(Flight *flight, const Plane *plane, Step step)
{
    const Ray *ray = &flight->ray;
    Bytes *crossings = &flight->event->crossings[plane->part == PART_PASSIVE ? 0 : plane->part];
    const size_t size_before = crossings->size;
    if (plane->part == PART_ECAL || (plane->part != PART_PASSIVE && flight->charge))
        ITEMS_ADD(Crossing, *crossings,
                  (Crossing){ray->position, ray->direction, flight->p, flight_ionisation(flight),
                             flight->index, plane->index});
    if (step.collides)
        flight_collide(flight, plane->substance, step.oblique * plane->depth);
    const double thickness = flight->charge ? step.oblique * plane_matter(plane, ray->position).thickness : 0;
    if (thickness > 0)
        flight_cross(flight, (Matter){plane->substance, thickness}, step.oblique * plane->depth);
    if (ended_short(flight))
        crossings->size = size_before;
}

/* Crosses the step's plane, if the step has come to it. */
static void arrive(Journey *journey, Step step, bool forwards)
{
    Ray *ray = &journey->flight.ray;
    const Plane *plane = &journey->material->planes[step.plane];
    const double left = (plane->z - ray->position.z) / ray->direction.z;
    if (forwards != (ray->direction.z > 0) ||
        !(left < ARRIVED + ARRIVED_SHARE * step.length && left > -step.length - ARRIVED)) {
        journey->n_idle_steps++;
        update_gap(journey);
        return;
    }
    ray->position = vector_add(ray->position, left, ray->direction);
    ray->position.z = plane->z;
    journey->n_idle_steps = 0;
    if (is_outside(plane, ray->position))
        journey->flight.p = 0;
    else
        cross_plane(&journey->flight, plane, step);
    /* It may have been scattered back, out of the side that it came in by. */
    journey->gap = step.plane + (ray->direction.z > 0);
}

static bool is_in_pipe(const Plane *ahead, Vector point)
{
    return point.x * point.x + point.y * point.y < ahead->pipe_reach * ahead->pipe_reach &&
           pipe_holds(ahead, point);
}

/* Tells whether the particle goes on. */
static bool take_step(Journey *journey)
{
    Flight *flight = &journey->flight;
    Ray *ray = &flight->ray;
    const double bending = q_over_p(flight);
    if (is_lost(journey, bending))
        return false;
    Step step = flight->charge ? plan_charged_step(journey, bending) : plan_neutral_step(journey);
    if (step.plane < 0)
        return false;
    const Ray start = *ray;
    move(journey, bending, step.length);
    const Plane *ahead = &journey->material->planes[step.plane > journey->gap ? step.plane : journey->gap];
    if (is_in_pipe(ahead, ray->position) != journey->in_pipe) {
        step.length *= pipe_crossing(ahead, start.position, ray->position, journey->in_pipe);
        *ray = start;
        move(journey, bending, step.length);
        journey->in_pipe = !journey->in_pipe;
        journey->to_decay -= step.length;
        update_gap(journey);
        flight_cross(flight, pipe_matter(ray->position, ray->direction), 0);
        return flight->p > 0;
    }
    journey->to_decay -= step.length;
    if (journey->to_decay <= 0) {
        decay_particle(flight->event, flight->index, NULL, ray->position,
                       vector_scale(flight->p, ray->direction), flight->random);
        return false;
    }
    arrive(journey, step, start.direction.z > 0);
    return flight->p > 0;
}

static void follow(const Material *material, const FieldMap *map, uint32_t index, Random *random,
                   SimEvent *event)
{
    const Particle *particle = ITEMS(Particle, event->particles) + index;
    const double p = vector_length(particle->momentum);
    if (particle->decayed || abs(particle->pid) == PID_NEUTRINO || p == 0)
        return;
    if (particle->c_t == 0) {
        decay_particle(event, index, NULL, particle->position, particle->momentum, random);
        return;
    }
    Journey journey = {
        .flight = {.ray = {particle->position, vector_scale(1 / p, particle->momentum)},
                   .p = p,
                   .mass = particle->mass,
                   .pid = particle->pid,
                   .charge = particle->charge,
                   .index = index,
                   .event = event,
                   .random = random},
        .material = material,
        .map = map,
        .gap = material_planes_before(material, particle->position.z),
        .n_idle_steps = 1,
        .to_decay = isfinite(particle->c_t) ? particle->c_t * p / particle->mass : INFINITY,
    };
    update_gap(&journey);
    if (journey.gap == material->n_planes)
        return;
    journey.in_pipe = is_in_pipe(&material->planes[journey.gap], particle->position);
    if (particle->charge)
        journey.flight.ray.field = field_map_at(map, particle->position);
    for (int step = 0; step < MAX_STEPS && take_step(&journey); step++)
        continue;
}

void transport_event(const Material *material, const FieldMap *map, Random random, SimEvent *event)
{
    for (uint32_t i = 0; i < N_ITEMS(Particle, event->particles); i++)
        follow(material, map, i, &random, event);
}
