#include "formats/banks.h"

#include "formats/bits.h"

#include <assert.h>

enum { BANK_MAGIC = 0xCBCB };

typedef struct {
    uint16_t magic, length;
    uint8_t type, version;
    uint16_t source;
} BankHeader;
_Static_assert(sizeof(BankHeader) == BANK_HEADER_BYTES, "the header has no padding");

bool bank_next(Cursor *body, Bank *bank)
{
    const size_t left = body->size - body->position;
    if (left == 0)
        return false;
    const uint8_t *start = body->data + body->position;
    BankHeader header = {0};
    if (left >= sizeof header)
        memcpy(&header, start, sizeof header);
    if (header.magic != BANK_MAGIC || header.length < sizeof header || pad4(header.length) > left) {
        body->failed = true;
        return false;
    }
    *bank = (Bank){start + sizeof header, (uint16_t)(header.length - sizeof header), header.source,
                   header.type, header.version};
    body->position += pad4(header.length);
    return true;
}

void bank_append(Bytes *body, uint8_t type, uint8_t version, uint16_t source, const void *payload,
                 size_t size)
{
    assert(size <= BANK_MAX_PAYLOAD);
    const BankHeader header = {BANK_MAGIC, (uint16_t)(sizeof header + size), type, version, source};
    bytes_append(body, &header, sizeof header);
    bytes_append(body, payload, size);
    bytes_append_zeros(body, pad4((uint32_t)size) - size);
}
