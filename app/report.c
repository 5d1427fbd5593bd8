#include "app/report.h"

#include "app/rates.h"
#include "configuration/sequence_json.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_count(cJSON *object, const char *key, uint64_t count)
{
    cJSON_AddNumberToObject(object, key, (double)count);
}

static void report_validators(const Run *run, FILE *text, cJSON *summary)
{
    const Plan *plan = &run->plan;
    const Node *nodes[MAX_NODES];
    uint32_t count = 0;
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        const Node *node = &plan->nodes[plan->order[k]];
        if (!node->algorithm->report)
            continue;
        uint32_t place = count++;
        for (; place > 0 && nodes[place - 1]->algorithm->report_order > node->algorithm->report_order;
             place--)
            nodes[place] = nodes[place - 1];
        nodes[place] = node;
    }
    cJSON *validators = cJSON_AddObjectToObject(summary, "validators");
    for (uint32_t i = 0; i < count; i++) {
        fprintf(text, "\n%s validation:\n", nodes[i]->name);
        nodes[i]->algorithm->report(run->ledger.counters + nodes[i]->first_counter, text,
                                    cJSON_AddObjectToObject(validators, nodes[i]->name));
    }
}

static void report_timing(const Run *run, FILE *text, cJSON *summary)
{
    const Ledger *ledger = &run->ledger;
    const double rate = run->seconds > 0 ? (double)ledger_processed(ledger) / run->seconds : 0;
    fprintf(text, "\n%.6f events/s\nRan test for %.6f seconds\n", rate, run->seconds);
    if (run->settings.output_file)
        fprintf(text, "Wrote %" PRIu64 "/%" PRIu64 " events to %s\n", ledger->n_selected,
                ledger_processed(ledger), run->settings.output_file);
    cJSON *timing = cJSON_AddObjectToObject(summary, "timing");
    cJSON_AddNumberToObject(timing, "seconds", run->seconds);
    cJSON_AddNumberToObject(timing, "events_per_second", rate);

    uint64_t peaks[2] = {0};
    for (uint32_t i = 0; i < run->settings.threads; i++)
        for (int on_host = 0; on_host < 2; on_host++)
            peaks[on_host] += stream_peak_bytes(run->streams[i], on_host);
    cJSON *memory = cJSON_AddObjectToObject(summary, "memory");
    add_count(memory, "device_peak_bytes", peaks[0]);
    add_count(memory, "host_peak_bytes", peaks[1]);
    add_count(memory, "slices_split", ledger->n_splits);
    add_count(memory, "events_rerun", ledger->n_reruns);
}

static void report_faults(const Run *run, FILE *text, cJSON *faults)
{
    const Ledger *ledger = &run->ledger;
    cJSON *marks = cJSON_AddObjectToObject(faults, "marked_events");
    for (uint32_t mark = 0; mark < COUNT_OF(ledger->n_with_mark); mark++) {
        char name[64];
        if (!ledger->n_with_mark[mark])
            continue;
        mark_name(mark, name, sizeof name);
        fprintf(text, "  marked %s: %" PRIu64 "\n", name, ledger->n_with_mark[mark]);
        add_count(marks, name, ledger->n_with_mark[mark]);
    }
    cJSON *absent = cJSON_AddObjectToObject(faults, "events_without");
    for (int kind = 0; kind < N_BANK_KINDS; kind++)
        if (ledger->n_without[kind])
            add_count(absent, BANK_KIND_NAMES[kind], ledger->n_without[kind]);
    add_count(faults, "bytes_skipped", ledger->n_bytes_skipped);
    cJSON *damaged = cJSON_AddArrayToObject(faults, "damaged_records");
    for (size_t i = 0; i < ledger->damages.size / sizeof(Damage); i++) {
        const Damage *damage = (const Damage *)ledger->damages.data + i;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "file", run->input.paths[damage->file]);
        add_count(item, "offset", damage->offset);
        add_count(item, "bytes", damage->n_bytes);
        cJSON_AddStringToObject(item, "cause", damage->cause);
        cJSON_AddItemToArray(damaged, item);
    }
}

static void report_counts(const Run *run, FILE *text, cJSON *summary)
{
    const Ledger *ledger = &run->ledger;
    const struct {
        const char *name;
        uint64_t count;
    } counts[] = {{"read", ledger_processed(ledger) + ledger->n_damaged},
                  {"selected", ledger->n_selected},
                  {"rejected", ledger->n_rejected},
                  {"damaged", ledger->n_damaged},
                  {"marked", ledger->n_marked}};
    cJSON *events = cJSON_AddObjectToObject(summary, "events");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        fprintf(text, "%s %" PRIu64 " %s", i ? "," : "Events:", counts[i].count, counts[i].name);
        add_count(events, counts[i].name, counts[i].count);
    }
    fputc('\n', text);
    report_faults(run, text, cJSON_AddObjectToObject(summary, "faults"));
    if (run->plan.n_lines > 0)
        fprintf(text, "Configuration key 0x%08x\n", run->program.key);
    if (run->settings.digest) {
        char digest[24];
        snprintf(digest, sizeof digest, "%016" PRIx64, ledger->digest);
        fprintf(text, "digest %s\n", digest);
        cJSON_AddStringToObject(summary, "digest", digest);
    }
}

