#include "configuration/sequence_json.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>

enum { MAX_FILE_BYTES = 4 << 20, MAX_INCLUDE_DEPTH = 16, MAX_INCLUDES = 256, MAX_NAME_LENGTH = 200 };

typedef struct {
    Sequence *sequence;
    const Sequence *built_in;
    int depth, n_includes;
} Loader;

static Status load(Loader *loader, const char *name, const char *including, Error *err);

static const Sequence *built_in_named(const Sequence *built_in, const char *name)
{
    for (; built_in && built_in->name; built_in++)
        if (text_equals(built_in->name, name))
            return built_in;
    return NULL;
}

/* Names appear in filters and in --set, so they are plain words. */
static Status check_name(const char *name, Error *err)
{
    bool is_word = name[0] && !isdigit((unsigned char)name[0]) && strlen(name) <= MAX_NAME_LENGTH;
    for (const char *character = name; *character; character++)
        is_word &= isalnum((unsigned char)*character) || *character == '_';
    return is_word ? STATUS_OK
                   : FAIL_USAGE(err, "\"%.200s\": a name is a letter, then up to %d letters, digits and _",
                                name, MAX_NAME_LENGTH);
}

static Status check_object(const cJSON *object, Error *err)
{
    if (!cJSON_IsObject(object))
        return FAIL_USAGE(err, "expected an object, {...}");
    if (cJSON_GetArraySize(object) > MAX_ENTRIES)
        return FAIL_USAGE(err, "more than the limit of %d entries", MAX_ENTRIES);
    const cJSON *item;
    cJSON_ArrayForEach (item, object)
        if (cJSON_GetObjectItemCaseSensitive(object, item->string) != item)
            return FAIL_USAGE(err, "\"%.200s\" is given twice", item->string);
    return STATUS_OK;
}

/* A list becomes its items with spaces between them. */
static Status append_value(const cJSON *value, bool in_list, Bytes *text, Error *err)
{
    char number[32];
    const char *word = cJSON_IsString(value) ? value->valuestring : cJSON_IsTrue(value) ? "true" : "false";
    if (cJSON_IsArray(value) && !in_list) {
        const cJSON *item;
        cJSON_ArrayForEach (item, value) {
            bytes_append(text, " ", item != value->child);
            TRY(append_value(item, true, text, err));
        }
        return STATUS_OK;
    }
    if (cJSON_IsNumber(value)) {
        snprintf(number, sizeof number, "%.15g", value->valuedouble);
        word = number;
    } else if (!cJSON_IsString(value) && !cJSON_IsBool(value)) {
        return FAIL_USAGE(err, "expected a number, text, true or false");
    }
    bytes_append(text, word, strlen(word));
    return STATUS_OK;
}

static Status read_setting(Sequence *sequence, Section section, const char *name, const char *prefix,
                           const cJSON *value, const char *origin, Error *err)
{
    char key[MAX_NAME_LENGTH + 16];
    snprintf(key, sizeof key, "%s%s", prefix, value->string);
    TRY(check_name(value->string, err));
    if (cJSON_IsNull(value))
        return sequence_set(sequence, section, name, (Setting){key, NULL, origin}, err);
    Bytes text = {0};
    Status status = append_value(value, false, &text, err);
    BYTES_PUT(&text, char, 0);
    if (status == STATUS_OK)
        status = text.failed
                     ? FAIL_NO_MEMORY(err)
                     : sequence_set(sequence, section, name, (Setting){key, (char *)text.data, origin}, err);
    bytes_free(&text);
    TRY_AT(status, err, "%s", value->string);
    return STATUS_OK;
}

static Status find_entry(const Sequence *sequence, Section section, const char *name, const char *kind,
                         const Entry **out, Error *err)
{
    Spelling spelling = {.typed = name};
    for (uint32_t i = 0; i < sequence->n_entries[section]; i++)
        spelling_offer(&spelling, sequence->entries[section][i].name);
    *out = sequence_find(sequence, section, name);
    return *out ? STATUS_OK : FAIL_SPELLING(err, &spelling, kind);
}

/* Starts a line afresh, after all others, as a copy of an earlier one: of itself, to move it there. */
static Status copy_line(Sequence *sequence, const char *name, const cJSON *like, const char *origin,
                        Error *err)
{
    const Entry *found;
    if (!cJSON_IsString(like))
        return FAIL_USAGE(err, "expected the name of a line");
    TRY(find_entry(sequence, SECTION_LINES, like->valuestring, "earlier line", &found, err));
    const Entry model = *found;
    sequence_remove(sequence, SECTION_LINES, name);
    TRY(sequence_set(sequence, SECTION_LINES, name, (Setting){.origin = origin}, err));
    for (uint32_t i = 0; i < model.n_settings; i++)
        TRY(sequence_set(sequence, SECTION_LINES, name, model.settings[i], err));
    return STATUS_OK;
}

