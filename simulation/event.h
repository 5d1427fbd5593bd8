/* A simulated event on its way: the collisions, every particle made so far, and where they crossed the
 * detectors. Lengths in mm, energies in MeV. */
#pragma once

#include "base/bytes.h"
#include "simulation/random.h"
#include "simulation/species.h"

/* The items of a Bytes that holds an array. */
#define ITEMS(type, bytes) ((type *)(bytes).data)
#define N_ITEMS(type, bytes) ((uint32_t)((bytes).size / sizeof(type)))

/* As bytes_extend, but with no call unless the buffer has to grow. */
static inline void *items_extend(Bytes *bytes, size_t size)
{
    if (size > bytes->capacity - bytes->size)
        return bytes_extend(bytes, size);
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

#define ITEMS_ADD(type, bytes, ...)                         \
    do {                                                    \
        type *added = items_extend(&(bytes), sizeof(type)); \
        if (added)                                          \
            *added = __VA_ARGS__;                           \
    } while (0)

typedef struct {
    const Species *species;
    int32_t pid;
    int32_t charge;
    uint32_t mother; /* its own index if it has none */
    uint32_t collision;
    Vector position, momentum; /* at birth */
    double mass;
    double c_t;   /* its life in its own frame; infinite if it is stable */
    bool signal;  /* part of the decay that the process is named for */
    bool decayed; /* its daughters are made already */
} Particle;

typedef enum { PART_VELO, PART_UT, PART_SCIFI, PART_ECAL, N_PARTS, PART_PASSIVE = N_PARTS } Part;

/* A charged particle at the plane of a VELO module or a tracker's layer, or any particle at the ECAL. */
typedef struct {
    Vector position, direction;
    double p;
    double ionisation; /* 1 for a fast particle */
    uint32_t particle, layer;
} Crossing;

/* Start zeroed, and reuse for every event. */
typedef struct {
    Bytes collisions;         /* of Vector */
    Bytes particles;          /* of Particle, each after its mother */
    Bytes crossings[N_PARTS]; /* of Crossing */
} SimEvent;

void event_clear(SimEvent *event);
/* Whether memory ran out while it was filled. */
bool event_failed(const SimEvent *event);
void event_free(SimEvent *event);

/* A particle with its mass and its life drawn, yet to be given a place and a momentum. */
Particle particle_make(int32_t pid, Random *random);
/* Adds a particle from the last collision, and gives its index. */
uint32_t event_add_primary(SimEvent *event, Particle particle);
/* Moves the particles, so pointers to them go stale. */
void event_add_daughter(SimEvent *event, uint32_t mother, Particle particle);

static inline double energy_of(double p, double mass)
{
    return sqrt(p * p + mass * mass);
}

static inline double momentum_of(double kinetic, double mass)
{
    return sqrt(kinetic * (kinetic + 2 * mass));
}

/* Where a crossing's straight line meets the plane through `point` with the given normal. */
static inline Vector crossing_at_plane(const Crossing *crossing, Vector point, Vector normal)
{
    const double distance = vector_dot(vector_add(point, -1, crossing->position), normal);
    return vector_add(crossing->position, distance / vector_dot(crossing->direction, normal),
                      crossing->direction);
}
