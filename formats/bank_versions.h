/* Which version of its banks each detector writes. */
#pragma once

#include "formats/geometry.h"

typedef struct {
    uint8_t odin;                         /* 6 or 7 */
    uint8_t velo_retina, velo_superpixel; /* 2 to 4 */
    uint8_t ut;                           /* 3 or 4 */
    uint8_t scifi;                        /* 4 to 8 */
    uint8_t muon;                         /* 2 or 3 */
    uint8_t ecal;                         /* 2 (packed, as is 3) to 6 */
} BankVersions;

/* Those of LHCb's simulated events of 2018, and of today's data. */
extern const BankVersions DEFAULT_BANK_VERSIONS, RUN3_BANK_VERSIONS;

/* Fails unless each is a version that exists. */
Status bank_versions_validate(const BankVersions *versions, Error *err);
/* Also fails, naming the file, unless the geometry is one for these versions. */
Status bank_versions_check(const BankVersions *versions, Geometry *geometry, Error *err);
/* The defaults, changed where the geometry needs others. */
Status bank_versions_for(Geometry *geometry, BankVersions *out, Error *err);
