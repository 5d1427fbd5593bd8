#include "formats/odin.h"

#include "formats/banks.h"

enum { FIRST_VERSION = 6, N_VERSIONS = 2, WHOLE = BITS(31, 0) };

/* The word and the bits of each field, in versions 6 and 7. */
static const struct {
    size_t member;
    struct {
        uint32_t word, bits;
    } place[N_VERSIONS];
} FIELDS[] = {
    {offsetof(Odin, run), {{0, WHOLE}, {0, WHOLE}}},
    {offsetof(Odin, event_low), {{4, WHOLE}, {8, WHOLE}}},
    {offsetof(Odin, event_high), {{3, WHOLE}, {9, WHOLE}}},
    {offsetof(Odin, time_low), {{6, WHOLE}, {2, WHOLE}}},
    {offsetof(Odin, time_high), {{5, WHOLE}, {3, WHOLE}}},
    {offsetof(Odin, orbit), {{2, WHOLE}, {7, WHOLE}}},
    {offsetof(Odin, bunch), {{8, BITS(11, 0)}, {6, BITS(11, 0)}}},
    {offsetof(Odin, tck), {{9, WHOLE}, {4, WHOLE}}},
    {offsetof(Odin, event_type), {{1, BITS(15, 0)}, {1, BITS(15, 0)}}},
    {offsetof(Odin, crossing_type), {{8, BITS(23, 22)}, {6, BITS(13, 12)}}},
    {offsetof(Odin, trigger_type), {{8, BITS(18, 16)}, {6, BITS(26, 23)}}},
    {offsetof(Odin, time_alignment), {{8, BITS(14, 12)}, {6, BITS(21, 16)}}},
};

bool odin_decode(const uint32_t words[ODIN_WORDS], uint32_t version, Odin *odin)
{
    const uint32_t v = version - FIRST_VERSION;
    *odin = (Odin){.valid = v < N_VERSIONS};
    for (size_t i = 0; i < COUNT_OF(FIELDS) && odin->valid; i++) {
        const uint32_t value = bits_get(words[FIELDS[i].place[v].word], FIELDS[i].place[v].bits);
        memcpy((char *)odin + FIELDS[i].member, &value, sizeof value);
    }
    return odin->valid;
}

bool odin_encode(const Odin *odin, uint32_t version, uint32_t words[ODIN_WORDS])
{
    const uint32_t v = version - FIRST_VERSION;
    memset(words, 0, ODIN_WORDS * sizeof *words);
    for (size_t i = 0; i < COUNT_OF(FIELDS) && v < N_VERSIONS; i++) {
        uint32_t value;
        memcpy(&value, (const char *)odin + FIELDS[i].member, sizeof value);
        words[FIELDS[i].place[v].word] |= bits_put(value, FIELDS[i].place[v].bits);
    }
    return v < N_VERSIONS;
}

Odin odin_find(Cursor body)
{
    Odin odin = {0};
    uint32_t words[ODIN_WORDS];
    for (Bank bank; !odin.valid && bank_next(&body, &bank);) {
        if (bank.type == BANK_ODIN && bank.size == sizeof words) {
            memcpy(words, bank.payload, sizeof words);
            odin_decode(words, bank.version, &odin);
        }
    }
    return odin;
}
