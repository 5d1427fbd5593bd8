#include "formats/lumi_summary.h"

#include "formats/reports.h"

enum { LUMI_VERSION = 2, LUMI_WORDS = 22, LAYOUT_KEY = 0 };

#define AS_NAME(name, word, bit, width, shift, scale) #name,
const char *const LUMI_COUNTER_NAMES[N_LUMI_COUNTERS] = {LUMI_COUNTERS(AS_NAME)};

#define AS_FIELD(name, word, bit, width, shift, scale) {word, BITS((bit) + (width)-1, bit), shift, scale},
static const struct {
    uint32_t word, bits;
    double shift, scale;
} FIELDS[N_LUMI_COUNTERS] = {LUMI_COUNTERS(AS_FIELD)};

void lumi_summary_append(const double counters[N_LUMI_COUNTERS], Bytes *body)
{
    uint32_t words[LUMI_WORDS];
    memset(words, 0xFF, sizeof words);
    words[0] = LAYOUT_KEY;
    for (int i = 0; i < N_LUMI_COUNTERS; i++) {
        const double stored = FIELDS[i].shift + FIELDS[i].scale * counters[i];
        if (stored < bits_get(~0U, FIELDS[i].bits))
            words[FIELDS[i].word] &= ~bits_put(~(uint32_t)fmax(stored, 0), FIELDS[i].bits);
    }
    bank_append(body, BANK_LUMI_SUMMARY, LUMI_VERSION, HLT1_SOURCE, words, sizeof words);
}

bool lumi_summary_read(const Bank *bank, double counters[N_LUMI_COUNTERS])
{
    uint32_t words[LUMI_WORDS];
    Cursor payload = cursor_over(bank->payload, bank->size);
    cursor_read(&payload, words, sizeof words);
    for (int i = 0; i < N_LUMI_COUNTERS; i++) {
        const uint32_t stored = bits_get(words[FIELDS[i].word], FIELDS[i].bits);
        /* The counters up to GEC are always there, and all ones is one of their values. */
        const bool is_absent = i > LUMI_GEC && stored == bits_get(~0U, FIELDS[i].bits);
        counters[i] = is_absent ? NAN : (stored - FIELDS[i].shift) / FIELDS[i].scale;
    }
    return !payload.failed && bank->version == LUMI_VERSION && words[0] == LAYOUT_KEY;
}
