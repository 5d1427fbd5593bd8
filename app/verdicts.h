/* What the trigger made of a batch: each event's results, and the output records of the selected ones. */
#pragma once

#include "app/batch.h"

/* Start with `plan` set. */
typedef struct {
    const Plan *plan;
    SliceResults results;
    Bytes records;
    Bytes storage, expanded;
    Bytes attachments; /* of Bytes */
} Verdicts;

/* Makes room in `results`. */
Status verdicts_prepare(Verdicts *verdicts, uint32_t n_events, Error *err);
/* After the run: adds the marks that loading found. */
void verdicts_add_marks(Verdicts *verdicts, const Batch *batch);
/* Fills `records`: each selected event's banks, less earlier trigger reports, and then our reports, with the
 * configuration's `key`. */
Status verdicts_write_records(Verdicts *verdicts, const Batch *batch, uint32_t key, Error *err);
void verdicts_free(Verdicts *verdicts);

static inline uint32_t *verdict_words(const Verdicts *verdicts, uint32_t event)
{
    return verdicts->results.events + (size_t)event * verdicts->plan->result_words;
}

static inline uint64_t verdict_marks(const Verdicts *verdicts, uint32_t event)
{
    const uint32_t *marks = verdict_words(verdicts, event) + RESULT_MARKS;
    return (uint64_t)marks[1] << 32 | marks[0];
}

static inline bool verdict_has_line(const Verdicts *verdicts, uint32_t event)
{
    uint32_t any = 0;
    for (uint32_t word = RESULT_DECISIONS; word < verdicts->plan->result_words; word++)
        any |= verdict_words(verdicts, event)[word];
    return any != 0;
}

/* An event that could not be reconstructed for lack of memory is kept, for someone else to judge. */
static inline bool verdict_is_selected(const Verdicts *verdicts, uint32_t event)
{
    return verdict_has_line(verdicts, event) || verdict_marks(verdicts, event) >> MARK_NO_MEMORY;
}
