#include "algorithms/velo/constants.h"

#include "formats/geometry.h"

Status setup_beamline(Setup *setup, uint32_t constant, Error *err)
{
    Beamline beam;
    TRY(geometry_read_beamline(setup_geometry(setup), &beam, err));
    return setup_constant(setup, constant, &beam, 1, err);
}

Status setup_velo_geometry(Setup *setup, uint32_t constant, Error *err)
{
    VeloGeometry velo;
    TRY(geometry_read_velo(setup_geometry(setup), &velo, err));
    return setup_constant(setup, constant, &velo, 1, err);
}
