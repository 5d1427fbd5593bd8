#include "algorithms/geometry_constants.h"

#include "formats/geometry.h"

#include <stdlib.h>

/* Makes a constant of what was read, and frees it. */
static Status keep(Setup *setup, uint32_t constant, void *geometry, Status read, Error *err)
{
    const Status status = read == STATUS_OK ? setup_constant(setup, constant, geometry, 1, err) : read;
    free(geometry);
    return status;
}

Status setup_ut_geometry(Setup *setup, uint32_t constant, Error *err)
{
    UtGeometry *ut = malloc(sizeof *ut);
    return ut ? keep(setup, constant, ut, geometry_read_ut(setup_geometry(setup), ut, err), err)
              : FAIL_NO_MEMORY(err);
}

Status setup_scifi_geometry(Setup *setup, uint32_t constant, Error *err)
{
    ScifiGeometry *scifi = malloc(sizeof *scifi);
    return scifi ? keep(setup, constant, scifi, geometry_read_scifi(setup_geometry(setup), scifi, err), err)
                 : FAIL_NO_MEMORY(err);
}

Status setup_muon_geometry(Setup *setup, uint32_t constant, Error *err)
{
    MuonGeometry *muon = malloc(sizeof *muon);
    return muon ? keep(setup, constant, muon, geometry_read_muon(setup_geometry(setup), muon, err), err)
                : FAIL_NO_MEMORY(err);
}

Status setup_calo_geometry(Setup *setup, uint32_t constant, Error *err)
{
    CaloGeometry *calo = malloc(sizeof *calo);
    return calo ? keep(setup, constant, calo, geometry_read_calo(setup_geometry(setup), calo, err), err)
                : FAIL_NO_MEMORY(err);
}

Status setup_polarity(Setup *setup, uint32_t constant, Error *err)
{
    float polarity;
    TRY(geometry_read_polarity(setup_geometry(setup), &polarity, err));
    return setup_constant(setup, constant, &polarity, 1, err);
}
