/* One event's banks of one kind, as algorithms get them: in ascending source ID, each source once.
 * The table is ours and can be trusted; the payloads cannot. Usable in kernels.
 *
 * In 32-bit words: the number of banks n; n + 1 ends; n 16-bit source IDs; the payloads, each padded to a
 * word. End 0 is that of the table, and end i + 1 that of bank i. */
#pragma once

#include "formats/bits.h"

enum {
    BANK_END_BYTES = BITS(25, 0),
    BANK_END_VERSION = BITS(30, 26), /* 31 for any higher one */
    BANK_END_FLAGGED = BIT(31),
};

typedef struct {
    const uint32_t *words;
    uint32_t offset; /* of `words` within the event */
    uint32_t n_bytes, source, version;
    bool flagged; /* a muon bank of the error type, which still holds hits */
} EventBank;

INLINE uint32_t event_banks_count(const uint32_t *banks)
{
    return banks[0];
}

INLINE uint32_t event_banks_table_words(uint32_t n_banks)
{
    return 2 + n_banks + (n_banks + 1) / 2;
}

/* The words of all payloads, padding included. */
INLINE uint32_t event_banks_payload_words(const uint32_t *banks)
{
    return pad4(bits_get(banks[1 + banks[0]], BANK_END_BYTES)) / 4 - event_banks_table_words(banks[0]);
}

INLINE EventBank event_bank(const uint32_t *banks, uint32_t index)
{
    const uint32_t begin = pad4(bits_get(banks[1 + index], BANK_END_BYTES)), end = banks[2 + index];
    EventBank bank;
    bank.offset = begin / 4;
    bank.words = banks + bank.offset;
    bank.n_bytes = bits_get(end, BANK_END_BYTES) - begin;
    bank.source = banks[2 + banks[0] + index / 2] >> (16 * (index % 2)) & 0xFFFF;
    bank.version = bits_get(end, BANK_END_VERSION);
    bank.flagged = bits_get(end, BANK_END_FLAGGED) != 0;
    return bank;
}

/* The caller checks the index against n_bytes. */
INLINE uint32_t event_bank_u16(EventBank bank, uint32_t index)
{
    return bank.words[index / 2] >> (16 * (index % 2)) & 0xFFFF;
}

INLINE uint32_t event_bank_u8(EventBank bank, uint32_t index)
{
    return bank.words[index / 4] >> (8 * (index % 4)) & 0xFF;
}
