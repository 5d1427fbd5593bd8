/* Writes a plan back as a sequence that needs no other. */
#include "base/text.h"
#include "configuration/sequence_json.h"

#include <float.h>

static void add_value(cJSON *object, const char *key, const char *text, bool is_text)
{
    Error ignored;
    double number;
    if (!is_text && text_to_number(text, -DBL_MAX, DBL_MAX, &number, &ignored) == STATUS_OK)
        cJSON_AddNumberToObject(object, key, number);
    else if (!is_text && (text_equals(text, "true") || text_equals(text, "false")))
        cJSON_AddBoolToObject(object, key, text[0] == 't');
    else
        cJSON_AddStringToObject(object, key, text);
}

/* Adds the settings that the object lacks so far. */
static void add_settings(cJSON *object, const Entry *entry)
{
    for (uint32_t i = 0; i < entry->n_settings; i++) {
        const Setting *setting = &entry->settings[i];
        const char *cut = setting_after(setting, CUT_PREFIX), *input = setting_after(setting, INPUT_PREFIX);
        if (cut || input) {
            const char *group = cut ? "cuts" : "inputs";
            cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, group);
            add_value(inner ? inner : cJSON_AddObjectToObject(object, group), cut ? cut : input,
                      setting->value, true);
        } else if (!cJSON_GetObjectItemCaseSensitive(object, setting->key)) {
            add_value(object, setting->key, setting->value, strstr(setting->key, "label") != NULL);
        }
    }
}

static void add_instance(cJSON *algorithms, const Node *node)
{
    cJSON *object = cJSON_AddObjectToObject(algorithms, node->name);
    cJSON_AddStringToObject(object, "type", node->algorithm->name);
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const ParameterInfo *info = &node->algorithm->parameters[i];
        char text[4096];
        if (!parameter_is_property(info))
            continue;
        node_property_text(node, i, text, sizeof text);
        add_value(object, info->name, text, info->kind == PARAMETER_HOST_PROPERTY);
    }
    if (node->on_device)
        cJSON_AddNumberToObject(object, "block_dim", node->block_dim);
    add_settings(object, node->entry);
}

static void add_section(cJSON *object, const Sequence *sequence, Section section)
{
    for (uint32_t i = 0; i < sequence->n_entries[section]; i++)
        add_settings(cJSON_AddObjectToObject(object, sequence->entries[section][i].name),
                     &sequence->entries[section][i]);
}

cJSON *plan_to_json(const Plan *plan)
{
    const Sequence *sequence = plan->sequence;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "version", SEQUENCE_FORMAT_VERSION);
    cJSON_AddStringToObject(document, "description", sequence->description);
    cJSON *algorithms = cJSON_AddObjectToObject(document, "algorithms");
    for (uint32_t i = 0; i < sequence->n_entries[SECTION_ALGORITHMS]; i++)
        add_instance(algorithms, &plan->nodes[i]);
    cJSON *run = cJSON_AddArrayToObject(document, "run");
    for (uint32_t i = 0; i < sequence->n_entries[SECTION_RUN]; i++)
        cJSON_AddItemToArray(run, cJSON_CreateString(sequence->entries[SECTION_RUN][i].name));
    add_section(cJSON_AddObjectToObject(document, "lines"), sequence, SECTION_LINES);
    add_section(cJSON_AddObjectToObject(document, "routing_bits"), sequence, SECTION_ROUTING_BITS);
    add_section(document, sequence, SECTION_REPORTS);
    return document;
}
