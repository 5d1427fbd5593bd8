/* The parts of the nominal detector. Each appends whole files to empty buffers. */
#pragma once

#include "base/bytes.h"

/* The SciFi and what stands behind it are upright, while the beam climbs by this much. */
#define NOMINAL_TILT 0.003601

void nominal_velo(Bytes *file);
void nominal_ut(uint32_t bank_version, Bytes *boards, Bytes *sectors);
void nominal_ut_tables(float polarity, Bytes *file);
void nominal_scifi(uint32_t bank_version, Bytes *file);
void nominal_calo(uint32_t bank_version, Bytes *file);
void nominal_muon(uint32_t bank_version, Bytes *cabling, Bytes *tables);

/* Of the UT's and the SciFi's four layers x, u, v, x; in radians. */
double nominal_stereo_angle(uint32_t layer);
double nominal_ut_layer_z(uint32_t layer);
