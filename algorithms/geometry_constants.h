/* The geometry of the UT, the SciFi, the muon system and the ECAL as constants of an algorithm, for its
 * `prepare`: a UtGeometry, a ScifiGeometry and so on. */
#pragma once

#include "framework/declaration.h"

Status setup_ut_geometry(Setup *setup, uint32_t constant, Error *err);
Status setup_scifi_geometry(Setup *setup, uint32_t constant, Error *err);
Status setup_muon_geometry(Setup *setup, uint32_t constant, Error *err);
Status setup_calo_geometry(Setup *setup, uint32_t constant, Error *err);
/* A float: -1 if the field points down, +1 if up. */
Status setup_polarity(Setup *setup, uint32_t constant, Error *err);
