/* Turns a sequence's instances into nodes: finds each one's algorithm and reads its properties. */
#include "base/text.h"
#include "framework/planner.h"

#include <float.h>
#include <stdlib.h>

enum { DEFAULT_BLOCK_DIM = 128 };

static Status property_store(Node *node, const ParameterInfo *info, double value, Error *err)
{
    void *place = (char *)node->parameters + info->offset;
    if (text_equals(info->type, "float"))
        *(float *)place = (float)value;
    else if (text_equals(info->type, "int32_t"))
        *(int32_t *)place = (int32_t)value;
    else if (text_equals(info->type, "uint32_t"))
        *(uint32_t *)place = (uint32_t)value;
    else if (text_equals(info->type, "bool"))
        *(bool *)place = value != 0;
    else
        return FAIL(err, "property %s: expected the type float, int32_t, uint32_t or bool", info->name);
    return STATUS_OK;
}

void node_property_text(const Node *node, uint32_t parameter, char *out, size_t size)
{
    const ParameterInfo *info = &node->algorithm->parameters[parameter];
    const void *place = (const char *)node->parameters + info->offset;
    if (info->kind == PARAMETER_HOST_PROPERTY) {
        snprintf(out, size, "%s", node->texts[parameter]);
    } else if (text_equals(info->type, "float")) {
        /* The fewest digits that read back as the same float. */
        for (int digits = 6; digits <= 9; digits++) {
            snprintf(out, size, "%.*g", digits, *(const float *)place);
            if ((float)strtod(out, NULL) == *(const float *)place)
                break;
        }
    } else if (text_equals(info->type, "int32_t")) {
        snprintf(out, size, "%d", *(const int32_t *)place);
    } else if (text_equals(info->type, "uint32_t")) {
        snprintf(out, size, "%u", *(const uint32_t *)place);
    } else {
        snprintf(out, size, "%s", *(const bool *)place ? "true" : "false");
    }
}

static Status property_read(const ParameterInfo *info, const char *text, double *value, Error *err)
{
    if (text_equals(info->type, "bool")) {
        static const char *const words[] = {"false", "true", "0", "1", NULL};
        unsigned index;
        TRY(text_choose(text, words, "truth value", &index, err));
        *value = index % 2;
        return STATUS_OK;
    }
    if (text_equals(info->type, "float"))
        return text_to_number(text, -FLT_MAX, FLT_MAX, value, err);
    const bool is_signed = text_equals(info->type, "int32_t");
    TRY(text_to_number(text, is_signed ? INT32_MIN : 0, is_signed ? INT32_MAX : UINT32_MAX, value, err));
    return *value == floor(*value) ? STATUS_OK : FAIL_USAGE(err, "%s is not a whole number", text);
}

static Status property_set(Node *node, const Setting *setting, Error *err)
{
    Spelling spelling = {.typed = setting->key};
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const ParameterInfo *info = &node->algorithm->parameters[i];
        if (!parameter_is_property(info))
            continue;
        spelling_offer(&spelling, info->name);
        if (!text_equals(info->name, setting->key))
            continue;
        node->texts[i] = setting->value;
        if (info->kind == PARAMETER_HOST_PROPERTY)
            return STATUS_OK;
        double value;
        TRY_AT(property_read(info, setting->value, &value, err), err, "%s", info->name);
        return property_store(node, info, value, err);
    }
    if (node->on_device && text_equals(setting->key, "block_dim")) {
        uint64_t threads;
        TRY_AT(text_to_count(setting->value, 1, MAX_BLOCK_SIZE, &threads, err), err, "block_dim");
        node->block_dim = (uint32_t)threads;
        return STATUS_OK;
    }
    if (node->on_device)
        spelling_offer(&spelling, "block_dim");
    spelling_offer(&spelling, "filter");
    spelling_offer(&spelling, "type");
    return FAIL_SPELLING(err, &spelling, "property");
}

static Status input_check(const Node *node, const char *name, Error *err)
{
    Spelling spelling = {.typed = name};
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const ParameterInfo *info = &node->algorithm->parameters[i];
        if (parameter_is_input(info) && text_equals(info->name, name))
            return STATUS_OK;
        if (parameter_is_input(info))
            spelling_offer(&spelling, info->name);
    }
    return FAIL_SPELLING(err, &spelling, "input");
}

Status plan_add_node(Plan *plan, const char *name, const Algorithm *algorithm, uint32_t *out, Error *err)
{
    if (plan->n_nodes == MAX_NODES)
        return FAIL_USAGE(err, "more than the limit of %d algorithms", MAX_NODES);
    Node *node = &plan->nodes[plan->n_nodes];
    *node = (Node){
        .name = name,
        .algorithm = algorithm,
        .parameters = pool_alloc(&plan->pool, 1, algorithm->parameters_size),
        .block_dim = algorithm->block_dim ? algorithm->block_dim : DEFAULT_BLOCK_DIM,
        .on_device = algorithm_runs_on_device(algorithm),
        .list = NO_INDEX,
    };
    if (!name || !node->parameters)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < algorithm->n_parameters; i++) {
        const ParameterInfo *info = &algorithm->parameters[i];
        node->buffers[i] = NO_INDEX;
        node->texts[i] = info->default_text;
        if (info->kind == PARAMETER_PROPERTY)
            TRY(property_store(node, info, info->default_value, err));
    }
    *out = plan->n_nodes++;
    return STATUS_OK;
}

Status plan_add_instance(Plan *plan, const Entry *entry, Error *err)
{
    const Setting *type = entry_find(entry, "type");
    const Algorithm *algorithm;
    uint32_t index;
    const Status found = algorithm_find(type ? type->value : entry->name, &algorithm, err);
    /* A misspelt instance of an included sequence is likelier than a misspelt algorithm. */
    if (found != STATUS_OK && !type) {
        Spelling spelling = {.typed = entry->name};
        for (uint32_t i = 0; i < plan->n_nodes; i++)
            spelling_offer(&spelling, plan->nodes[i].name);
        for (const Algorithm *other = algorithm_first(); other; other = other->next)
            spelling_offer(&spelling, other->name);
        spelling_explain(&spelling, "instance or algorithm", err);
    }
    TRY_AT(found, err, "%s: %s", type ? type->origin : entry->origin, entry->name);
    TRY_AT(plan_add_node(plan, entry->name, algorithm, &index, err), err, "%s", entry->origin);
    Node *node = &plan->nodes[index];
    node->entry = entry;
    for (const Setting *setting = entry->settings; setting < entry->settings + entry->n_settings; setting++) {
        const char *input = setting_after(setting, INPUT_PREFIX);
        if (setting != type && !text_equals(setting->key, "filter") &&
            !text_equals(setting->key, "description"))
            TRY_AT(input ? input_check(node, input, err) : property_set(node, setting, err), err, "%s: %s",
                   setting->origin, entry->name);
    }
    return STATUS_OK;
}

Status plan_find_instance(const Plan *plan, const char *name, uint32_t *out, Error *err)
{
    Spelling spelling = {.typed = name};
    for (*out = 0; *out < plan->sequence->n_entries[SECTION_ALGORITHMS]; ++*out) {
        if (text_equals(plan->nodes[*out].name, name))
            return STATUS_OK;
        spelling_offer(&spelling, plan->nodes[*out].name);
    }
    return FAIL_SPELLING(err, &spelling, "instance");
}
