#include "formats/reports.h"

#include "formats/bits.h"

enum { HLT1_TASK = 1, DEC_REPORTS_VERSION = 3, ROUTING_BITS_VERSION = 0 };
enum {
    DECISION_LINE_ID = BITS(31, 16),
    DECISION_STAGE = BITS(15, 8),
    DECISION_CANDIDATES = BITS(7, 4),
    DECISION_ERROR = BITS(3, 1),
    DECISION_ACCEPTED = BIT(0),
};

bool bank_is_report(const Bank *bank)
{
    return bank->type == BANK_DEC_REPORTS || bank->type == BANK_ROUTING_BITS ||
           bank->type == BANK_SEL_REPORTS || bank->type == BANK_LUMI_SUMMARY;
}

void reports_append(Bytes *body, const Decisions *decisions)
{
    uint32_t words[BANK_MAX_PAYLOAD / 4];
    size_t count = 0;
    words[count++] = decisions->encoding_key;
    words[count++] = decisions->tck;
    words[count++] = HLT1_TASK;
    for (uint32_t line = 0; line < decisions->n_lines && count < COUNT_OF(words); line++)
        words[count++] = bits_put(line + 1, DECISION_LINE_ID) | bits_put(1, DECISION_STAGE) |
                         bits_put(1, DECISION_CANDIDATES) | bits_put(decisions->error, DECISION_ERROR) |
                         bits_put(decisions->accepted[line / 32] >> line % 32, DECISION_ACCEPTED);
    bank_append(body, BANK_DEC_REPORTS, DEC_REPORTS_VERSION, HLT1_SOURCE, words, count * sizeof *words);
    bank_append(body, BANK_ROUTING_BITS, ROUTING_BITS_VERSION, HLT1_SOURCE, decisions->routing_bits,
                sizeof decisions->routing_bits);
}

bool dec_reports_begin(const Bank *bank, uint32_t *encoding_key, uint32_t *tck, Cursor *lines)
{
    *lines = cursor_over(bank->payload, bank->size);
    *encoding_key = cursor_u32(lines);
    *tck = cursor_u32(lines);
    cursor_u32(lines); /* the task */
    return !lines->failed && bank->version == DEC_REPORTS_VERSION;
}

bool dec_reports_next(Cursor *lines, LineReport *report)
{
    const uint32_t word = cursor_u32(lines);
    *report = (LineReport){bits_get(word, DECISION_LINE_ID), bits_get(word, DECISION_ERROR),
                           bits_get(word, DECISION_ACCEPTED)};
    return !lines->failed;
}
