/* Compiled programs on disk. A cache that is missing, damaged or unwritable only costs a compilation. */
#pragma once

#include "base/bytes.h"

#include <limits.h>
#include <xxhash.h>

typedef struct {
    char path[PATH_MAX]; /* empty if there is no folder for it */
    XXH128_hash_t key;
} CacheEntry;

/* `name` and `target` choose the file, and `source` must match too. So a new version of a program
 * replaces the old one, and the cache does not grow. */
CacheEntry cache_entry(const char *name, const char *target, const char *source);
/* Whether `out`, which the caller frees either way, now holds what was stored. */
bool cache_read(const CacheEntry *entry, Bytes *out);
void cache_write(const CacheEntry *entry, const void *data, size_t size);
