#include "app/record_json.h"

#include "formats/lumi_summary.h"
#include "formats/odin.h"
#include "formats/reports.h"
#include "formats/sel_reports.h"

/* Objects may point to each other in circles, so a listing is bounded. */
enum { MAX_DEPTH = 4, MAX_LISTED = 1 << 18 };

static cJSON *add_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}

static bool find_bank(Cursor body, uint8_t type, Bank *bank)
{
    while (bank_next(&body, bank))
        if (bank->type == type)
            return true;
    return false;
}

uint32_t record_key(Cursor body)
{
    Bank bank;
    Cursor lines;
    uint32_t encoding_key, key;
    return find_bank(body, BANK_DEC_REPORTS, &bank) && dec_reports_begin(&bank, &encoding_key, &key, &lines)
               ? key
               : 0;
}

static void describe_banks(Cursor body, bool list_banks, cJSON *record)
{
    uint32_t counts[UINT8_MAX + 1] = {0}, sizes[UINT8_MAX + 1] = {0};
    cJSON *banks = list_banks ? cJSON_AddArrayToObject(record, "banks") : NULL;
    for (Bank bank; bank_next(&body, &bank);) {
        counts[bank.type]++;
        sizes[bank.type] += bank.size;
        if (!list_banks)
            continue;
        cJSON *item = add_object(banks);
        cJSON_AddNumberToObject(item, "type", bank.type);
        cJSON_AddNumberToObject(item, "version", bank.version);
        cJSON_AddNumberToObject(item, "source", bank.source);
        cJSON_AddNumberToObject(item, "bytes", bank.size);
    }
    cJSON *types = cJSON_AddArrayToObject(record, "bank_types");
    for (uint32_t type = 0; type <= UINT8_MAX; type++) {
        if (counts[type] == 0)
            continue;
        cJSON *item = add_object(types);
        cJSON_AddNumberToObject(item, "type", type);
        cJSON_AddNumberToObject(item, "count", counts[type]);
        cJSON_AddNumberToObject(item, "bytes", sizes[type]);
    }
}

static bool describe_links(const SelReport *report, const ReportObject *parent, int depth, uint32_t *n_listed,
                           cJSON *list)
{
    static const char *const names[2][MAX_OBJECT_NUMBERS] = {
        {"x", "y", "z", "chi2"}, {"z", "x", "y", "tx", "ty", "qop", "chi2_ndof", "ndof"}};
    for (uint32_t k = 0; k < parent->n_links; k++) {
        if (depth == MAX_DEPTH || ++*n_listed > MAX_LISTED)
            return false;
        const uint32_t number = sel_report_link(report, parent, k);
        const ReportObject *object = sel_report_object(report, number);
        const bool is_track = object->class_id == CLASS_TRACK, is_vertex = object->class_id == CLASS_VERTEX;
        cJSON *item = add_object(list);
        cJSON_AddStringToObject(item, "kind", is_track ? "track" : is_vertex ? "vertex" : "other");
        cJSON_AddNumberToObject(item, "object", number);
        for (uint32_t i = 0; (is_track || is_vertex) && i < object->n_numbers && names[is_track][i]; i++)
            cJSON_AddNumberToObject(item, names[is_track][i], object->numbers[i]);
        cJSON *links = cJSON_AddArrayToObject(item, is_track ? "hit_ids" : "children");
        for (uint32_t i = 0; is_track && i < object->n_links; i++, ++*n_listed)
            cJSON_AddItemToArray(links, cJSON_CreateNumber(sel_report_link(report, object, i)));
        if (!is_track && !describe_links(report, object, depth + 1, n_listed, links))
            return false;
    }
    return true;
}

static Status describe_lines(Cursor words, const SelReport *report, const Sequence *sequence, cJSON *record,
                             Error *err)
{
    cJSON *lines = cJSON_AddArrayToObject(record, "lines");
    uint32_t errors = 0, n_listed = 0;
    bool is_sound = true;
    for (LineReport line; dec_reports_next(&words, &line); errors |= line.error) {
        if (!line.accepted)
            continue;
        cJSON *item = add_object(lines);
        cJSON_AddNumberToObject(item, "id", line.id);
        if (line.id - 1 < sequence->n_entries[SECTION_LINES])
            cJSON_AddStringToObject(item, "name", sequence->entries[SECTION_LINES][line.id - 1].name);
        cJSON *candidates = cJSON_AddArrayToObject(item, "candidates");
        for (uint32_t i = 0; i < sel_report_count(report) && is_sound; i++) {
            const ReportObject *object = sel_report_object(report, i);
            if (object->class_id == CLASS_SELECTION && object->numbers[0] == (float)line.id)
                is_sound = describe_links(report, object, 0, &n_listed, candidates);
        }
    }
    cJSON_AddNumberToObject(record, "error_bits", errors);
    return is_sound ? STATUS_OK : FAIL(err, "HltSelReports: its objects point to each other without end");
}

static Status describe_decisions(Cursor body, const Sequence *sequence, cJSON *record, Error *err)
{
    Bank bank;
    Cursor words;
    uint32_t encoding_key, key;
    if (!find_bank(body, BANK_DEC_REPORTS, &bank))
        return STATUS_OK;
    if (!dec_reports_begin(&bank, &encoding_key, &key, &words))
        return FAIL(err, "HltDecReports: too short, or of version %u, which winnow cannot read",
                    bank.version);
    cJSON_AddNumberToObject(record, "key", key);
    cJSON_AddNumberToObject(record, "encoding_key", encoding_key);
    SelReport report = {0};
    const Status read =
        find_bank(body, BANK_SEL_REPORTS, &bank) ? sel_report_read(&report, &bank, err) : STATUS_OK;
    if (read != STATUS_OK)
        sel_report_clear(&report);
    const Status described = describe_lines(words, &report, sequence, record, err);
    sel_report_free(&report);
    return read != STATUS_OK ? read : described;
}

Status record_describe(Cursor body, const Sequence *sequence, bool list_banks, cJSON *record, Error *err)
{
    const Odin odin = odin_find(body);
    if (odin.valid) {
        cJSON_AddNumberToObject(record, "run", odin.run);
        cJSON_AddNumberToObject(record, "event", ldexp(odin.event_high, 32) + odin.event_low);
    }
    describe_banks(body, list_banks, record);
    Bank bank;
    if (find_bank(body, BANK_ROUTING_BITS, &bank)) {
        cJSON *bits = cJSON_AddArrayToObject(record, "routing_bits");
        for (uint32_t bit = 0; bit < 32 * ROUTING_WORDS && bit / 8 < bank.size; bit++)
            if (bank.payload[bit / 8] >> bit % 8 & 1)
                cJSON_AddItemToArray(bits, cJSON_CreateNumber(bit));
    }
    double counters[N_LUMI_COUNTERS];
    if (find_bank(body, BANK_LUMI_SUMMARY, &bank) && lumi_summary_read(&bank, counters)) {
        cJSON *luminosity = cJSON_AddObjectToObject(record, "luminosity");
        for (int i = 0; i < N_LUMI_COUNTERS; i++)
            if (!isnan(counters[i]))
                cJSON_AddNumberToObject(luminosity, LUMI_COUNTER_NAMES[i], counters[i]);
    }
    return describe_decisions(body, sequence, record, err);
}
