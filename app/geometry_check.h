/* Keeps a run's events and its geometry together, by the stamps that simulated records carry. */
#pragma once

#include "app/input.h"
#include "formats/geometry_stamp.h"

typedef struct {
    const Geometry *geometry;
    uint32_t hashes[N_GEOMETRY_FILES];
} GeometryCheck;

/* The geometry in `folder`, or without one the nominal detector that made the input's first sound record.
 * Any record that it did not make will fail the check. Free the geometry even on failure. */
Status geometry_choose(const char *folder, Input *input, Geometry *geometry, GeometryCheck *check,
                       Error *err);

/* Call this once the sequence has read its geometry: it checks the first sound record of each file. */
Status geometry_check_files(const GeometryCheck *check, Input *input, Error *err);

/* `stamp` is NULL if the record has none. Fails with STATUS_USAGE. */
Status geometry_check_record(const GeometryCheck *check, const GeometryStamp *stamp, Error *err);
