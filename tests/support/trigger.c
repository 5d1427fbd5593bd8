#include "tests/support/trigger.h"

#include "app/report.h"

#include <stdlib.h>

static cJSON *last_summary;

static const cJSON *keep_summary(cJSON *summary)
{
    cJSON_Delete(last_summary);
    last_summary = summary;
    return summary;
}

RunSettings trigger_settings(const char *sequence, const char *mdf)
{
    static int n_sequences;
    RunSettings settings = run_default_settings();
    settings.sequence =
        sequence[0] == '{' ? scratch_text(text_of("sequence%d.json", n_sequences++), sequence) : sequence;
    settings.mdf = mdf;
    settings.geometry = getenv("WINNOW_DATA") ? data_path("data/geometry") : NULL;
    settings.backend = "cpu";
    settings.threads = 1;
    settings.verbosity = 0;
    return settings;
}

Status trigger_try(const RunSettings *settings, const cJSON **summary, Error *err)
{
    Run run;
    *summary = NULL;
    Status status = run_plan(&run, settings, err);
    if (status == STATUS_OK)
        status = run_open(&run, err);
    if (status == STATUS_OK) {
        status = run_events(&run, err);
        FILE *text = fopen(scratch_path("report.txt"), "w");
        ck_assert_ptr_nonnull(text);
        *summary = keep_summary(report_run(&run, status == STATUS_OK ? NULL : err->message, text));
        fclose(text);
    }
    run_close(&run);
    return status;
}

const cJSON *trigger_run(const RunSettings *settings)
{
    Error err;
    const cJSON *summary;
    ASSERT_OK(trigger_try(settings, &summary, &err));
    return summary;
}

const cJSON *summary_read(const char *path)
{
    Bytes text = read_whole(path);
    cJSON *summary = cJSON_ParseWithLength((const char *)text.data, text.size);
    bytes_free(&text);
    ck_assert_ptr_nonnull(summary);
    return keep_summary(summary);
}

static const cJSON *item_at(const cJSON *item, const char *path)
{
    for (const char *key = path; item && *key; key += strcspn(key, "/"), key += *key == '/') {
        const char *name = text_of("%.*s", (int)strcspn(key, "/"), key);
        const cJSON *inner = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)strtol(name, NULL, 10))
                                                 : cJSON_GetObjectItemCaseSensitive(item, name);
        ck_assert_msg(inner || !strchr(key, '/'), "the summary has no %s", path);
        item = inner;
    }
    return item;
}

double summary_number(const cJSON *summary, const char *path)
{
    const cJSON *item = item_at(summary, path);
    return item ? cJSON_GetNumberValue(item) : 0;
}

const char *summary_text(const cJSON *summary, const char *path)
{
    const char *text = cJSON_GetStringValue(item_at(summary, path));
    ck_assert_msg(text != NULL, "the summary has no text %s", path);
    return text_of("%s", text);
}

const char *scratch_mdf(const char *name, const Bytes *bodies, size_t count)
{
    Bytes file = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t start = mdf_record_begin(&file, &(MdfIdentity){{0}, 1});
        bytes_append(&file, bodies[i].data, bodies[i].size);
        mdf_record_end(&file, start);
    }
    mdf_records_seal(&file);
    const char *path = scratch_file(name, file.data, file.size);
    bytes_free(&file);
    return path;
}

Bytes read_bodies(const char *path)
{
    Error err;
    Bytes file = read_whole(path), bodies = {0}, scratch = {0};
    MdfHeader header;
    for (size_t offset = 0; offset < file.size; offset += header.size) {
        Cursor body;
        Bytes copy = {0};
        ck_assert(file.size - offset >= MDF_PREFIX_BYTES && mdf_header_read(file.data + offset, &header));
        ck_assert_uint_le(header.size, file.size - offset);
        ASSERT_OK(mdf_body(file.data + offset, &header, &scratch, &body, &err));
        bytes_append(&copy, body.data, body.size);
        bytes_append(&bodies, &copy, sizeof copy);
    }
    bytes_free(&file);
    bytes_free(&scratch);
    return bodies;
}

void bodies_free(Bytes *bodies)
{
    for (size_t i = 0; i < bodies->size / sizeof(Bytes); i++)
        bytes_free((Bytes *)bodies->data + i);
    bytes_free(bodies);
}
