/* Decays, uniform in phase space. */
#pragma once

#include "simulation/event.h"

/* Adds the daughters of particle `mother`, which has come to `position` with `momentum`. `decay` is written
 * for the particle, and is conjugated for the antiparticle; with NULL it is drawn from the table. */
void decay_particle(SimEvent *event, uint32_t mother, const Decay *decay, Vector position, Vector momentum,
                    Random *random);