static Status read_entry(Sequence *sequence, Section section, const cJSON *entry, const char *origin,
                         Error *err)
{
    const char *name = entry->string;
    TRY(check_object(entry, err));
    const cJSON *like = section == SECTION_LINES ? cJSON_GetObjectItemCaseSensitive(entry, "like") : NULL;
    if (like)
        TRY_AT(copy_line(sequence, name, like, origin, err), err, "like");
    TRY(sequence_set(sequence, section, name, (Setting){.origin = origin}, err));
    const cJSON *value, *inner;
    cJSON_ArrayForEach (value, entry) {
        if (value == like)
            continue;
        const char *prefix = section == SECTION_ALGORITHMS && text_equals(value->string, "inputs")
                                 ? INPUT_PREFIX
                             : section == SECTION_LINES && text_equals(value->string, "cuts") ? CUT_PREFIX
                                                                                              : NULL;
        if (!prefix && cJSON_IsObject(value))
            return FAIL_USAGE(err, "%.200s: only \"%s\" may be an object", value->string,
                              section == SECTION_LINES ? "cuts" : "inputs");
        if (!prefix) {
            TRY(read_setting(sequence, section, name, "", value, origin, err));
            continue;
        }
        TRY_AT(check_object(value, err), err, "%s", value->string);
        cJSON_ArrayForEach (inner, value)
            TRY(read_setting(sequence, section, name, prefix, inner, origin, err));
    }
    return STATUS_OK;
}

static Status remove_entry(Sequence *sequence, Section section, const char *name, Error *err)
{
    const Entry *entry;
    TRY(find_entry(sequence, section, name, "entry to remove called", &entry, err));
    sequence_remove(sequence, section, name);
    if (section == SECTION_ALGORITHMS)
        sequence_remove(sequence, SECTION_RUN, name);
    return STATUS_OK;
}

static Status read_section(Sequence *sequence, Section section, const cJSON *entries, const char *origin,
                           Error *err)
{
    if (!entries)
        return STATUS_OK;
    TRY_AT(check_object(entries, err), err, "%s", entries->string);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries) {
        TRY(check_name(entry->string, err));
        TRY_AT(cJSON_IsNull(entry) ? remove_entry(sequence, section, entry->string, err)
                                   : read_entry(sequence, section, entry, origin, err),
               err, "%s", entry->string);
    }
    return STATUS_OK;
}

static Status check_names(const cJSON *list, Error *err)
{
    bool is_names = !list || cJSON_IsArray(list);
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        is_names &= cJSON_IsString(item);
    return is_names ? STATUS_OK : FAIL_USAGE(err, "%s: expected a list of names, [\"...\"]", list->string);
}

/* The first of ours whose marks, types of Allen's algorithms, the file has. */
static Status refuse_allen_sequence(const char *text, const Sequence *built_in, Error *err)
{
    static const struct {
        const char *name, *marks[3];
    } nearest[] = {
        {"hlt1_pp_forward_then_matching",
         {"gather_selections_t", "track_matching_veloSciFi_t", "lf_triplet_seeding_t"}},
        {"hlt1_pp_matching", {"gather_selections_t", "track_matching_veloSciFi_t"}},
        {"hlt1_pp_veloSP", {"gather_selections_t", "lf_triplet_seeding_t", "velo_masked_clustering_t"}},
        {"hlt1_pp_default", {"gather_selections_t", "lf_triplet_seeding_t"}},
        {"hlt1_velo", {"gather_selections_t", "velo_search_by_triplet_t"}},
        {"forward", {"lf_triplet_seeding_t"}},
        {"veloUT", {"compass_ut_t"}},
        {"pv", {"pv_beamline_multi_fitter_t"}},
        {"veloSP", {"velo_masked_clustering_t"}},
        {"velo", {"decode_retinaclusters_t"}},
    };
    const char *name = "passthrough";
    for (size_t i = COUNT_OF(nearest); i-- > 0;) {
        bool fits = built_in_named(built_in, nearest[i].name);
        for (size_t k = 0; k < COUNT_OF(nearest[i].marks) && nearest[i].marks[k]; k++)
            fits &= strstr(text, nearest[i].marks[k]) != NULL;
        name = fits ? nearest[i].name : name;
    }
    return FAIL_USAGE(err,
                      "this is a sequence generated by Allen, whose algorithms winnow does not have; "
                      "the nearest here is --sequence %s",
                      name);
}

static Status check_document(const cJSON *document, Error *err)
{
    static const char *const keys[] = {"version", "description",  "include", "algorithms", "run",
                                       "lines",   "routing_bits", "reports", NULL};
    TRY(check_object(document, err));
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(document, "version");
    if (item && cJSON_GetNumberValue(item) != SEQUENCE_FORMAT_VERSION)
        return FAIL_USAGE(err, "version: expected the number %d, the format that this winnow reads",
                          SEQUENCE_FORMAT_VERSION);
    cJSON_ArrayForEach (item, document) {
        unsigned index;
        TRY(text_choose(item->string, keys, "key", &index, err));
    }
    TRY(check_names(cJSON_GetObjectItemCaseSensitive(document, "include"), err));
    return check_names(cJSON_GetObjectItemCaseSensitive(document, "run"), err);
}