static StepProfile step_total(const Run *run, uint32_t step)
{
    StepProfile total = {0};
    for (uint32_t i = 0; i < run->settings.threads; i++) {
        const StepProfile *one = &stream_profile(run->streams[i])[step];
        total.seconds += one->seconds;
        total.bytes = one->bytes > total.bytes ? one->bytes : total.bytes;
    }
    return total;
}

static void report_profile(const Run *run, FILE *text, cJSON *steps)
{
    const Plan *plan = &run->plan;
    const double n_events = fmax((double)ledger_processed(&run->ledger), 1);
    double all_seconds = 1e-12;
    for (uint32_t s = 0; s < plan->n_steps; s++)
        all_seconds += step_total(run, s).seconds;
    fprintf(text, "\n%-58s %-8s %12s %7s %10s\n", "Profile", "where", "us an event", "share", "output MB");
    for (uint32_t s = 0; s < plan->n_steps; s++) {
        const Step *step = &plan->steps[s];
        const char *name = "results", *where = "download";
        if (step->kind == STEP_RUN) {
            name = plan->nodes[step->index].name;
            where = plan->nodes[step->index].on_device ? "device" : "host";
        } else if (step->kind == STEP_COPY) {
            name = plan->buffers[step->index].name;
            where = plan->buffers[step->index].on_device ? "upload" : "download";
        }
        const StepProfile total = step_total(run, s);
        fprintf(text, "  %-56s %-8s %12.4f %6.1f%% %10.3f\n", name, where, 1e6 * total.seconds / n_events,
                100 * total.seconds / all_seconds, 1e-6 * (double)total.bytes);
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "name", name);
        cJSON_AddStringToObject(item, "where", where);
        cJSON_AddNumberToObject(item, "seconds", total.seconds);
        add_count(item, "bytes", total.bytes);
        cJSON_AddItemToArray(steps, item);
    }
}

static void report_configuration(const Run *run, cJSON *configuration)
{
    const RunSettings *settings = &run->settings;
    cJSON_AddStringToObject(configuration, "sequence_name", settings->sequence);
    add_count(configuration, "key", run->program.key);
    cJSON_AddItemToObject(configuration, "input",
                          cJSON_CreateStringArray(run->input.paths, (int)run->input.n_files));
    cJSON_AddStringToObject(configuration, "geometry", settings->geometry ? settings->geometry : "");
    cJSON_AddStringToObject(configuration, "output_file", settings->output_file ? settings->output_file : "");
    cJSON_AddStringToObject(configuration, "backend", settings->backend);
    cJSON_AddStringToObject(configuration, "device", wn_device_info(run->device)->name);
    add_count(configuration, "threads", settings->threads);
    add_count(configuration, "events_per_slice", settings->slice_events);
    add_count(configuration, "repetitions", settings->repetitions);
    cJSON_AddBoolToObject(configuration, "replay", run->replay);
    cJSON_AddItemToObject(configuration, "sequence", plan_to_json(&run->plan));
}

cJSON *report_run(const Run *run, const char *failure, FILE *text)
{
    cJSON *summary = cJSON_CreateObject();
    add_count(summary, "version", SUMMARY_FORMAT_VERSION);
    cJSON_AddStringToObject(summary, "status",
                            !failure           ? "finished"
                            : run->interrupted ? "interrupted"
                                               : "failed");
    if (failure)
        cJSON_AddStringToObject(summary, "error", failure);
    fputs(failure ? "Processing stopped early\n" : "Processing complete\n", text);
    report_validators(run, text, summary);
    rates_report(&run->ledger, text, summary);
    report_timing(run, text, summary);
    report_counts(run, text, summary);
    if (run->settings.profile)
        report_profile(run, text, cJSON_AddArrayToObject(summary, "profile"));
    report_configuration(run, cJSON_AddObjectToObject(summary, "configuration"));
    return summary;
}

Status json_write(const cJSON *document, const char *path, Error *err)
{
    char *text = cJSON_Print(document);
    if (!text)
        return FAIL_NO_MEMORY(err);
    const size_t length = strlen(text);
    text[length] = '\n';
    const Status status = file_write(path, text, length + 1, err);
    free(text);
    return status;
}
