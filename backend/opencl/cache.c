/* A file is a program and then a seal: the hash of the program and its key. It is written under a temporary
 * name and renamed, so runs may share a folder. */
#include "backend/opencl/cache.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PROGRAM_BYTES = 256 << 20 };

static bool folder_name(char out[PATH_MAX])
{
    const char *const choices[][2] = {
        {"WINNOW_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/winnow"}, {"HOME", "/.cache/winnow"}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *base = getenv(choices[i][0]);
        if (base && *base)
            return snprintf(out, PATH_MAX, "%s%s", base, choices[i][1]) < PATH_MAX - 64;
    }
    return false;
}

/* A program is code that we run, so nobody else may be able to put one there. */
static bool folder_make(char *folder)
{
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(folder, 0700);
        *slash = '/';
    }
    mkdir(folder, 0700);
    struct stat info;
    return stat(folder, &info) == 0 && info.st_uid == geteuid() && !(info.st_mode & S_IWOTH);
}

CacheEntry cache_entry(const char *name, const char *target, const char *source)
{
    const XXH64_hash_t slot = XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(target, strlen(target)));
    CacheEntry entry = {.key = XXH3_128bits_withSeed(source, strlen(source), slot)};
    char folder[PATH_MAX];
    if (folder_name(folder) && folder_make(folder))
        snprintf(entry.path, sizeof entry.path, "%s/%016llx.opencl", folder, (unsigned long long)slot);
    return entry;
}

static XXH128_hash_t seal_of(const CacheEntry *entry, const void *data, size_t size)
{
    const XXH128_hash_t both[] = {entry->key, XXH3_128bits(data, size)};
    return XXH3_128bits(both, sizeof both);
}

static bool is_file_or_absent(const char *path)
{
    struct stat info;
    return path[0] && (stat(path, &info) != 0 || S_ISREG(info.st_mode));
}

bool cache_read(const CacheEntry *entry, Bytes *out)
{
    Error ignored;
    XXH128_hash_t seal;
    if (!is_file_or_absent(entry->path) ||
        file_read(entry->path, MAX_PROGRAM_BYTES, out, &ignored) != STATUS_OK || out->size <= sizeof seal)
        return false;
    out->size -= sizeof seal;
    memcpy(&seal, out->data + out->size, sizeof seal);
    return XXH128_isEqual(seal, seal_of(entry, out->data, out->size));
}

void cache_write(const CacheEntry *entry, const void *data, size_t size)
{
    Error ignored;
    Bytes sealed = {0};
    const XXH128_hash_t seal = seal_of(entry, data, size);
    bytes_append(&sealed, data, size);
    bytes_append(&sealed, &seal, sizeof seal);
    if (is_file_or_absent(entry->path) && !sealed.failed)
        (void)file_write(entry->path, sealed.data, sealed.size, &ignored);
    bytes_free(&sealed);
}
