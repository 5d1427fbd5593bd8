/* The detector's description: a folder of files in Allen's formats, each read when first needed. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"
#include "formats/beamline.h"
#include "formats/velo.h"

#define GEOMETRY_FILES(X)                   \
    X(GEOMETRY_BEAMLINE, "beamline.bin")    \
    X(GEOMETRY_POLARITY, "polarity.bin")    \
    X(GEOMETRY_VELO, "velo_geometry.bin")   \
    X(GEOMETRY_UT_BOARDS, "ut_boards.bin")  \
    X(GEOMETRY_UT, "ut_geometry.bin")       \
    X(GEOMETRY_UT_TABLES, "ut_tables.bin")  \
    X(GEOMETRY_SCIFI, "scifi_geometry.bin") \
    X(GEOMETRY_ECAL, "ecal_geometry.bin")   \
    X(GEOMETRY_MUON, "muon_geometry.bin")   \
    X(GEOMETRY_MUON_TABLES, "muon_tables.bin")

typedef enum { GEOMETRY_FILES(AS_ENUMERATOR) N_GEOMETRY_FILES } GeometryFile;

extern const char *const GEOMETRY_FILE_NAMES[N_GEOMETRY_FILES];

/* Start as {.folder = path}. Not for several threads at once. */
typedef struct Geometry {
    const char *folder;
    Bytes files[N_GEOMETRY_FILES];
} Geometry;

/* Runs `parse` over a file's bytes. A cursor that it ran past the end, or left short of it, is an error;
 * every error gains the file's name. */
Status geometry_parse(Geometry *geometry, GeometryFile file, Status (*parse)(Cursor *, void *out, Error *),
                      void *out, Error *err);
void geometry_free(Geometry *geometry);

/* For parsers: reads `count` floats, and fails unless each is within `limit` of 0. */
Status geometry_read_floats(Cursor *cursor, float *out, size_t count, float limit, const char *what,
                            Error *err);

Status geometry_read_beamline(Geometry *geometry, Beamline *out, Error *err);
/* -1 if the field points down, +1 if up. */
Status geometry_read_polarity(Geometry *geometry, float *out, Error *err);
Status geometry_read_velo(Geometry *geometry, VeloGeometry *out, Error *err);
