/* winnow inspect: lists a file's records, their banks, decisions and selected candidates. */
#include "app/batch.h"
#include "app/command.h"
#include "app/record_json.h"
#include "configuration/sequence_json.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RECORDS_AT_ONCE = 64, BYTES_AT_ONCE = 16 << 20 };

typedef struct {
    const char *sequence;
    uint64_t max_records, n_damaged;
    bool as_json, list_banks;
    Sequence named; /* the sequence whose lines are named; without lines if none is known */
    uint32_t key;   /* the last one that was looked up */
    Input input;
    Batch batch;
} Inspection;

/* Without --sequence, the names are those of the built-in sequence that has the record's key. */
static void look_up_key(Inspection *inspection, uint32_t key)
{
    if (inspection->sequence || key == inspection->key)
        return;
    inspection->key = key;
    inspection->named = (Sequence){0};
    for (const Sequence *sequence = BUILT_IN_SEQUENCES; sequence->name && !inspection->named.name;
         sequence++) {
        Plan plan;
        Error ignored;
        if (plan_make(&plan, sequence, (PlanOptions){BANK_KIND_NAMES}, &ignored) == STATUS_OK &&
            plan_key(&plan, 0) == key)
            inspection->named = *sequence;
        plan_free(&plan);
    }
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void print_numbers(const cJSON *object)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, object)
        if (cJSON_IsNumber(item))
            printf(item->valuedouble == floor(item->valuedouble) ? " %s=%.0f" : " %s=%.5g", item->string,
                   item->valuedouble);
    putchar('\n');
}

static void print_candidates(const cJSON *list, int indent)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        printf("%*s%s", indent, "", member(item, "kind")->valuestring);
        print_numbers(item);
        print_candidates(member(item, "children"), indent + 2);
    }
}

static void print_text(const cJSON *record, bool list_banks)
{
    const cJSON *item;
    fputs("record", stdout);
    print_numbers(record);
    cJSON_ArrayForEach (item, member(record, list_banks ? "banks" : "bank_types")) {
        fputs(list_banks ? "  bank" : "  banks", stdout);
        print_numbers(item);
    }
    cJSON_ArrayForEach (item, member(record, "routing_bits"))
        printf("%s %d%s", item->prev->next ? "" : "  routing bits", item->valueint, item->next ? "" : "\n");
    cJSON_ArrayForEach (item, member(record, "lines")) {
        const char *name = cJSON_GetStringValue(member(item, "name"));
        printf("  line %d %s\n", member(item, "id")->valueint, name ? name : "");
        print_candidates(member(item, "candidates"), 4);
    }
    if (member(record, "luminosity")) {
        fputs("  luminosity", stdout);
        print_numbers(member(record, "luminosity"));
    }
}

static Status print_json(const cJSON *record, Error *err)
{
    char *text = cJSON_PrintUnformatted(record);
    if (!text)
        return FAIL_NO_MEMORY(err);
    puts(text);
    free(text);
    return STATUS_OK;
}

static void report_damage(Inspection *inspection, uint32_t file, uint64_t offset, const char *cause)
{
    fprintf(stderr, "winnow: %s: byte %" PRIu64 ": %s\n", inspection->input.paths[file], offset, cause);
    inspection->n_damaged++;
}

static Status inspect_record(Inspection *inspection, const BatchEvent *event, Error *err)
{
    Batch *batch = &inspection->batch;
    Cursor body;
    TRY(mdf_body(batch->records.data + event->position, &event->place.header, &batch->expanded, &body, err));
    look_up_key(inspection, record_key(body));
    cJSON *record = cJSON_CreateObject();
    cJSON_AddNumberToObject(record, "offset", (double)event->place.offset);
    cJSON_AddNumberToObject(record, "bytes", event->place.header.size);
    Status status = record_describe(body, &inspection->named, inspection->list_banks, record, err);
    if (status == STATUS_FAILED) {
        report_damage(inspection, event->place.file, event->place.offset, err->message);
        status = STATUS_OK;
    }
    if (status == STATUS_OK && inspection->as_json)
        status = print_json(record, err);
    else if (status == STATUS_OK)
        print_text(record, inspection->list_banks);
    cJSON_Delete(record);
    return status;
}

static Status inspect_file(Inspection *inspection, const char *path, Error *err)
{
    Batch *batch = &inspection->batch;
    if (inspection->sequence)
        TRY(sequence_load(&inspection->named, inspection->sequence, BUILT_IN_SEQUENCES, err));
    TRY(input_open(&inspection->input, path, err));
    for (uint64_t left = inspection->max_records ? inspection->max_records : UINT64_MAX;
         left > 0 && !ferror(stdout); left -= batch->places.size / sizeof(RecordPlace)) {
        batch->places.size = 0;
        TRY(input_claim(&inspection->input, left < RECORDS_AT_ONCE ? left : RECORDS_AT_ONCE, BYTES_AT_ONCE,
                        &batch->places, err));
        if (batch->places.size == 0)
            break;
        TRY(batch_load(batch, &inspection->input, err));
        for (size_t i = 0; i < batch->damages.size / sizeof(Damage); i++) {
            const Damage *damage = (const Damage *)batch->damages.data + i;
            report_damage(inspection, damage->file, damage->offset, damage->cause);
        }
        for (uint32_t event = 0; event < batch->slice.n_events; event++)
            TRY(inspect_record(inspection, batch_event(batch, event), err));
    }
    return inspection->n_damaged ? FAIL(err, "%s: %" PRIu64 " damaged records", path, inspection->n_damaged)
                                 : STATUS_OK;
}

static Status run(int argc, char **argv, Error *err)
{
    Inspection inspection = {.input = {.reader = {.descriptor = -1}},
                             .batch = {.reader = {.descriptor = -1}}};
    TextList files = {0};
    bool helped;
    const Option options[] = {
        {"json", 0, NULL, "print a JSON object for each record, one a line", .flag = &inspection.as_json},
        {"banks", 0, NULL, "list every bank, not only how many of each type", .flag = &inspection.list_banks},
        {"sequence", 0, "NAME", "name the lines after this sequence (the built-in one with the record's key)",
         .text = &inspection.sequence},
        {"number-of-events", 'n', "N", "records to list; 0 for all", .count = &inspection.max_records,
         .high = 1e18},
    };
    TRY(options_parse(
        options, COUNT_OF(options),
        "Usage: winnow inspect FILE [OPTIONS]\n\n"
        "Verifies an MDF file, and lists its records, banks, decisions and selected candidates.",
        argc, argv, &files, &helped, err));
    if (helped)
        return STATUS_OK;
    if (files.count != 1)
        return FAIL_USAGE(err, "inspect: give one file, as in: winnow inspect selected.mdf");
    TRY(wn_device_open("cpu", "0", &inspection.batch.device, err));
    const Status status = inspect_file(&inspection, files.items[0], err);
    batch_free(&inspection.batch);
    wn_device_close(inspection.batch.device);
    input_close(&inspection.input);
    sequence_free(&inspection.named);
    return status;
}

COMMAND(inspect, "list a file's records, banks, decisions and selected candidates", run)
