#include "formats/geometry.h"

#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_FILE_BYTES = 64 << 20 };

#define AS_FILE_NAME(file, name) name,
const char *const GEOMETRY_FILE_NAMES[N_GEOMETRY_FILES] = {GEOMETRY_FILES(AS_FILE_NAME)};

void geometry_path(const Geometry *geometry, GeometryFile file, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", geometry->folder ? geometry->folder : "(nominal)",
             GEOMETRY_FILE_NAMES[file]);
}

Status geometry_load(Geometry *geometry, GeometryFile file, Error *err)
{
    Bytes *bytes = &geometry->files[file];
    if (bytes->data)
        return STATUS_OK;
    if (!geometry->folder)
        return FAIL_USAGE(err, "this sequence needs the detector's geometry: give its folder with -g");
    char path[PATH_MAX];
    geometry_path(geometry, file, path);
    const Status status = file_read(path, MAX_FILE_BYTES, bytes, err);
    if (status != STATUS_OK)
        bytes_free(bytes);
    return status;
}

Status geometry_parse(Geometry *geometry, GeometryFile file, Status (*parse)(Cursor *, void *out, Error *),
                      void *out, Error *err)
{
    TRY(geometry_load(geometry, file, err));
    geometry->is_used = true;
    const Bytes *bytes = &geometry->files[file];
    char path[PATH_MAX];
    geometry_path(geometry, file, path);
    Cursor cursor = cursor_over(bytes->data, bytes->size);
    const Status status = parse(&cursor, out, err);
    /* First, because a parser that read past the end has only seen zeros since. */
    if (cursor.failed)
        return FAIL(
            err, "%s: cut short or of another kind: it has %zu bytes, and more were expected after byte %zu",
            path, cursor.size, cursor.position);
    TRY_AT(status, err, "%s", path);
    if (cursor_left(&cursor))
        return FAIL(err, "%s: has %zu bytes, expected %zu", path, cursor.size, cursor.position);
    return STATUS_OK;
}

void geometry_free(Geometry *geometry)
{
    for (int file = 0; file < N_GEOMETRY_FILES; file++)
        bytes_free(&geometry->files[file]);
}

Status geometry_read_floats(Cursor *cursor, float *out, size_t count, float limit, const char *what,
                            Error *err)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = cursor_f32(cursor);
        if (!(fabsf(out[i]) <= limit))
            return FAIL(err, "byte %zu: %s is %g, expected -%g to %g", cursor->position - sizeof(float), what,
                        out[i], limit, limit);
    }
    return STATUS_OK;
}

Status geometry_expect_range(uint64_t found, uint64_t low, uint64_t high, const char *what, Error *err)
{
    if (found >= low && found <= high)
        return STATUS_OK;
    if (low == high)
        return FAIL(err, "%s is %" PRIu64 ", expected %" PRIu64, what, found, low);
    return FAIL(err, "%s is %" PRIu64 ", expected %" PRIu64 " to %" PRIu64, what, found, low, high);
}

Status geometry_expect(uint64_t found, uint64_t expected, const char *what, Error *err)
{
    return geometry_expect_range(found, expected, expected, what, err);
}

static Status parse_beamline(Cursor *cursor, void *out, Error *err)
{
    /* Version 0 is x and y alone. Later ones add z, a covariance, then crossing angles, which go unused. */
    const uint32_t version = cursor->size == 8 ? 0 : cursor_u32(cursor);
    if (cursor->size != 8 && !(version == 1 && cursor->size == 40) && !(version == 2 && cursor->size == 48))
        return FAIL(err, "has %zu bytes, expected 8, or 40 for version 1, or 48 for version 2", cursor->size);
    float position[2];
    TRY(geometry_read_floats(cursor, position, 2, 50, "the beam's position", err));
    cursor_take(cursor, cursor_left(cursor), 1);
    *(Beamline *)out = (Beamline){position[0], position[1]};
    return STATUS_OK;
}

Status geometry_read_beamline(Geometry *geometry, Beamline *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_BEAMLINE, parse_beamline, out, err);
}

static Status parse_polarity(Cursor *cursor, void *out, Error *err)
{
    const float polarity = cursor_f32(cursor);
    *(float *)out = polarity;
    return fabsf(polarity) == 1 ? STATUS_OK : FAIL(err, "the polarity is %g, expected -1 or 1", polarity);
}

Status geometry_read_polarity(Geometry *geometry, float *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_POLARITY, parse_polarity, out, err);
}
