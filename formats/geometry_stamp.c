/* The stamp has the bank type and the system that LHCb keeps for tests. Allen ignores it whether it goes by
 * type or by source, and its system keeps it out of the count by which Allen chooses between the two. */
#include "formats/geometry_stamp.h"

#include <unistd.h>
#include <xxhash.h>

enum { STAMP_VERSION = 1, STAMP_SOURCE = SYSTEM_TEST << 11 };
static const char MAGIC[4] = {'W', 'N', 'G', 'S'};

enum { STAMP_BYTES = sizeof MAGIC + 3 * sizeof(float) + 8 + N_GEOMETRY_FILES * sizeof(uint32_t) };
_Static_assert(sizeof(BankVersions) == 7, "the stamp holds seven versions and a zero");

Status geometry_fingerprint(Geometry *geometry, uint32_t hashes[N_GEOMETRY_FILES], Error *err)
{
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++) {
        const Bytes *bytes = &geometry->files[file];
        char path[PATH_MAX];
        geometry_path(geometry, file, path);
        hashes[file] = 0;
        if (!bytes->data && (!geometry->folder || access(path, F_OK) != 0))
            continue;
        TRY(geometry_load(geometry, file, err));
        hashes[file] = max_u32((uint32_t)XXH64(bytes->data, bytes->size, 0), 1);
    }
    return STATUS_OK;
}

GeometryFile geometry_first_difference(const uint32_t *hashes, const uint32_t *others)
{
    GeometryFile file = 0;
    while (file < N_GEOMETRY_FILES && (hashes[file] == others[file] || !hashes[file] || !others[file]))
        file++;
    return file;
}

Status geometry_stamp_make(Geometry *geometry, const BankVersions *versions, GeometryStamp *out, Error *err)
{
    out->settings.versions = *versions;
    TRY(geometry_read_polarity(geometry, &out->settings.polarity, err));
    TRY(geometry_read_beamline(geometry, &out->settings.beam, err));
    return geometry_fingerprint(geometry, out->hashes, err);
}

void geometry_stamp_append(Bytes *body, const GeometryStamp *stamp)
{
    const DetectorSettings *settings = &stamp->settings;
    const float numbers[] = {settings->polarity, settings->beam.x, settings->beam.y};
    uint8_t payload[STAMP_BYTES] = {0}, *end = payload;
    end = mempcpy(end, MAGIC, sizeof MAGIC);
    end = mempcpy(end, numbers, sizeof numbers);
    end = mempcpy(end, &settings->versions, sizeof settings->versions);
    memcpy(end + 1, stamp->hashes, sizeof stamp->hashes);
    bank_append(body, BANK_TEST, STAMP_VERSION, STAMP_SOURCE, payload, sizeof payload);
}

bool geometry_stamp_read(const Bank *bank, GeometryStamp *out)
{
    if (bank->type != BANK_TEST || bank->version != STAMP_VERSION || bank->size != STAMP_BYTES ||
        memcmp(bank->payload, MAGIC, sizeof MAGIC) != 0)
        return false;
    Cursor cursor = cursor_over(bank->payload + sizeof MAGIC, bank->size - sizeof MAGIC);
    out->settings.polarity = cursor_f32(&cursor);
    out->settings.beam.x = cursor_f32(&cursor);
    out->settings.beam.y = cursor_f32(&cursor);
    cursor_read(&cursor, &out->settings.versions, sizeof out->settings.versions);
    cursor_u8(&cursor);
    cursor_read(&cursor, out->hashes, sizeof out->hashes);
    return true;
}

bool geometry_stamp_find(Cursor body, GeometryStamp *out)
{
    for (Bank bank; bank_next(&body, &bank);)
        if (geometry_stamp_read(&bank, out))
            return true;
    return false;
}
