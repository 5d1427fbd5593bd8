/* Counts events, and sums what make_numbers made. */
#include "framework/algorithm.h"

#include <cJSON.h>

#define PARAMETERS(X)                               \
    X(HOST_INPUT, uint32_t, numbers, "what to sum") \
    X(HOST_INPUT, uint32_t, n_numbers, "for each event")
DECLARE_PARAMETERS(PARAMETERS);

enum { EVENTS, SUM, N_COUNTERS };

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        call_counters(call)[EVENTS]++;
        for (uint32_t i = 0; i < a->n_numbers[event]; i++)
            call_counters(call)[SUM] += SHARE(a->numbers, event)[i];
        call_digest(call, event, SHARE(a->numbers, event), a->n_numbers[event] * sizeof(uint32_t));
    }
    return STATUS_OK;
}

static void report(const uint64_t *counters, FILE *text, cJSON *summary)
{
    cJSON_AddNumberToObject(summary, "events", (double)counters[EVENTS]);
    cJSON_AddNumberToObject(summary, "sum", (double)counters[SUM]);
}

ALGORITHM(sum_numbers, PARAMETERS, .description = "Sums numbers for a test", .run = run,
          .n_counters = N_COUNTERS, .report = report)
