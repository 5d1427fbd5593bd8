/* Checks a sequence's lines and compiles their cuts. One node of the algorithm select_lines decides them. */
#include "base/text.h"
#include "framework/expression.h"
#include "framework/planner.h"

#include <fnmatch.h>

const char *const LINE_SETTINGS[] = {"candidates", "filter",      "min_candidates",   "description",
                                     "pre_scaler", "post_scaler", "pre_scaler_label", "post_scaler_label",
                                     NULL};

static Status check_keys(const Entry *entry, const char *const *keys, Error *err)
{
    for (uint32_t i = 0; entry && i < entry->n_settings; i++) {
        const Setting *setting = &entry->settings[i];
        unsigned index;
        if (!setting_after(setting, CUT_PREFIX))
            TRY_AT(text_choose(setting->key, keys, "setting", &index, err), err, "%s: %s", setting->origin,
                   entry->name);
    }
    return STATUS_OK;
}

/* Leaves `out` as it is if the key is absent. */
static Status read_count(const Entry *entry, const char *key, uint32_t low, uint32_t high, uint32_t *out,
                         Error *err)
{
    const Setting *setting = entry_find(entry, key);
    uint64_t value = *out;
    if (setting)
        TRY_AT(text_to_count(setting->value, low, high, &value, err), err, "%s: %s: %s", setting->origin,
               entry->name, key);
    *out = (uint32_t)value;
    return STATUS_OK;
}

/* Narrows the cut to `variable op number` or `number op variable`, if that is what the three operations are.
 */
static bool narrow_to_comparison(Cut *cut, const Operation *three, bool is_alone)
{
    const bool mirrored = three[0].code == OP_NUMBER;
    const Operation *variable = &three[mirrored], *number = &three[!mirrored];
    const uint32_t code = three[2].code;
    if (variable->code != OP_NAME || number->code != OP_NUMBER || code < OP_LESS ||
        (code == OP_NOT_EQUAL && !is_alone) || (cut->variable != NO_INDEX && cut->variable != variable->name))
        return false;
    const bool is_strict = code == OP_LESS || code == OP_GREATER;
    const bool is_upper = (code == OP_LESS || code == OP_LESS_EQUAL) != mirrored;
    const float limit =
        is_strict ? nextafterf(number->number, is_upper ? -INFINITY : INFINITY) : number->number;
    cut->variable = variable->name;
    cut->is_inverted = code == OP_NOT_EQUAL;
    if (is_upper || code >= OP_EQUAL)
        cut->high = min_f32(cut->high, limit);
    if (!is_upper || code >= OP_EQUAL)
        cut->low = max_f32(cut->low, limit);
    return true;
}

static Status add_cut(Plan *plan, const char *text, const char *const *variables, Error *err)
{
    Expression expression;
    TRY(expression_parse(text, variables, "variable", &expression, err));
    if (!expression.is_condition)
        return FAIL_USAGE(err, "\"%.200s\" is a quantity; a cut compares, as in \"z > -550\"", text);
    /* A bare name is a flag, and so is one after "not". */
    if (expression.count == 1 || (expression.count == 2 && expression.operations[0].code == OP_NAME)) {
        expression.operations[1] = (Operation){OP_NUMBER};
        expression.operations[2] = (Operation){expression.count == 1 ? OP_NOT_EQUAL : OP_EQUAL};
        expression.count = 3;
    }
    const Operation *operations = expression.operations;
    Cut cut = {.variable = NO_INDEX, .low = -INFINITY, .high = INFINITY};
    const bool is_window = expression.count == 7 && operations[6].code == OP_AND;
    const bool is_range = (expression.count == 3 || is_window) &&
                          narrow_to_comparison(&cut, operations, !is_window) &&
                          (!is_window || narrow_to_comparison(&cut, operations + 3, false));
    if (!is_range)
        cut = (Cut){0, plan->n_operations, expression.count, 1, 1};
    for (uint32_t i = 0; i < cut.n_operations; i++) {
        plan->operations = pool_grow(&plan->pool, plan->operations, plan->n_operations, sizeof(Operation));
        if (!plan->operations)
            return FAIL_NO_MEMORY(err);
        plan->operations[plan->n_operations++] = operations[i];
    }
    plan->cuts = pool_grow(&plan->pool, plan->cuts, plan->n_cuts, sizeof cut);
    if (!plan->cuts)
        return FAIL_NO_MEMORY(err);
    plan->cuts[plan->n_cuts++] = cut;
    return STATUS_OK;
}

