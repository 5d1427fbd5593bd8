#include "app/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { MAX_PRINTED_DAMAGES = 20 };

void mark_name(uint32_t mark, char *out, size_t size)
{
    if (mark < N_DETECTORS * N_FAULTS)
        fault_mark_name(mark, out, size);
    else if (mark == MARK_REPORT_CUT)
        snprintf(out, size, "report_too_long");
    else if (mark == MARK_NO_MEMORY)
        snprintf(out, size, "no_memory");
    else
        snprintf(out, size, "mark_%u", mark);
}

Status ledger_open(Ledger *ledger, Error *err)
{
    ledger->n_with_line = calloc(ledger->plan->n_lines + 1, sizeof(uint64_t));
    ledger->n_with_line_alone = calloc(ledger->plan->n_lines + 1, sizeof(uint64_t));
    ledger->counters = calloc(ledger->plan->n_counters + 1, sizeof(uint64_t));
    return ledger->n_with_line && ledger->n_with_line_alone && ledger->counters ? STATUS_OK
                                                                                : FAIL_NO_MEMORY(err);
}

void ledger_close(Ledger *ledger)
{
    free(ledger->n_with_line);
    free(ledger->n_with_line_alone);
    free(ledger->counters);
    bytes_free(&ledger->damages);
}

uint64_t ledger_processed(const Ledger *ledger)
{
    return ledger->n_selected + ledger->n_rejected;
}

static void enter_damages(Ledger *ledger, const Batch *batch)
{
    for (size_t i = 0; i < batch->damages.size / sizeof(Damage); i++) {
        const Damage *damage = (const Damage *)batch->damages.data + i;
        if (ledger->warn && ledger->n_damaged < MAX_PRINTED_DAMAGES)
            fprintf(stderr, "winnow: %s: byte %" PRIu64 ": %s; skipped %" PRIu64 " bytes\n",
                    ledger->input->paths[damage->file], damage->offset, damage->cause, damage->n_bytes);
        if (ledger->warn && ledger->n_damaged == MAX_PRINTED_DAMAGES)
            fputs("winnow: more records are damaged; --summary lists them\n", stderr);
        if (ledger->n_damaged++ < MAX_LISTED_DAMAGES)
            bytes_append(&ledger->damages, damage, sizeof *damage);
        ledger->n_bytes_skipped += damage->n_bytes;
    }
}

static void enter_absences(Ledger *ledger, const Batch *batch)
{
    for (BankKind kind = 0; kind < N_BANK_KINDS; kind++) {
        if (ledger->warn && batch->n_without[kind] && !ledger->n_without[kind]) {
            const RecordPlace *place = &batch_event(batch, batch->first_without[kind])->place;
            fprintf(stderr, "winnow: %s: byte %" PRIu64 ": the event has no %s; going on without%s\n",
                    ledger->input->paths[place->file], place->offset, BANK_KIND_NAMES[kind],
                    kind == KIND_VELO_RETINA ? " (for files with superpixels only, see the sequence veloSP)"
                                             : "");
        }
        ledger->n_without[kind] += batch->n_without[kind];
    }
}

static void count_event(Ledger *ledger, const Batch *batch, const Verdicts *verdicts, uint32_t event)
{
    const uint32_t *decisions = verdict_words(verdicts, event) + RESULT_DECISIONS;
    const bool is_selected = verdict_is_selected(verdicts, event);
    ledger->n_selected += is_selected;
    ledger->n_rejected += !is_selected;
    uint32_t n_lines = 0, line = 0;
    for (uint32_t word = 0; is_selected && word * 32 < ledger->plan->n_lines; word++) {
        for (uint32_t bits = decisions[word]; bits; bits &= bits - 1, n_lines++) {
            line = 32 * word + lowest_one(bits);
            ledger->n_with_line[line]++;
        }
    }
    ledger->n_with_any_line += n_lines > 0;
    ledger->n_with_line_alone[line] += n_lines == 1;

    uint64_t marks = verdict_marks(verdicts, event);
    for (ledger->n_marked += marks != 0; marks; marks &= marks - 1) {
        const uint32_t mark = (uint32_t)__builtin_ctzll(marks);
        if (ledger->n_with_mark[mark]++ == 0 && ledger->warn) {
            const RecordPlace *place = &batch_event(batch, event)->place;
            char name[64];
            mark_name(mark, name, sizeof name);
            fprintf(stderr, "winnow: %s: byte %" PRIu64 ": the first event marked %s%s\n",
                    ledger->input->paths[place->file], place->offset, name,
                    mark == MARK_NO_MEMORY
                        ? ": it does not fit in -m or --host-memory even alone, and is kept"
                        : "");
        }
    }
}

static void digest_event(Ledger *ledger, const Verdicts *verdicts, uint32_t event)
{
    const uint64_t reconstructed =
        XXH3_64bits_withSeed(&verdicts->results.digests[event], sizeof(uint64_t), ledger->digest);
    ledger->digest = XXH3_64bits_withSeed(verdict_words(verdicts, event),
                                          ledger->plan->result_words * sizeof(uint32_t), reconstructed);
}

/* Writes the records of the next `write_size` selected events from `*end` on, and moves `*end` past them. */
static Status write_next(Ledger *ledger, const Verdicts *verdicts, uint32_t n_events, uint32_t *end,
                         Cursor *records, Error *err)
{
    const size_t begin = records->position;
    for (uint32_t n_taken = 0; *end < n_events && (n_taken < ledger->write_size || !ledger->write_size);
         ++*end) {
        MdfHeader header;
        if (verdict_is_selected(verdicts, *end) &&
            mdf_header_read(records->data + records->position, &header)) {
            cursor_take(records, header.size, 1);
            n_taken++;
        }
    }
    if (records->position == begin)
        return STATUS_OK;
    return output_file_write(ledger->output, records->data + begin, records->position - begin, err);
}

Status ledger_enter(Ledger *ledger, const Batch *batch, const Verdicts *verdicts, bool is_repeat, Error *err)
{
    if (!is_repeat) {
        enter_damages(ledger, batch);
        enter_absences(ledger, batch);
    }
    const uint32_t n_events = batch->slice.n_events;
    Cursor records = cursor_over(verdicts->records.data, verdicts->records.size);
    for (uint32_t event = 0; event < n_events;) {
        uint32_t end = ledger->output ? event : n_events;
        if (ledger->output)
            TRY(write_next(ledger, verdicts, n_events, &end, &records, err));
        for (; event < end; event++) {
            count_event(ledger, batch, verdicts, event);
            if (ledger->plan->options.digest && !is_repeat)
                digest_event(ledger, verdicts, event);
        }
    }
    for (uint32_t i = 0; i < ledger->plan->n_counters; i++)
        ledger->counters[i] += verdicts->results.counters[i];
    ledger->n_splits += verdicts->results.n_splits;
    ledger->n_reruns += verdicts->results.n_reruns;
    return STATUS_OK;
}
