/* velo_geometry.bin: module z, column positions and pitches, then a rotation and a shift for each sensor. */
#include "formats/geometry.h"

enum { FILE_BYTES = 16376, SENSOR_FLOATS = 12 };

static Status parse_sensor(Cursor *cursor, VeloSensor *sensor, Error *err)
{
    float rotation[9];
    TRY(geometry_read_floats(cursor, rotation, 9, 1.01f, "an entry of a rotation", err));
    for (size_t axis = 0; axis < 3; axis++) {
        sensor->along_u[axis] = rotation[3 * axis];
        sensor->along_v[axis] = rotation[3 * axis + 1];
    }
    return geometry_read_floats(cursor, sensor->origin, 3, 2000, "a sensor's position", err);
}

static Status parse_velo(Cursor *cursor, void *out, Error *err)
{
    VeloGeometry *velo = out;
    if (cursor->size != FILE_BYTES && cursor->size != FILE_BYTES + 4)
        return FAIL(err, "has %zu bytes, expected %d or %d", cursor->size, FILE_BYTES, FILE_BYTES + 4);
    TRY(geometry_expect(cursor_u64(cursor), VELO_MODULES, "the count of modules", err));
    TRY(geometry_read_floats(cursor, velo->module_z, VELO_MODULES, 2000, "a module's z", err));
    TRY(geometry_expect(cursor_u64(cursor), VELO_COLUMNS, "the count of columns", err));
    TRY(geometry_read_floats(cursor, velo->column_u, VELO_COLUMNS, 100, "a column's position", err));
    TRY(geometry_expect(cursor_u64(cursor), VELO_COLUMNS, "the count of column pitches", err));
    TRY(geometry_read_floats(cursor, velo->column_pitch, VELO_COLUMNS, 1, "a column's pitch", err));
    TRY(geometry_expect(cursor_u64(cursor), VELO_SENSORS, "the count of sensors", err));
    TRY(geometry_expect(cursor_u64(cursor), SENSOR_FLOATS, "the count of numbers a sensor", err));
    for (int sensor = 0; sensor < VELO_SENSORS; sensor++)
        TRY(parse_sensor(cursor, &velo->sensors[sensor], err));
    velo->missing_stations = cursor_left(cursor) ? cursor_u32(cursor) : 0;
    for (int module = 2; module < VELO_MODULES; module++)
        if (!(velo->module_z[module] > velo->module_z[module - 2]))
            return FAIL(err, "module %d is at z = %g, expected it beyond module %d", module,
                        velo->module_z[module], module - 2);
    return STATUS_OK;
}

Status geometry_read_velo(Geometry *geometry, VeloGeometry *out, Error *err)
{
    return geometry_parse(geometry, GEOMETRY_VELO, parse_velo, out, err);
}
