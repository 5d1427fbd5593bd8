/* The geometry as the constants of an algorithm, for its `prepare`. */
#pragma once

#include "framework/declaration.h"

/* A Beamline. */
Status setup_beamline(Setup *setup, uint32_t constant, Error *err);
/* A VeloGeometry. */
Status setup_velo_geometry(Setup *setup, uint32_t constant, Error *err);
