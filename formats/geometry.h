/* The detector's description: a folder of files in Allen's formats, each read when first needed. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"
#include "formats/beamline.h"
#include "formats/calo.h"
#include "formats/muon.h"
#include "formats/scifi.h"
#include "formats/ut.h"
#include "formats/velo.h"

#include <limits.h>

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

/* Start as {.folder = path}, or fill `files` in memory. Not for several threads at once. */
typedef struct Geometry {
    const char *folder;
    Bytes files[N_GEOMETRY_FILES];
    bool is_used; /* a file has been parsed */
} Geometry;

/* As messages name the file. */
void geometry_path(const Geometry *geometry, GeometryFile file, char path[PATH_MAX]);
/* Reads the file into `files`, unless it is there. */
Status geometry_load(Geometry *geometry, GeometryFile file, Error *err);
/* Runs `parse` over a file's bytes. A cursor that it ran past the end, or left short of it, is an error;
 * every error gains the file's name. */
Status geometry_parse(Geometry *geometry, GeometryFile file, Status (*parse)(Cursor *, void *out, Error *),
                      void *out, Error *err);
void geometry_free(Geometry *geometry);

/* For parsers: reads `count` floats, and fails unless each is within `limit` of 0. */
Status geometry_read_floats(Cursor *cursor, float *out, size_t count, float limit, const char *what,
                            Error *err);
Status geometry_expect_range(uint64_t found, uint64_t low, uint64_t high, const char *what, Error *err);
Status geometry_expect(uint64_t found, uint64_t expected, const char *what, Error *err);

Status geometry_read_beamline(Geometry *geometry, Beamline *out, Error *err);
/* -1 if the field points down, +1 if up. */
Status geometry_read_polarity(Geometry *geometry, float *out, Error *err);
Status geometry_read_velo(Geometry *geometry, VeloGeometry *out, Error *err);

/* These structs are too large for a stack. Every index in them has been checked. */
Status geometry_read_ut(Geometry *geometry, UtGeometry *out, Error *err);
Status geometry_read_ut_tables(Geometry *geometry, UtTables *out, Error *err);
Status geometry_read_scifi(Geometry *geometry, ScifiGeometry *out, Error *err);
/* After geometry_read_scifi: what to add to u for a hit's x, by channel from SCIFI_FIRST_CHANNEL on.
 * NULL if the file has no such table. */
const float *geometry_scifi_shifts(const Geometry *geometry);
Status geometry_read_muon(Geometry *geometry, MuonGeometry *out, Error *err);
Status geometry_read_calo(Geometry *geometry, CaloGeometry *out, Error *err);
