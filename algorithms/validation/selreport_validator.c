/* Reads each event's HltSelReports back, and counts what it holds. */
#include "algorithms/reports/messages.h"
#include "formats/sel_reports.h"

#include <cJSON.h>
#include <inttypes.h>

/* The input is there so that only sequences that write the bank get this validator. */
#define PARAMETERS(X) PACKED_MESSAGES(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

enum { SELECTIONS, CANDIDATES, TRACKS, VERTICES, HITS, NUMBERS, N_COUNTERS };

static Status count_events(Call *call, const Parameters *a, SelReport *report, Error *err)
{
    uint64_t *counters = call_counters(call);
    FOR_EACH_EVENT (event, a->events) {
        Cursor banks = cursor_over(call_attachment(call, event)->data, call_attachment(call, event)->size);
        sel_report_clear(report);
        for (Bank bank; bank_next(&banks, &bank);)
            if (bank.type == BANK_SEL_REPORTS)
                TRY(sel_report_read(report, &bank, err));
        for (uint32_t i = 0; i < sel_report_count(report); i++) {
            const ReportObject *object = sel_report_object(report, i);
            const bool is_selection = object->class_id == CLASS_SELECTION,
                       is_track = object->class_id == CLASS_TRACK;
            counters[is_selection ? SELECTIONS : is_track ? TRACKS : VERTICES]++;
            counters[is_track ? HITS : CANDIDATES] += is_selection || is_track ? object->n_links : 0;
            counters[NUMBERS] += object->n_numbers;
        }
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    SelReport report = {0};
    const Status status = count_events(call, a, &report, err);
    sel_report_free(&report);
    return status;
}

static void report(const uint64_t *counters, FILE *text, cJSON *summary)
{
    static const char *const names[N_COUNTERS] = {"selections", "candidates", "tracks",
                                                  "vertices",   "hits",       "numbers"};
    for (int i = 0; i < N_COUNTERS; i++) {
        fprintf(text, "Total %-12s: %9" PRIu64 "\n", names[i], counters[i]);
        cJSON_AddNumberToObject(summary, names[i], (double)counters[i]);
    }
}

ALGORITHM(selreport_validator, PARAMETERS,
          .description = "Reads the selection reports back and counts their objects", .role = ROLE_VALIDATOR,
          .report_order = 60, .run = run, .n_counters = N_COUNTERS, .report = report)
