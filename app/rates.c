#include "app/rates.h"

#include "algorithms/validation/signal_counters.h"
#include "base/text.h"

#include <inttypes.h>

/* The rate of collisions that the LHC offers, to which line rates are scaled. */
static const double INPUT_KHZ = 30000;

typedef struct {
    double value, error;
} Fraction;

/* One row of the tables: a line, or all of them together. */
typedef struct {
    const char *name;
    int padding;
    cJSON *object;
} Row;

static Fraction fraction_of(uint64_t part, uint64_t whole)
{
    const double all = whole ? (double)whole : 1, value = (double)part / all;
    return (Fraction){value, sqrt(value * (1 - value) / all)};
}

static Row row_of(const Plan *plan, uint32_t line, int width, cJSON *object)
{
    const char *name = line < plan->n_lines ? plan->lines[line].name : "Inclusive";
    return (Row){name, width - (int)strlen(name), object};
}

/* As far as "kHz", the text is Allen's. */
static void report_rate(Row row, uint64_t n_accepted, uint64_t n_events, FILE *text)
{
    const Fraction rate = fraction_of(n_accepted, n_events);
    fprintf(text, "%s:%*s %6" PRIu64 "/%6" PRIu64 ", (%8.2f +/- %8.2f) kHz", row.name, row.padding, "",
            n_accepted, n_events, INPUT_KHZ * rate.value, INPUT_KHZ * rate.error);
    cJSON_AddNumberToObject(row.object, "accepted", (double)n_accepted);
    cJSON_AddNumberToObject(row.object, "rate_khz", INPUT_KHZ * rate.value);
    cJSON_AddNumberToObject(row.object, "rate_error_khz", INPUT_KHZ * rate.error);
}

static void report_exclusive(Row row, uint64_t n_alone, uint64_t n_events, FILE *text)
{
    const double rate = INPUT_KHZ * fraction_of(n_alone, n_events).value;
    fprintf(text, ", exclusive %8.2f kHz", rate);
    cJSON_AddNumberToObject(row.object, "exclusive", (double)n_alone);
    cJSON_AddNumberToObject(row.object, "exclusive_rate_khz", rate);
}

static void report_efficiency(Row row, uint64_t n_accepted, uint64_t n_decays, FILE *text)
{
    const Fraction efficiency = fraction_of(n_accepted, n_decays);
    if (n_accepted > 0 || text_equals(row.name, "Inclusive"))
        fprintf(text, "%s:%*s %6" PRIu64 "/%6" PRIu64 ", (%6.2f +/- %5.2f) %%\n", row.name, row.padding, "",
                n_accepted, n_decays, 100 * efficiency.value, 100 * efficiency.error);
    cJSON_AddNumberToObject(row.object, "signal_accepted", (double)n_accepted);
    cJSON_AddNumberToObject(row.object, "efficiency", efficiency.value);
    cJSON_AddNumberToObject(row.object, "efficiency_error", efficiency.error);
}

/* NULL if no signal was counted. */
static const uint64_t *signal_counters(const Ledger *ledger)
{
    const Plan *plan = ledger->plan;
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        const Node *node = &plan->nodes[plan->order[k]];
        const uint64_t *counters = ledger->counters + node->first_counter;
        if (text_equals(node->algorithm->name, "signal_validator") && counters[SIGNAL_DECAYS] > 0)
            return counters;
    }
    return NULL;
}

void rates_report(const Ledger *ledger, FILE *text, cJSON *summary)
{
    const Plan *plan = ledger->plan;
    const uint64_t n_events = ledger_processed(ledger);
    cJSON *lines = cJSON_AddObjectToObject(summary, "lines");
    if (plan->n_lines == 0)
        return;
    uint32_t width = sizeof "Inclusive" - 1;
    for (uint32_t line = 0; line < plan->n_lines; line++)
        width = max_u32(width, (uint32_t)strlen(plan->lines[line].name));
    fputs("\nrate_validator validation:\n", text);
    for (uint32_t line = 0; line < plan->n_lines; line++) {
        const Row row =
            row_of(plan, line, (int)width, cJSON_AddObjectToObject(lines, plan->lines[line].name));
        cJSON_AddNumberToObject(row.object, "id", line + 1);
        report_rate(row, ledger->n_with_line[line], n_events, text);
        report_exclusive(row, ledger->n_with_line_alone[line], n_events, text);
        fputc('\n', text);
    }
    const Row all = row_of(plan, plan->n_lines, (int)width, cJSON_AddObjectToObject(summary, "inclusive"));
    report_rate(all, ledger->n_with_any_line, n_events, text);
    fputc('\n', text);

    const uint64_t *signal = signal_counters(ledger);
    if (!signal)
        return;
    fputs("\nsignal_validator validation:\n", text);
    cJSON_AddNumberToObject(summary, "signal_decays", (double)signal[SIGNAL_DECAYS]);
    for (uint32_t line = 0; line < plan->n_lines; line++)
        report_efficiency(row_of(plan, line, (int)width, cJSON_GetArrayItem(lines, (int)line)),
                          signal[SIGNAL_BY_LINE + line], signal[SIGNAL_DECAYS], text);
    report_efficiency(all, signal[SIGNAL_BY_ANY_LINE], signal[SIGNAL_DECAYS], text);
}
