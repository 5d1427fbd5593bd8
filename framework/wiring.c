/* Finds the producer of each input, and with that which nodes run and in what order. */
#include "base/text.h"
#include "framework/expression.h"
#include "framework/planner.h"

static const char EVENT_LIST[] = "event_list";

static uint32_t n_instances(const Plan *plan)
{
    return plan->sequence->n_entries[SECTION_ALGORITHMS];
}

static uint32_t output_named(const Algorithm *algorithm, const char *name)
{
    for (uint32_t i = 0; i < algorithm->n_parameters; i++)
        if (parameter_is_output(&algorithm->parameters[i]) &&
            text_equals(algorithm->parameters[i].name, name))
            return i;
    return NO_INDEX;
}

static bool selector_makes(const Plan *plan, const char *name)
{
    return plan->selector != NO_INDEX &&
           output_named(plan->nodes[plan->selector].algorithm, name) != NO_INDEX;
}

static uint32_t source_named(const Plan *plan, const char *name)
{
    for (uint32_t i = 0; plan->options.sources[i]; i++)
        if (text_equals(plan->options.sources[i], name))
            return i;
    return NO_INDEX;
}

static Status buffer_add(Plan *plan, Buffer buffer, uint32_t *out, Error *err)
{
    Buffer *buffers = pool_grow(&plan->pool, plan->buffers, plan->n_buffers, sizeof *buffers);
    if (!buffers || !buffer.name)
        return FAIL_NO_MEMORY(err);
    buffer.copy = NO_INDEX;
    plan->buffers = buffers;
    *out = plan->n_buffers++;
    buffers[*out] = buffer;
    return STATUS_OK;
}

static Status source_buffer(Plan *plan, uint32_t source, uint32_t *out, Error *err)
{
    if (!(plan->sources_used >> source & 1)) {
        const Buffer buffer = {plan->options.sources[source], "uint32_t",       sizeof(uint32_t),
                               .producer = NO_INDEX,          .source = source, .original = NO_INDEX};
        TRY(buffer_add(plan, buffer, &plan->source_buffers[source], err));
        plan->sources_used |= 1U << source;
    }
    *out = plan->source_buffers[source];
    return STATUS_OK;
}

/* Replaces a buffer by its copy, if it lies on the other side. */
static Status bring_to_side(Plan *plan, uint32_t *index, bool on_device, Error *err)
{
    Buffer buffer = plan->buffers[*index];
    if (buffer.on_device == on_device)
        return STATUS_OK;
    if (buffer.copy == NO_INDEX) {
        uint32_t copy;
        buffer.on_device = on_device;
        buffer.original = *index;
        buffer.source = NO_INDEX;
        TRY(buffer_add(plan, buffer, &copy, err));
        plan->buffers[*index].copy = copy;
    }
    *index = plan->buffers[*index].copy;
    return STATUS_OK;
}

Status plan_output(Plan *plan, uint32_t node, const char *name, uint32_t *out, Error *err)
{
    const Algorithm *algorithm = plan->nodes[node].algorithm;
    const uint32_t output = output_named(algorithm, name);
    if (output == NO_INDEX) {
        Spelling spelling = {.typed = name};
        for (uint32_t i = 0; i < algorithm->n_parameters; i++)
            if (parameter_is_output(&algorithm->parameters[i]))
                spelling_offer(&spelling, algorithm->parameters[i].name);
        TRY_AT(FAIL_SPELLING(err, &spelling, "output"), err, "%s", plan->nodes[node].name);
    }
    TRY(plan_need(plan, node, err));
    *out = plan->nodes[node].buffers[output];
    return STATUS_OK;
}

/* "instance", or "instance.output" where the names differ. */
static Status wire_as_told(Plan *plan, const char *input, const char *told, uint32_t *out, Error *err)
{
    char instance[256];
    const size_t length = strcspn(told, ".");
    snprintf(instance, sizeof instance, "%.*s", (int)length, told);
    uint32_t producer;
    TRY(plan_find_instance(plan, instance, &producer, err));
    return plan_output(plan, producer, told[length] ? told + length + 1 : input, out, err);
}

static bool is_named_in_inputs(const Node *consumer, const char *instance)
{
    for (uint32_t i = 0; consumer->entry && i < consumer->entry->n_settings; i++) {
        const Setting *setting = &consumer->entry->settings[i];
        if (setting_after(setting, INPUT_PREFIX) && text_equals(setting->value, instance))
            return true;
    }
    return false;
}

static bool takes_output(const Node *node, const char *instance, const char *output)
{
    char told[512];
    snprintf(told, sizeof told, "%s.%s", instance, output);
    return is_named_in_inputs(node, told);
}

