/* The run's account of its events, and its output file. Batches enter it one at a time, in input order, and
 * an event is counted only once it is written: read = selected + rejected + damaged, whatever happens. */
#pragma once

#include "app/verdicts.h"
#include "base/file.h"

enum { MAX_LISTED_DAMAGES = 1000 };

/* Start with the first five members set. */
typedef struct {
    const Plan *plan;
    const Input *input;
    OutputFile *output;  /* NULL for none */
    uint32_t write_size; /* events a write; 0 for a whole batch */
    bool warn;

    uint64_t n_selected, n_rejected, n_damaged;
    uint64_t n_marked, n_with_mark[64], n_with_any_line;
    uint64_t n_without[N_BANK_KINDS];
    uint64_t n_splits, n_reruns, n_bytes_skipped;
    uint64_t *n_with_line, *n_with_line_alone, *counters;
    uint64_t digest;
    Bytes damages; /* the first MAX_LISTED_DAMAGES */
} Ledger;

Status ledger_open(Ledger *ledger, Error *err);
/* `is_repeat`: these records have entered before, so they stay out of the digest and the damage. */
Status ledger_enter(Ledger *ledger, const Batch *batch, const Verdicts *verdicts, bool is_repeat, Error *err);
uint64_t ledger_processed(const Ledger *ledger);
void ledger_close(Ledger *ledger);

void mark_name(uint32_t mark, char *out, size_t size);
