#include "app/geometry_check.h"

#include "app/batch.h"
#include "simulation/nominal.h"

Status geometry_check_record(const GeometryCheck *check, const GeometryStamp *stamp, Error *err)
{
    const char *folder = check->geometry->folder;
    if (!folder && !check->geometry->is_used)
        return STATUS_OK;
    if (!stamp)
        return folder
                   ? STATUS_OK
                   : FAIL_USAGE(
                         err, "this sequence needs the detector's geometry, and the event was not simulated "
                              "with the nominal one: give its folder with -g");
    const GeometryFile file = geometry_first_difference(stamp->hashes, check->hashes);
    if (file == N_GEOMETRY_FILES)
        return STATUS_OK;
    if (folder)
        return FAIL_USAGE(
            err,
            "the event was simulated with another geometry: %s/%s differs. Give the folder that made "
            "it, or no -g if that was the nominal detector",
            folder, GEOMETRY_FILE_NAMES[file]);
    return FAIL_USAGE(
        err,
        "the event was simulated with another geometry than this run's nominal detector: %s differs. "
        "Give its folder with -g, and each geometry a run of its own",
        GEOMETRY_FILE_NAMES[file]);
}

/* Leaves the batch with the file's first sound record, or with no event. */
static Status load_first_event(Batch *batch, Input *input, uint32_t file, Error *err)
{
    input_rewind(input);
    input->file = file;
    do {
        batch->places.size = 0;
        TRY(input_claim(input, 1, SIZE_MAX, &batch->places, err));
        TRY(batch_load(batch, input, err));
    } while (batch->slice.n_events == 0 && input->file == file);
    input_rewind(input);
    return STATUS_OK;
}

Status geometry_check_files(const GeometryCheck *check, Input *input, Error *err)
{
    Batch batch = {.reader = {.descriptor = -1}, .geometry_check = check};
    Status status = STATUS_OK;
    for (uint32_t file = 0; file < input->n_files && status == STATUS_OK; file++)
        status = load_first_event(&batch, input, file, err);
    batch_free(&batch);
    return status;
}

/* If the record names no nominal detector, any will do: the check will refuse the record. */
static Status choose_nominal(Batch *batch, Input *input, Geometry *geometry, Error *err)
{
    for (uint32_t file = 0; file < input->n_files && batch->slice.n_events == 0; file++)
        TRY(load_first_event(batch, input, file, err));
    if (batch->slice.n_events > 0 && batch->sorted.has_stamp) {
        const Status status = nominal_geometry(&batch->sorted.stamp.settings, geometry, err);
        if (status == STATUS_OK || status == STATUS_NO_MEMORY)
            return status;
        geometry_free(geometry);
    }
    const DetectorSettings defaults = nominal_defaults();
    return nominal_geometry(&defaults, geometry, err);
}

Status geometry_choose(const char *folder, Input *input, Geometry *geometry, GeometryCheck *check, Error *err)
{
    *geometry = (Geometry){.folder = folder};
    check->geometry = geometry;
    if (!folder) {
        Batch batch = {.reader = {.descriptor = -1}};
        const Status status = choose_nominal(&batch, input, geometry, err);
        batch_free(&batch);
        TRY(status);
        geometry->is_used = false;
    }
    return geometry_fingerprint(geometry, check->hashes, err);
}