/* An instance that takes "producer.output" and has an output of the same name makes its later edition. */
static bool is_superseded(const Plan *plan, const Node *consumer, const Node *producer, const char *output)
{
    for (const Node *other = plan->nodes; other < plan->nodes + n_instances(plan); other++)
        if (other != consumer && output_named(other->algorithm, output) != NO_INDEX &&
            takes_output(other, producer->name, output))
            return true;
    return false;
}

/* Among several, an instance named for another input wins; validators and digests take one that runs; and a
 * later edition wins over an earlier. */
static int producer_rank(const Plan *plan, const Node *consumer, const Node *producer, const char *input)
{
    if (producer == consumer || output_named(producer->algorithm, input) == NO_INDEX)
        return 0;
    if (is_named_in_inputs(consumer, producer->name))
        return 5;
    const bool runs = consumer->algorithm->role != ROLE_PLAIN && producer->state == NODE_NEEDED;
    return 1 + 2 * runs + !is_superseded(plan, consumer, producer, input);
}

static Status explain_no_producer(const char *input, Error *err)
{
    char makers[512] = "";
    for (const Algorithm *algorithm = algorithm_first(); algorithm; algorithm = algorithm->next)
        if (output_named(algorithm, input) != NO_INDEX)
            snprintf(makers + strlen(makers), sizeof makers - strlen(makers), "%s%s",
                     makers[0] ? " or " : "; add ", algorithm->name);
    return FAIL_USAGE(err, "nothing in the sequence makes it%s", makers);
}

static Status wire_by_name(Plan *plan, const Node *consumer, const char *input, uint32_t *out, Error *err)
{
    if (source_named(plan, input) != NO_INDEX)
        return source_buffer(plan, source_named(plan, input), out, err);
    if (selector_makes(plan, input))
        return plan_output(plan, plan->selector, input, out, err);
    uint32_t best = NO_INDEX, rival = NO_INDEX;
    int best_rank = 0;
    for (uint32_t i = 0; i < n_instances(plan); i++) {
        const int rank = producer_rank(plan, consumer, &plan->nodes[i], input);
        if (rank > best_rank) {
            best = i;
            rival = NO_INDEX;
            best_rank = rank;
        } else if (rank > 0 && rank == best_rank) {
            rival = i;
        }
    }
    if (best == NO_INDEX)
        return explain_no_producer(input, err);
    if (rival != NO_INDEX)
        return FAIL_USAGE(err, "both %s and %s make it; choose with \"inputs\": {\"%s\": \"%s\"}",
                          plan->nodes[best].name, plan->nodes[rival].name, input, plan->nodes[best].name);
    return plan_output(plan, best, input, out, err);
}

static Status wire_input(Plan *plan, Node *node, uint32_t parameter, Error *err)
{
    const ParameterInfo *info = &node->algorithm->parameters[parameter];
    uint32_t *index = &node->buffers[parameter];
    char key[256];
    snprintf(key, sizeof key, INPUT_PREFIX "%s", info->name);
    const Setting *told = entry_find(node->entry, key);
    if (*index == NO_INDEX)
        TRY(told ? wire_as_told(plan, info->name, told->value, index, err)
                 : wire_by_name(plan, node, info->name, index, err));
    const Buffer *buffer = &plan->buffers[*index];
    if (!text_equals(buffer->type, info->type) || buffer->element_size != info->element_size)
        return FAIL_USAGE(err, "needs %s, but %s holds %s", info->type, buffer->name, buffer->type);
    return bring_to_side(plan, index, parameter_on_device(info), err);
}

static Status wire_list(Plan *plan, Node *node, Error *err)
{
    const Setting *filter = entry_find(node->entry, "filter");
    const char *text = filter ? filter->value : NULL;
    if (!filter && sequence_find(plan->sequence, SECTION_ALGORITHMS, node->algorithm->default_filter))
        text = node->algorithm->default_filter;
    if (node->list == NO_INDEX)
        TRY(plan_filter(plan, text, &node->list, err));
    return node->list == NO_INDEX ? STATUS_OK : bring_to_side(plan, &node->list, node->on_device, err);
}

static Status wire_node(Plan *plan, uint32_t index, Error *err)
{
    Node *node = &plan->nodes[index];
    const ParameterInfo *parameters = node->algorithm->parameters;
    TRY_AT(wire_list(plan, node, err), err, "filter");
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++)
        if (parameter_is_input(&parameters[i]) && !(node->absent >> i & 1))
            TRY_AT(wire_input(plan, node, i, err), err, "input %s", parameters[i].name);
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const ParameterInfo *info = &parameters[i];
        if (!parameter_is_output(info) && info->kind != PARAMETER_DEVICE_SCRATCH)
            continue;
        const Buffer buffer = {pool_text(&plan->pool, "%s.%s", node->name, info->name),
                               info->type,
                               info->element_size,
                               parameter_on_device(info),
                               index,
                               NO_INDEX,
                               NO_INDEX};
        TRY(buffer_add(plan, buffer, &node->buffers[i], err));
    }
    return STATUS_OK;
}

