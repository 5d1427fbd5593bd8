/* MDF, LHCb's event file: records one after another, each a header and a body of raw banks. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"

enum {
    MDF_HEADER_BYTES = 48, /* of version 3, which we write; the longest */
    MDF_PREFIX_BYTES = 20, /* what every version has */
    MDF_PEEK_BYTES = MDF_HEADER_BYTES + 9,
    MDF_CHECKSUM_FROM = 16,
    MDF_MAX_BYTES = 32 << 20, /* of a record, and of a body once expanded */
};

typedef struct {
    uint32_t size; /* of the whole record, as stored */
    uint32_t header_size;
    uint32_t checksum; /* 0 for none */
    bool compressed, holds_mep;
} MdfHeader;

/* Reads MDF_PREFIX_BYTES. False unless the three lengths agree and the rest is a header that we know. */
bool mdf_header_read(const uint8_t *bytes, MdfHeader *header);

/* How much memory the body takes once expanded, at most, from the record's first MDF_PEEK_BYTES. */
size_t mdf_body_size(const uint8_t *record, const MdfHeader *header);

/* The record's banks: in place, or expanded into `scratch`. Does not verify the checksum. */
Status mdf_body(const uint8_t *record, const MdfHeader *header, Bytes *scratch, Cursor *body, Error *err);

typedef struct {
    uint32_t trigger_mask[4];
    uint32_t run, orbit, bunch;
} MdfIdentity;

/* To write a record: begin, append banks to `out`, end. Begin gives the `start` that end takes.
 * Then seal all that `out` holds at once, which is what makes the checksums fast. */
size_t mdf_record_begin(Bytes *out, const MdfIdentity *identity);
void mdf_record_end(Bytes *out, size_t start);
void mdf_records_seal(Bytes *records);
