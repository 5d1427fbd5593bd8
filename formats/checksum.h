/* MDF's checksum: Jenkins' one-at-a-time hash over signed bytes. It is serial within a record, so the speed
 * comes from hashing many records side by side. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Enough jobs for one call to keep the vector lanes busy. */
enum { CHECKSUM_BATCH = 256 };

typedef struct {
    const uint8_t *data;
    size_t size;
    uint32_t checksum; /* the result */
} ChecksumJob;

void checksum_many(ChecksumJob *jobs, size_t count);
