/* Follows particles through the field and the material. */
#pragma once

#include "simulation/field_map.h"
#include "simulation/material.h"

/* Takes every particle of the event, and all that they make, to its end; fills the event's crossings. */
void transport_event(const Material *material, const FieldMap *map, Random random, SimEvent *event);
