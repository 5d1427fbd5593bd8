/* A small bank in each simulated record that says which geometry made it. Events decoded with another give
 * wrong physics and no error, so the trigger compares the two. */
#pragma once

#include "formats/bank_versions.h"
#include "formats/banks.h"

/* All that chooses a nominal detector. */
typedef struct {
    float polarity; /* -1 if the field points down, +1 if up */
    Beamline beam;
    BankVersions versions;
} DetectorSettings;

typedef struct {
    DetectorSettings settings;
    uint32_t hashes[N_GEOMETRY_FILES]; /* the fingerprint: one for each file, or 0 if it is not there */
} GeometryStamp;

/* Reads every file that the geometry has. */
Status geometry_fingerprint(Geometry *geometry, uint32_t hashes[N_GEOMETRY_FILES], Error *err);
/* The first file that both have and that differs; N_GEOMETRY_FILES if none does. */
GeometryFile geometry_first_difference(const uint32_t *hashes, const uint32_t *others);

/* Make it once, and append it to every record. */
Status geometry_stamp_make(Geometry *geometry, const BankVersions *versions, GeometryStamp *out, Error *err);
void geometry_stamp_append(Bytes *body, const GeometryStamp *stamp);
/* False if the bank is not a stamp. */
bool geometry_stamp_read(const Bank *bank, GeometryStamp *out);
/* False if the body has none. */
bool geometry_stamp_find(Cursor body, GeometryStamp *out);