static Status find_candidates(const Plan *plan, const Entry *entry, uint32_t *out, Error *err)
{
    const Setting *setting = entry_find(entry, "candidates");
    if (!setting) {
        Spelling spelling = {.typed = entry->name};
        for (uint32_t i = 0; i < plan->n_lines; i++)
            spelling_offer(&spelling, plan->lines[i].name);
        return FAIL_USAGE(err, "%s: %s: a new line needs \"candidates\"%s%s", entry->origin, entry->name,
                          spelling.nearest ? "; or did you mean " : "",
                          spelling.nearest ? spelling.nearest : "");
    }
    Spelling spelling = {.typed = setting->value};
    for (*out = 0; *out < plan->sequence->n_entries[SECTION_ALGORITHMS]; ++*out) {
        const Node *node = &plan->nodes[*out];
        if (node->algorithm->variables && text_equals(node->name, setting->value))
            return STATUS_OK;
        if (node->algorithm->variables)
            spelling_offer(&spelling, node->name);
    }
    spelling_explain(&spelling, "candidates", err);
    error_prepend(err, "%s: %s", setting->origin, entry->name);
    return STATUS_USAGE;
}

/* The place of `item` among `items`, to which it is added if need be. */
static Status find_slot(uint32_t *items, uint32_t *count, uint32_t item, const char *what, uint32_t *out,
                        Error *err)
{
    for (*out = 0; *out < *count; ++*out)
        if (items[*out] == item)
            return STATUS_OK;
    if (*count == MAX_LINE_INPUTS)
        return FAIL_USAGE(err, "the lines use more than the limit of %d %s", MAX_LINE_INPUTS, what);
    items[(*count)++] = item;
    return STATUS_OK;
}

static Status add_inputs(Plan *plan, uint32_t candidates, const Setting *filter, Line *line, Error *err)
{
    uint32_t list;
    TRY_AT(plan_filter(plan, filter ? filter->value : NULL, &list, err), err, "filter");
    line->filter = NO_INDEX;
    if (list != NO_INDEX)
        TRY(find_slot(plan->filters, &plan->n_filters, list, "different filters", &line->filter, err));
    TRY(find_slot(plan->tables, &plan->n_tables, candidates, "kinds of candidate", &line->table, err));
    return plan_need(plan, candidates, err);
}

/* Its parameters start with three for each slot: a table, its counts, and a filter. */
static Status add_selector(Plan *plan, Error *err)
{
    const Algorithm *algorithm;
    uint32_t index;
    TRY(algorithm_find("select_lines", &algorithm, err));
    TRY(plan_add_node(plan, algorithm->name, algorithm, &index, err));
    Node *node = &plan->nodes[index];
    for (uint32_t slot = 0; slot < MAX_LINE_INPUTS; slot++) {
        uint32_t *buffers = &node->buffers[3 * slot];
        if (slot < plan->n_tables) {
            TRY(plan_output(plan, plan->tables[slot], "candidates", &buffers[0], err));
            TRY(plan_output(plan, plan->tables[slot], "n_candidates", &buffers[1], err));
        }
        if (slot < plan->n_filters)
            buffers[2] = plan->filters[slot];
        for (uint32_t i = 0; i < 3; i++)
            node->absent |= (uint64_t)(buffers[i] == NO_INDEX) << (3 * slot + i);
    }
    TRY(plan_need(plan, index, err));
    plan->selector = index;
    return STATUS_OK;
}

