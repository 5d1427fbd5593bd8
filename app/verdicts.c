#include "app/verdicts.h"

#include "formats/odin.h"
#include "formats/reports.h"

_Static_assert(N_DETECTORS *N_FAULTS <= MARK_REPORT_CUT,
               "the faults' marks and the framework's are distinct");
_Static_assert((int)N_BANK_KINDS <= (int)MAX_SOURCES, "every kind of bank can be a source");

Status verdicts_prepare(Verdicts *verdicts, uint32_t n_events, Error *err)
{
    const size_t n_counters = verdicts->plan->n_counters;
    verdicts->storage.size = verdicts->records.size = 0;
    uint64_t *storage = bytes_extend(&verdicts->storage,
                                     (n_counters + n_events) * sizeof(uint64_t) +
                                         (size_t)n_events * verdicts->plan->result_words * sizeof(uint32_t));
    if (verdicts->attachments.size < n_events * sizeof(Bytes))
        bytes_append_zeros(&verdicts->attachments, n_events * sizeof(Bytes) - verdicts->attachments.size);
    if (!storage || verdicts->attachments.failed)
        return FAIL_NO_MEMORY(err);
    verdicts->results = (SliceResults){(uint32_t *)(storage + n_counters + n_events), storage + n_counters,
                                       storage, (Bytes *)verdicts->attachments.data};
    return STATUS_OK;
}

void verdicts_add_marks(Verdicts *verdicts, const Batch *batch)
{
    for (uint32_t event = 0; event < batch->slice.n_events; event++) {
        const uint64_t marks = batch_event(batch, event)->marks;
        verdict_words(verdicts, event)[RESULT_MARKS] |= (uint32_t)marks;
        verdict_words(verdicts, event)[RESULT_MARKS + 1] |= (uint32_t)(marks >> 32);
    }
}

static Decisions decisions_of(const Verdicts *verdicts, uint32_t event, uint32_t key)
{
    const Plan *plan = verdicts->plan;
    const uint64_t marks = verdict_marks(verdicts, event);
    Decisions decisions = {plan->encoding_key, key, verdict_words(verdicts, event) + RESULT_DECISIONS,
                           plan->n_lines};
    decisions.error =
        (marks << 1 ? REPORT_DATA_FAULT : 0) | (marks >> MARK_NO_MEMORY ? REPORT_NOT_RECONSTRUCTED : 0);
    for (uint32_t line = 0; line < plan->n_lines; line++)
        for (int word = 0; word < ROUTING_WORDS && decisions.accepted[line / 32] >> line % 32 & 1; word++)
            decisions.routing_bits[word] |= plan->lines[line].routing_bits[word];
    return decisions;
}

/* Copies the banks between reports in runs. A time-alignment record is kept whole: it holds offsets. */
static void append_without_reports(Bytes *out, Cursor body)
{
    size_t run_begin = 0, run_end = 0;
    for (Bank bank; bank_next(&body, &bank) && bank.type != BANK_TIME_ALIGNMENT; run_end = body.position) {
        if (bank_is_report(&bank)) {
            bytes_append(out, body.data + run_begin, run_end - run_begin);
            run_begin = body.position;
        }
    }
    bytes_append(out, body.data + run_begin, body.size - run_begin);
}

Status verdicts_write_records(Verdicts *verdicts, const Batch *batch, uint32_t key, Error *err)
{
    Bytes *out = &verdicts->records;
    for (uint32_t event = 0; event < batch->slice.n_events; event++) {
        if (!verdict_is_selected(verdicts, event))
            continue;
        const BatchEvent *loaded = batch_event(batch, event);
        Cursor body;
        TRY(mdf_body(batch->records.data + loaded->position, &loaded->place.header, &verdicts->expanded,
                     &body, err));
        const Decisions decisions = decisions_of(verdicts, event, key);
        const uint32_t *routing = decisions.routing_bits;
        const Odin odin = odin_find(body);
        const size_t start = mdf_record_begin(
            out, &(MdfIdentity){
                     {routing[0], routing[1], routing[2], UINT32_MAX}, odin.run, odin.orbit, odin.bunch});
        append_without_reports(out, body);
        reports_append(out, &decisions);
        bytes_append(out, verdicts->results.attachments[event].data,
                     verdicts->results.attachments[event].size);
        mdf_record_end(out, start);
    }
    mdf_records_seal(out);
    return out->failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

void verdicts_free(Verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->attachments.size / sizeof(Bytes); i++)
        bytes_free((Bytes *)verdicts->attachments.data + i);
    bytes_free(&verdicts->attachments);
    bytes_free(&verdicts->records);
    bytes_free(&verdicts->storage);
    bytes_free(&verdicts->expanded);
}
