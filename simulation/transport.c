/* A particle goes from plane to plane, forwards or backwards, in steps along its path: so a soft electron can
 * curl and cross a layer many times. It passes over the planes that have no matter where it is heading. A
 * step ends early at a decay, or at the wall of the beam pipe. */
#include "simulation/transport.h"

#include "simulation/decay.h"
#include "simulation/interactions.h"

#include <stdlib.h>

static const double FIELD_END_Z = 9400;     /* the model ends here, and little field is left */
static const double MOST_OBLIQUE_PLANE = 5; /* path over thickness */
/* Within this distance of its plane, plus this share of its length, a step is completed in a straight line.
 */
static const double ARRIVED = 2, ARRIVED_SHARE = 0.02;
/* A particle that is this many of its radii from every tracker would only curl where it is. */
static const double TRAPPED_RADII = 2.5;
enum { MAX_STEPS = 150, MAX_STEPS_WITHOUT_PLANE = 7 };

typedef struct {
    Flight flight;
    const Material *material;
    const FieldMap *map;
    int gap;          /* it is between planes gap - 1 and gap */
    int n_idle_steps; /* since it last crossed one */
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
    bool collides; /* a neutral particle is to collide there */
} Step;

static bool is_outside(const Plane *plane, Vector point)
{
    return (fabs(point.x) > plane->half_x) | (fabs(point.y) > plane->half_y);
}

/* Matter does nothing to a neutral particle until it collides, so it goes there at once. */
static Step plan_neutral_step(const Journey *journey)
{
    const Ray *ray = &journey->flight.ray;
    const Material *material = journey->material;
    const int way = ray->direction.z > 0 ? 1 : -1, last = way > 0 ? material->n_planes - 1 : 0;
    const double path_per_z = 1 / (ray->direction.z + way * 1e-9);
    const Opacity opacity = flight_opacity(&journey->flight);
    double free_paths =
        random_exponential(journey->flight.random) / least(fabs(path_per_z), MOST_OBLIQUE_PLANE);
    for (int i = way > 0 ? journey->gap : journey->gap - 1; i != last + way; i += way) {
        const Plane *plane = &material->planes[i];
        const double straight = (plane->z - ray->position.z) * path_per_z;
        if (straight > journey->to_decay)
            return (Step){i, journey->to_decay};
        const Vector point = vector_add(ray->position, straight, ray->direction);
        free_paths -= plane_matter(plane, point).thickness * opacity_in(opacity, plane->substance);
        if ((free_paths < 0) | plane->pipe_steps | (i == last) | is_outside(plane, point))
            return (Step){i, straight, free_paths < 0};
    }
    return (Step){-1};
}

/* Towards the first plane that the particle may find matter in. */
static Step plan_charged_step(const Journey *journey, double bending)
{
    const Ray *ray = &journey->flight.ray;
    const Material *material = journey->material;
    const int way = ray->direction.z > 0 ? 1 : -1, last = way > 0 ? material->n_planes - 1 : 0;
    const double path_per_z = 1 / (ray->direction.z + way * 1e-9);
    /* The field may grow along the step. */
    const double curvature = fabs(bending) * (1.5 * fabs(ray->field.y) + fabs(ray->field.z) + 0.002);
    double longest = journey->to_decay;
    if (bending != 0)
        longest = least(longest, curvature * FIELD_MAP_LONGEST_STEP < FIELD_MAP_LARGEST_TURN
                                     ? FIELD_MAP_LONGEST_STEP
                                     : FIELD_MAP_LARGEST_TURN / curvature);
    for (int i = way > 0 ? journey->gap : journey->gap - 1; i != last + way; i += way) {
        const Plane *plane = &material->planes[i];
        const double straight = (plane->z - ray->position.z) * path_per_z;
        if (straight > longest)
            return (Step){i, longest};
        if (!plane_is_near(plane, vector_add(ray->position, straight, ray->direction),
                           curvature * straight * straight / 2))
            continue;
        const double lag = bending * vector_cross(ray->direction, ray->field).z * straight * path_per_z / 2;
        return (Step){i, least(fabs(lag) < 0.3 ? straight * (1 - lag) : straight, longest)};
    }
    return (Step){-1};
}

static bool is_lost(const Journey *journey, double bending)
{
    const Ray *ray = &journey->flight.ray;
    if (journey->gap == journey->material->n_planes || journey->n_idle_steps > MAX_STEPS_WITHOUT_PLANE)
        return true;
    const Plane *ahead = &journey->material->planes[journey->gap];
    const double to_tracker =
        least(ray->position.z - ahead->tracker_before, ahead->tracker_after - ray->position.z);
    return is_outside(ahead, ray->position) || to_tracker * fabs(bending * ray->field.y) > TRAPPED_RADII;
}

static void cross_plane(Flight *flight, const Plane *plane, bool collides)
{
    const Ray *ray = &flight->ray;

    if (plane->part == PART_ECAL || (plane->part != PART_PASSIVE && flight->charge))
        ITEMS_ADD(Crossing, flight->event->crossings[plane->part],
                  (Crossing){ray->position, ray->direction, flight->p, flight_ionisation(flight),
                             flight->index, plane->index});
    const double oblique = least(1 / fabs(ray->direction.z), MOST_OBLIQUE_PLANE);
    if (collides)
        flight_collide(flight, plane->substance, oblique * plane->depth);
    if (!flight->charge)
        return;
    const Matter matter = plane_matter(plane, ray->position);
    if (matter.thickness > 0)
        flight_cross(flight, (Matter){matter.substance, oblique * matter.thickness}, oblique * plane->depth);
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
        cross_plane(&journey->flight, plane, step.collides);
    /* It may have been scattered back, out of the side that it came in by. */
    journey->gap = step.plane + (ray->direction.z > 0);
}

static bool is_in_pipe(const Journey *journey, Step step)
{
    const Vector point = journey->flight.ray.position;
    const double reach =
        journey->material->planes[step.plane > journey->gap ? step.plane : journey->gap].pipe_reach;
    return point.x * point.x + point.y * point.y < reach * reach && pipe_holds(point);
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
    if (is_in_pipe(journey, step) != journey->in_pipe) {
        step.length *= pipe_crossing(start.position, ray->position, journey->in_pipe);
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
        .flight = {{particle->position, vector_scale(1 / p, particle->momentum)},
                   p,
                   particle->mass,
                   particle->pid,
                   particle->charge,
                   index,
                   event,
                   random},
        .material = material,
        .map = map,
        .gap = material_planes_before(material, particle->position.z),
        .to_decay = isfinite(particle->c_t) ? particle->c_t * p / particle->mass : INFINITY,
        .in_pipe = pipe_holds(particle->position),
    };
    update_gap(&journey);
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