static Status read_scalers(Plan *plan, const Entry *entry, Line *line, Error *err)
{
    static const char *const keys[2][3] = {{"pre_scaler", "pre_scaler_label", "pre"},
                                           {"post_scaler", "post_scaler_label", "post"}};
    for (int i = 0; i < 2; i++) {
        const Setting *factor = entry_find(entry, keys[i][0]), *label = entry_find(entry, keys[i][1]);
        line->scalers[i] = 1;
        if (factor)
            TRY_AT(text_to_number(factor->value, 0, 1, &line->scalers[i], err), err, "%s: %s: %s",
                   factor->origin, entry->name, factor->key);
        line->scaler_labels[i] =
            label ? label->value : pool_text(&plan->pool, "%s_%s", entry->name, keys[i][2]);
        if (!line->scaler_labels[i])
            return FAIL_NO_MEMORY(err);
    }
    return STATUS_OK;
}

static Status add_line(Plan *plan, const Entry *entry, Error *err)
{
    Line line = {.name = entry->name, .first_cut = plan->n_cuts, .min_candidates = 1};
    uint32_t candidates;
    TRY(check_keys(entry, LINE_SETTINGS, err));
    TRY(find_candidates(plan, entry, &candidates, err));
    TRY(read_count(entry, "min_candidates", 1, UINT32_MAX, &line.min_candidates, err));
    TRY(read_scalers(plan, entry, &line, err));
    for (const Setting *setting = entry->settings; setting < entry->settings + entry->n_settings; setting++)
        if (setting_after(setting, CUT_PREFIX))
            TRY_AT(add_cut(plan, setting->value, plan->nodes[candidates].algorithm->variables, err), err,
                   "%s: %s: %s", setting->origin, entry->name, setting_after(setting, CUT_PREFIX));
    line.n_cuts = plan->n_cuts - line.first_cut;
    const Setting *filter = entry_find(entry, "filter");
    TRY_AT(add_inputs(plan, candidates, filter, &line, err), err, "%s: %s",
           filter ? filter->origin : entry->origin, entry->name);
    plan->lines[plan->n_lines++] = line;
    return STATUS_OK;
}

/* The setting holds shell patterns, with spaces between them. */
static bool matches_any(const Setting *patterns, const char *name)
{
    for (const char *next = patterns ? patterns->value : ""; *next; next += strspn(next, " ")) {
        char pattern[256];
        const size_t length = strcspn(next, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, next);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        next += length;
    }
    return false;
}

static Status add_routing_bit(Plan *plan, const Entry *entry, Error *err)
{
    static const char *const keys[] = {"bit", "lines", "except", "description", NULL};
    uint32_t bit = NO_INDEX;
    TRY(check_keys(entry, keys, err));
    TRY(read_count(entry, "bit", 0, MAX_ROUTING_BITS - 1, &bit, err));
    if (bit == NO_INDEX || !entry_find(entry, "lines"))
        return FAIL_USAGE(err, "%s: %s: a routing bit needs \"bit\" and \"lines\"", entry->origin,
                          entry->name);
    for (Line *line = plan->lines; line < plan->lines + plan->n_lines; line++)
        if (matches_any(entry_find(entry, "lines"), line->name) &&
            !matches_any(entry_find(entry, "except"), line->name))
            line->routing_bits[bit / 32] |= 1U << bit % 32;
    return STATUS_OK;
}

Status plan_lines(Plan *plan, Error *err)
{
    const Sequence *sequence = plan->sequence;
    plan->lines = pool_alloc(&plan->pool, sequence->n_entries[SECTION_LINES], sizeof *plan->lines);
    if (!plan->lines)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < sequence->n_entries[SECTION_LINES]; i++)
        TRY(add_line(plan, &sequence->entries[SECTION_LINES][i], err));
    if (plan->n_lines > 0)
        TRY(add_selector(plan, err));
    for (uint32_t i = 0; i < sequence->n_entries[SECTION_ROUTING_BITS]; i++)
        TRY(add_routing_bit(plan, &sequence->entries[SECTION_ROUTING_BITS][i], err));

    static const char *const keys[] = {"encoding_key", "tck", "validate", NULL};
    const Entry *reports = sequence_find(sequence, SECTION_REPORTS, "reports");
    uint32_t validate = 0;
    TRY(check_keys(reports, keys, err));
    TRY(read_count(reports, "validate", 0, 1, &validate, err));
    plan->options.validate |= validate;
    TRY(read_count(reports, "encoding_key", 0, UINT32_MAX, &plan->encoding_key, err));
    return read_count(reports, "tck", 0, UINT32_MAX, &plan->tck, err);
}
