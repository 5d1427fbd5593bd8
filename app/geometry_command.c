/* winnow geometry: writes the nominal detector as a geometry folder. */
#include "app/detector_options.h"
#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>

/* A folder of the real detector's geometry could not be made again, so it takes --force to replace one. */
static Status check_nothing_is_lost(Geometry *nominal, const char *folder, Error *err)
{
    Geometry there = {.folder = folder};
    uint32_t old_hashes[N_GEOMETRY_FILES], new_hashes[N_GEOMETRY_FILES];
    const Status status = geometry_fingerprint(&there, old_hashes, err);
    geometry_free(&there);
    TRY(status);
    TRY(geometry_fingerprint(nominal, new_hashes, err));
    const GeometryFile file = geometry_first_difference(old_hashes, new_hashes);
    if (file != N_GEOMETRY_FILES)
        return FAIL(err,
                    "%s/%s: belongs to another geometry; choose another folder, or replace it with --force",
                    folder, GEOMETRY_FILE_NAMES[file]);
    return STATUS_OK;
}

static Status write_folder(Geometry *nominal, const char *folder, bool force, Error *err)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return FAIL(err, "%s: cannot make the folder: %s", folder, strerror(errno));
    if (!force)
        TRY(check_nothing_is_lost(nominal, folder, err));
    nominal->folder = folder;
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++) {
        char path[PATH_MAX];
        geometry_path(nominal, file, path);
        TRY(file_write(path, nominal->files[file].data, nominal->files[file].size, err));
    }
    return STATUS_OK;
}

static Status run(int argc, char **argv, Error *err)
{
    DetectorOptions given = {0};
    TextList folders = {0};
    bool force = false, helped;
    const Option options[] = {
        DETECTOR_OPTIONS(&given),
        {"force", 0, NULL, "replace another geometry that the folder holds", .flag = &force},
    };
    TRY(options_parse(options, COUNT_OF(options),
                      "Usage: winnow geometry FOLDER [OPTIONS]\n\n"
                      "Writes the nominal detector as a geometry folder, for winnow's -g or Allen's.",
                      argc, argv, &folders, &helped, err));
    if (helped)
        return STATUS_OK;
    if (folders.count != 1)
        return FAIL_USAGE(err, "geometry: give one folder to write, as in: winnow geometry nominal");
    DetectorSettings settings = nominal_defaults();
    TRY(detector_options_apply(&given, &settings, err));

    Geometry nominal;
    Status status = nominal_geometry(&settings, &nominal, err);
    if (status == STATUS_OK)
        status = write_folder(&nominal, folders.items[0], force, err);
    geometry_free(&nominal);
    return status;
}

COMMAND(geometry, "write the nominal detector as a geometry folder", run)
