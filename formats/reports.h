/* The banks in which the trigger tells what it decided. */
#pragma once

#include "formats/banks.h"

/* The error field of a decision report. */
enum { REPORT_DATA_FAULT = 1, REPORT_NOT_RECONSTRUCTED = 2 };
enum { ROUTING_WORDS = 3, HLT1_SOURCE = 0x0100 };

typedef struct {
    uint32_t encoding_key, tck;
    const uint32_t *accepted; /* a bit for each line */
    uint32_t n_lines;
    uint32_t error;
    uint32_t routing_bits[ROUTING_WORDS];
} Decisions;

/* Whether a trigger wrote this bank. */
bool bank_is_report(const Bank *bank);
/* HltDecReports and HltRoutingBits. */
void reports_append(Bytes *body, const Decisions *decisions);

/* One line's word of an HltDecReports. */
typedef struct {
    uint32_t id, error;
    bool accepted;
} LineReport;

/* Reads the keys, and leaves `lines` at the first line's word. False unless it is the version that we write.
 */
bool dec_reports_begin(const Bank *bank, uint32_t *encoding_key, uint32_t *tck, Cursor *lines);
/* False after the last. */
bool dec_reports_next(Cursor *lines, LineReport *report);
