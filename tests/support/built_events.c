#include "tests/support/built_events.h"

#include "formats/velo_encode.h"

#include <stdlib.h>
#include <unistd.h>

const char *nominal_folder(void)
{
    const char *folder = scratch_path("nominal");
    if (access(folder, F_OK) != 0)
        ck_assert_int_eq(winnow("geometry %s", folder).status, 0);
    return folder;
}

RunSettings nominal_settings(const char *sequence, const char *mdf)
{
    RunSettings settings = trigger_settings(json_of(sequence), mdf);
    settings.geometry = nominal_folder();
    settings.digest = true;
    return settings;
}

void settings_override(RunSettings *settings, const char *assignment)
{
    settings->overrides.items[settings->overrides.count++] = assignment;
}

const char *json_of(const char *text)
{
    char *json = (char *)text_of("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

const char *simulate_file(const char *options)
{
    static int n_files;
    const char *path = scratch_path(text_of("simulated%d.mdf", n_files++));
    const Outcome outcome = winnow("simulate --output-file %s %s", path, options);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return path;
}

void append_odin(Bytes *body, Odin odin)
{
    uint32_t words[ODIN_WORDS];
    odin_encode(&odin, 7, words);
    bank_append(body, BANK_ODIN, 7, 0, words, sizeof words);
}

const char *file_of_events(const char *name, Bytes *bodies, size_t count)
{
    const char *path = scratch_mdf(name, bodies, count);
    for (size_t i = 0; i < count; i++)
        bytes_free(&bodies[i]);
    return path;
}

const char *numbered_events(const char *name, uint32_t count)
{
    Bytes *bodies = calloc(count, sizeof *bodies);
    for (uint32_t i = 0; i < count; i++)
        append_odin(&bodies[i], (Odin){.run = 1, .event_low = i, .crossing_type = i % 4});
    const char *path = file_of_events(name, bodies, count);
    free(bodies);
    return path;
}

/* In quarters of a pixel, as the mean of four pixels. */
static bool find_crossing(const VeloGeometry *velo, uint32_t index, const Ray *ray, RetinaCluster *cluster)
{
    const VeloSensor *sensor = &velo->sensors[index];
    const float dz = sensor->origin[2] - ray->z;
    const float x = ray->x + ray->tx * dz - sensor->origin[0], y = ray->y + ray->ty * dz - sensor->origin[1];
    const float u = x * sensor->along_u[0] + y * sensor->along_u[1];
    const float row = (x * sensor->along_v[0] + y * sensor->along_v[1]) / VELO_PIXEL_SIZE - 0.5f;
    if ((dz < 0) != ray->is_backward || row < 0 || row > VELO_ROWS - 1 || u < velo->column_u[0] ||
        u > velo->column_u[VELO_COLUMNS - 1])
        return false;
    uint32_t whole = VELO_COLUMNS - 1;
    while (velo->column_u[whole] > u)
        whole--;
    const float column = (float)whole + (u - velo->column_u[whole]) / velo->column_pitch[whole];
    *cluster = (RetinaCluster){(uint32_t)lroundf(4 * column), (uint32_t)lroundf(4 * row), 4, (uint8_t)index};
    return true;
}

void append_rays(Bytes *body, const Ray *rays, size_t count)
{
    Error err;
    VeloGeometry velo;
    Geometry geometry = {.folder = nominal_folder()};
    ASSERT_OK(geometry_read_velo(&geometry, &velo, &err));
    geometry_free(&geometry);
    Bytes clusters = {0};
    uint32_t *stations_hit = calloc(count + 1, sizeof *stations_hit);
    for (uint32_t sensor = 0; sensor < VELO_SENSORS; sensor++) {
        const uint32_t station_bit = 1U << sensor / VELO_SENSORS_PER_STATION;
        for (size_t i = 0; i < count; i++) {
            RetinaCluster cluster;
            if (!(stations_hit[i] & station_bit) && find_crossing(&velo, sensor, &rays[i], &cluster)) {
                stations_hit[i] |= station_bit;
                bytes_append(&clusters, &cluster, sizeof cluster);
            }
        }
    }
    velo_encode_retina(body, 3, (const RetinaCluster *)clusters.data, clusters.size / sizeof(RetinaCluster));
    free(stations_hit);
    bytes_free(&clusters);
}

void rays_from(Ray *rays, size_t count, float x, float y, float z)
{
    for (size_t i = 0; i < count; i++) {
        const float share = (float)i / (float)count;
        const float slope = 0.07f + 0.04f * share, azimuth = 2 * PI_F * share + z;
        rays[i] = (Ray){x, y, z, slope * cosf(azimuth), slope * sinf(azimuth), i % 4 == 3};
    }
}

Bank bank_of_type(const Bytes *body, uint8_t type)
{
    Bank bank = {0};
    for (Cursor cursor = cursor_over(body->data, body->size); bank_next(&cursor, &bank);)
        if (bank.type == type)
            return bank;
    ck_abort_msg("no bank of type %u", type);
    return bank;
}

uint32_t bank_word(Bank bank, size_t index)
{
    Cursor cursor = cursor_over(bank.payload, bank.size);
    ck_assert_ptr_nonnull(cursor_take(&cursor, index + 1, sizeof(uint32_t)));
    cursor.position -= sizeof(uint32_t);
    return cursor_u32(&cursor);
}

const char *event_numbers(const char *path)
{
    Bytes bodies = read_bodies(path), text = {0};
    for (size_t i = 0; i < bodies.size / sizeof(Bytes); i++) {
        const Bank bank = bank_of_type((const Bytes *)bodies.data + i, BANK_ODIN);
        char number[16];
        const uint32_t event = bank_word(bank, bank.version == 6 ? 4 : 8);
        bytes_append(&text, number, (size_t)snprintf(number, sizeof number, "%s%u", i ? " " : "", event));
    }
    BYTES_PUT(&text, char, 0);
    const char *numbers = text_of("%s", (const char *)text.data);
    bytes_free(&text);
    bodies_free(&bodies);
    return numbers;
}

bool files_are_equal(const char *path, const char *other)
{
    return shell(text_of("cmp -s '%s' '%s'", path, other)).status == 0;
}
