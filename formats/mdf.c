#include "formats/mdf.h"

#include "formats/checksum.h"

#include <lz4.h>
#include <lzma.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

typedef struct {
    uint32_t size[3];
    uint32_t checksum;
    uint8_t compression; /* the level, in the low four bits */
    uint8_t version;     /* in the high four bits; the low four count the words that follow this struct */
    uint8_t body_type;
    uint8_t spare;
} Prefix;
_Static_assert(sizeof(Prefix) == MDF_PREFIX_BYTES && sizeof(Prefix) + sizeof(MdfIdentity) == MDF_HEADER_BYTES,
               "the header has no padding");

enum { BODY_BANKS = 1, BODY_MEP = 2 };

bool mdf_header_read(const uint8_t *bytes, MdfHeader *header)
{
    static const uint32_t header_sizes[] = {40, 48, 20, 48};
    Prefix prefix;
    memcpy(&prefix, bytes, sizeof prefix);
    const uint32_t version = prefix.version >> 4;
    if (prefix.size[0] != prefix.size[1] || prefix.size[0] != prefix.size[2] ||
        version >= COUNT_OF(header_sizes))
        return false;
    *header = (MdfHeader){
        .size = prefix.size[0],
        .header_size = header_sizes[version],
        .checksum = prefix.checksum,
        .compressed = (prefix.compression & 0xF) != 0,
        .holds_mep = version == 3 && prefix.body_type == BODY_MEP,
    };
    /* Three equal words are common inside banks, so the search for a lost header leans on these too. */
    const bool consistent = sizeof prefix + (size_t)4 * (prefix.version & 0xF) == header->header_size &&
                            (version != 3 || prefix.body_type == BODY_BANKS || header->holds_mep);
    return consistent && header->size >= header->header_size;
}

static bool expand_zlib(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    uLongf size = out_size;
    return uncompress(out, &size, in, in_size) == Z_OK && size == out_size;
}

static bool expand_xz(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    uint64_t memory_limit = 128 << 20; /* twice what the highest preset needs */
    size_t read = 0, written = 0;
    return lzma_stream_buffer_decode(&memory_limit, 0, NULL, in, &read, in_size, out, &written, out_size) ==
               LZMA_OK &&
           written == out_size;
}

static bool expand_zstd(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    return ZSTD_decompress(out, out_size, in, in_size) == out_size;
}

/* ROOT puts the block's XXH64 before it, most significant byte first. */
static bool expand_lz4(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    XXH64_canonical_t hash;
    if (in_size < sizeof hash)
        return false;
    const size_t block_size = in_size - sizeof hash;
    XXH64_canonicalFromHash(&hash, XXH64(in + sizeof hash, block_size, 0));
    return memcmp(&hash, in, sizeof hash) == 0 &&
           LZ4_decompress_safe((const char *)in + sizeof hash, (char *)out, (int)block_size, (int)out_size) ==
               (int)out_size;
}

static const struct {
    const char *tag, *name;
    bool (*expand)(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size);
} CODECS[] = {{"ZL", "zlib", expand_zlib},
              {"XZ", "xz", expand_xz},
              {"ZS", "zstd", expand_zstd},
              {"L4", "lz4", expand_lz4}};

static size_t cursor_u24(Cursor *cursor)
{
    uint32_t value = 0;
    cursor_read(cursor, &value, 3);
    return value;
}

/* One of ROOT's compression blocks: a tag, the stored and the expanded size, the data. */
static Status expand_block(Cursor *stored, Bytes *out, Error *err)
{
    const uint8_t *tag = cursor_take(stored, 3, 1);
    const size_t stored_size = cursor_u24(stored), size = cursor_u24(stored);
    const uint8_t *data = cursor_take(stored, stored_size, 1);
    if (stored->failed)
        return FAIL(err, "its compressed data are longer than the record");
    if (out->size + size > MDF_MAX_BYTES)
        return FAIL(err, "it expands beyond the limit of %d MiB", MDF_MAX_BYTES >> 20);
    for (size_t i = 0; i < COUNT_OF(CODECS); i++) {
        if (memcmp(tag, CODECS[i].tag, 2) != 0)
            continue;
        uint8_t *room = bytes_extend(out, size);
        if (!room)
            return FAIL_NO_MEMORY(err);
        if (!CODECS[i].expand(data, stored_size, room, size))
            return FAIL(err, "its %s data do not expand to the stated %zu bytes", CODECS[i].name, size);
        return STATUS_OK;
    }
    return FAIL(err, "unknown compression, tag %02x %02x", tag[0], tag[1]);
}

size_t mdf_body_size(const uint8_t *record, const MdfHeader *header)
{
    const size_t stored_size = header->size - header->header_size;
    if (!header->compressed)
        return stored_size;
    Cursor block = cursor_over(record + header->header_size, MDF_PEEK_BYTES - MDF_HEADER_BYTES);
    cursor_take(&block, 3, 1);
    const bool is_only_block = cursor_u24(&block) + block.size >= stored_size;
    return is_only_block ? cursor_u24(&block) : MDF_MAX_BYTES;
}

Status mdf_body(const uint8_t *record, const MdfHeader *header, Bytes *scratch, Cursor *body, Error *err)
{
    *body = cursor_over(record + header->header_size, header->size - header->header_size);
    if (!header->compressed)
        return STATUS_OK;
    scratch->size = 0;
    while (cursor_left(body))
        TRY(expand_block(body, scratch, err));
    *body = cursor_over(scratch->data, scratch->size);
    return STATUS_OK;
}

size_t mdf_record_begin(Bytes *out, const MdfIdentity *identity)
{
    const size_t start = out->size;
    const Prefix prefix = {.version = 3 << 4 | sizeof *identity / 4, .body_type = BODY_BANKS};
    bytes_append(out, &prefix, sizeof prefix);
    bytes_append(out, identity, sizeof *identity);
    return start;
}

void mdf_record_end(Bytes *out, size_t start)
{
    const uint32_t size = (uint32_t)(out->size - start), sizes[3] = {size, size, size};
    if (!out->failed)
        memcpy(out->data + start, sizes, sizeof sizes);
}

void mdf_records_seal(Bytes *records)
{
    for (size_t offset = 0; offset < records->size && !records->failed;) {
        ChecksumJob jobs[CHECKSUM_BATCH];
        uint8_t *starts[CHECKSUM_BATCH];
        size_t count = 0;
        for (; count < CHECKSUM_BATCH && offset < records->size; count++) {
            uint32_t size;
            starts[count] = records->data + offset;
            memcpy(&size, starts[count], sizeof size);
            jobs[count] = (ChecksumJob){starts[count] + MDF_CHECKSUM_FROM, size - MDF_CHECKSUM_FROM, 0};
            offset += size;
        }
        checksum_many(jobs, count);
        for (size_t i = 0; i < count; i++)
            memcpy(starts[i] + offsetof(Prefix, checksum), &jobs[i].checksum, sizeof jobs[i].checksum);
    }
}