static Status read_document(Loader *loader, const cJSON *document, const char *path, const char *origin,
                            Error *err)
{
    Sequence *sequence = loader->sequence;
    const cJSON *item;
    TRY(check_document(document, err));
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(document, "include"))
        TRY(load(loader, item->valuestring, path, err));
    TRY(read_section(sequence, SECTION_ALGORITHMS, cJSON_GetObjectItemCaseSensitive(document, "algorithms"),
                     origin, err));
    TRY(read_section(sequence, SECTION_LINES, cJSON_GetObjectItemCaseSensitive(document, "lines"), origin,
                     err));
    TRY(read_section(sequence, SECTION_ROUTING_BITS,
                     cJSON_GetObjectItemCaseSensitive(document, "routing_bits"), origin, err));
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(document, "run"))
        TRY(sequence_set(sequence, SECTION_RUN, item->valuestring, (Setting){.origin = origin}, err));
    item = cJSON_GetObjectItemCaseSensitive(document, "reports");
    if (item)
        TRY_AT(read_entry(sequence, SECTION_REPORTS, item, origin, err), err, "reports");
    const char *description = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(document, "description"));
    sequence->description = pool_text(&sequence->pool, "%s", description ? description : "");
    return sequence->description ? STATUS_OK : FAIL_NO_MEMORY(err);
}

static Status read_text(Loader *loader, const char *text, const char *path, const char *origin, Error *err)
{
    if (!text[strspn(text, " \t\r\n")])
        return FAIL_USAGE(err, "the file is empty");
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (!document) {
        int line = 1, column = 1;
        for (const char *character = text; character < end && *character; character++) {
            line += *character == '\n';
            column = *character == '\n' ? 1 : column + 1;
        }
        return FAIL_USAGE(err,
                          "line %d, column %d: not valid JSON (a comma too many or too few, a comment, "
                          "or nesting deeper than %d?)",
                          line, column, CJSON_NESTING_LIMIT);
    }
    const bool from_allen =
        cJSON_HasObjectItem(cJSON_GetObjectItem(document, "sequence"), "configured_algorithms");
    const Status status = from_allen ? refuse_allen_sequence(text, loader->built_in, err)
                                     : read_document(loader, document, path, origin, err);
    cJSON_Delete(document);
    return status;
}

static Status load_file(Loader *loader, const char *path, Error *err)
{
    /* Built-in sequences are known by their names, not by where they were built. */
    const char *origin = loader->built_in || !strrchr(path, '/') ? path : strrchr(path, '/') + 1;
    Sequence *sequence = loader->sequence;
    if (!pool_append_text(&sequence->pool, &sequence->files, &sequence->n_files, path))
        return FAIL_NO_MEMORY(err);
    Bytes text = {0};
    Status status = file_read_text(path, MAX_FILE_BYTES, &text, err);
    if (status == STATUS_OK) {
        loader->depth++;
        status = read_text(loader, (const char *)text.data, path, origin, err);
        loader->depth--;
        /* A circle of includes would fill the message with its path. */
        if (status != STATUS_OK && strlen(err->message) < sizeof err->message / 2)
            error_prepend(err, "%s", path);
    }
    bytes_free(&text);
    return status;
}

static Status load(Loader *loader, const char *name, const char *including, Error *err)
{
    if (loader->depth > MAX_INCLUDE_DEPTH || loader->n_includes++ > MAX_INCLUDES)
        return FAIL_USAGE(err, "includes itself, or passes the limit of %d includes, %d deep", MAX_INCLUDES,
                          MAX_INCLUDE_DEPTH);
    const size_t length = strlen(name);
    const bool is_path = strchr(name, '/') || (length >= 5 && strcasecmp(name + length - 5, ".json") == 0);
    if (!is_path && loader->built_in) {
        const Sequence *found = built_in_named(loader->built_in, name);
        Spelling spelling = {.typed = name};
        for (const Sequence *other = loader->built_in; other->name; other++)
            spelling_offer(&spelling, other->name);
        if (!found && strstr(name, "_validation"))
            return FAIL_USAGE(err, "no sequence \"%.200s\"; give --validate with any that --help lists",
                              name);
        if (!found)
            return FAIL_SPELLING(err, &spelling, "sequence");
        loader->sequence->description = found->description;
        return sequence_merge(loader->sequence, found, err);
    }
    char folder[PATH_MAX], path[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s", including ? including : "");
    if (including && name[0] != '/')
        snprintf(path, sizeof path, "%s/%s%s", dirname(folder), name, is_path ? "" : ".json");
    else
        snprintf(path, sizeof path, "%s", name);
    return load_file(loader, path, err);
}

Status sequence_load(Sequence *sequence, const char *name, const Sequence *built_in, Error *err)
{
    *sequence = (Sequence){0};
    sequence->name = pool_text(&sequence->pool, "%s", name);
    Loader loader = {sequence, built_in};
    return sequence->name ? load(&loader, name, NULL, err) : FAIL_NO_MEMORY(err);
}
