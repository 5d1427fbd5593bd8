#include "simulation/event.h"

/* A resonance's mass stays within this many widths of its peak. */
static const double MASS_REACH = 3;

void event_clear(SimEvent *event)
{
    event->collisions.size = event->particles.size = 0;
    for (int part = 0; part < N_PARTS; part++)
        event->crossings[part].size = 0;
}

bool event_failed(const SimEvent *event)
{
    bool failed = event->collisions.failed || event->particles.failed;
    for (int part = 0; part < N_PARTS; part++)
        failed |= event->crossings[part].failed;
    return failed;
}

void event_free(SimEvent *event)
{
    bytes_free(&event->collisions);
    bytes_free(&event->particles);
    for (int part = 0; part < N_PARTS; part++)
        bytes_free(&event->crossings[part]);
}

Particle particle_make(int32_t pid, Random *random)
{
    const Species *species = species_of(pid);
    Particle particle = {species, pid, species_charge(pid), .mass = species->mass, .c_t = species->c_tau};
    if (species->width > 0) /* Breit-Wigner */
        particle.mass += species->width / 2 * tan(random_in(random, -1, 1) * atan(2 * MASS_REACH));
    if (species->c_tau > 0 && isfinite(species->c_tau))
        particle.c_t *= random_exponential(random);
    return particle;
}

uint32_t event_add_primary(SimEvent *event, Particle particle)
{
    particle.mother = N_ITEMS(Particle, event->particles);
    particle.collision = N_ITEMS(Vector, event->collisions) - 1;
    particle.position = ITEMS(Vector, event->collisions)[particle.collision];
    ITEMS_ADD(Particle, event->particles, particle);
    return particle.mother;
}

void event_add_daughter(SimEvent *event, uint32_t mother, Particle particle)
{
    particle.mother = mother;
    particle.collision = ITEMS(Particle, event->particles)[mother].collision;
    ITEMS_ADD(Particle, event->particles, particle);
}