Status plan_need(Plan *plan, uint32_t index, Error *err)
{
    Node *node = &plan->nodes[index];
    if (node->state == NODE_NEEDED)
        return STATUS_OK;
    if (node->state == NODE_WIRING)
        return FAIL_USAGE(err, "%s needs its own result", node->name);
    node->state = NODE_WIRING;
    TRY_AT(wire_node(plan, index, err), err, "%s", node->name);
    node->state = NODE_NEEDED;
    plan->order[plan->n_needed++] = index;
    return STATUS_OK;
}

static bool is_made(const Plan *plan, const Entry *entry, const char *input)
{
    char key[256];
    snprintf(key, sizeof key, INPUT_PREFIX "%s", input);
    const Setting *told = entry_find(entry, key);
    const size_t length = told ? strcspn(told->value, ".") : 0;
    for (const Node *node = plan->nodes; node < plan->nodes + n_instances(plan); node++) {
        const bool makes_it =
            told ? strlen(node->name) == length && strncmp(node->name, told->value, length) == 0
                 : output_named(node->algorithm, input) != NO_INDEX;
        if (makes_it && node->state == NODE_NEEDED)
            return true;
    }
    return source_named(plan, input) != NO_INDEX || selector_makes(plan, input);
}

bool plan_can_feed(const Plan *plan, const Algorithm *algorithm, const Entry *entry)
{
    for (uint32_t i = 0; i < algorithm->n_parameters; i++)
        if (parameter_is_input(&algorithm->parameters[i]) &&
            !is_made(plan, entry, algorithm->parameters[i].name))
            return false;
    return true;
}

/* One node for each distinct combination, on the host if both lists are there. */
static Status combine_lists(Plan *plan, uint32_t code, uint32_t left, uint32_t right, uint32_t *out,
                            Error *err)
{
    const Buffer *one = &plan->buffers[left], *other = &plan->buffers[right];
    const char *first = plan->nodes[one->producer].name, *second = plan->nodes[other->producer].name;
    const char *name =
        code == OP_NOT ? pool_text(&plan->pool, "(not %s)", first)
                       : pool_text(&plan->pool, "(%s %s %s)", first, code == OP_AND ? "and" : "or", second);
    uint32_t index = n_instances(plan);
    while (index < plan->n_nodes && !text_equals(plan->nodes[index].name, name))
        index++;
    if (index == plan->n_nodes) {
        const Algorithm *algorithm;
        const bool on_device = one->on_device || other->on_device;
        TRY(algorithm_find(on_device ? "combine_lists" : "combine_lists_on_host", &algorithm, err));
        TRY(plan_add_node(plan, name, algorithm, &index, err));
        Node *node = &plan->nodes[index];
        node->buffers[0] = left;
        node->buffers[1] = right;
        memcpy((char *)node->parameters + algorithm->parameters[2].offset, &code, sizeof code);
    }
    return plan_output(plan, index, EVENT_LIST, out, err);
}

Status plan_filter(Plan *plan, const char *text, uint32_t *out, Error *err)
{
    *out = NO_INDEX;
    if (!text || !text[strspn(text, " ")])
        return STATUS_OK;
    const char *names[MAX_NODES + 1] = {0};
    uint32_t filters[MAX_NODES], n_filters = 0;
    for (uint32_t i = 0; i < n_instances(plan); i++) {
        if (output_named(plan->nodes[i].algorithm, EVENT_LIST) != NO_INDEX) {
            names[n_filters] = plan->nodes[i].name;
            filters[n_filters++] = i;
        }
    }
    Expression expression;
    TRY(expression_parse(text, names, "filter", &expression, err));
    uint32_t lists[MAX_STACK] = {0}, depth = 0;
    for (const Operation *op = expression.operations; op < expression.operations + expression.count; op++) {
        if (op->code == OP_NAME) {
            TRY(plan_output(plan, filters[op->name], EVENT_LIST, &lists[depth++], err));
        } else if (depth > 0 && (op->code == OP_NOT || op->code == OP_AND || op->code == OP_OR)) {
            const uint32_t right = lists[depth - 1];
            depth -= op->code != OP_NOT && depth > 1;
            TRY(combine_lists(plan, op->code, lists[depth - 1], right, &lists[depth - 1], err));
        } else {
            return FAIL_USAGE(err, "\"%.200s\": filters are joined with and, or, not and brackets only",
                              text);
        }
    }
    *out = lists[0];
    return STATUS_OK;
}
