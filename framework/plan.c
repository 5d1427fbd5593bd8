#include "framework/planner.h"

static Status need_goals(Plan *plan, Error *err)
{
    for (uint32_t i = 0; i < plan->sequence->n_entries[SECTION_RUN]; i++) {
        const Entry *goal = &plan->sequence->entries[SECTION_RUN][i];
        uint32_t node;
        TRY_AT(plan_find_instance(plan, goal->name, &node, err), err, "%s: run", goal->origin);
        TRY_AT(plan_need(plan, node, err), err, "%s", plan->sequence->name);
    }
    return STATUS_OK;
}

static Status need_reports(Plan *plan, Error *err)
{
    for (uint32_t i = 0; plan->n_lines && i < plan->sequence->n_entries[SECTION_ALGORITHMS]; i++)
        if (plan->nodes[i].algorithm->role == ROLE_REPORT)
            TRY_AT(plan_need(plan, i, err), err, "%s", plan->sequence->name);
    return STATUS_OK;
}

/* The sequence's own instances of the algorithm, where it has any; otherwise a new one. */
static Status need_if_fed(Plan *plan, const Algorithm *algorithm, Error *err)
{
    bool is_declared = false;
    for (uint32_t i = 0; i < plan->sequence->n_entries[SECTION_ALGORITHMS]; i++) {
        if (plan->nodes[i].algorithm == algorithm) {
            is_declared = true;
            if (plan_can_feed(plan, algorithm, plan->nodes[i].entry))
                TRY(plan_need(plan, i, err));
        }
    }
    uint32_t node;
    if (is_declared || !plan_can_feed(plan, algorithm, NULL))
        return STATUS_OK;
    TRY(plan_add_node(plan, algorithm->name, algorithm, &node, err));
    return plan_need(plan, node, err);
}

Status plan_make(Plan *plan, const Sequence *sequence, PlanOptions options, Error *err)
{
    *plan = (Plan){.sequence = sequence, .options = options, .selector = NO_INDEX};
    plan->nodes = pool_alloc(&plan->pool, MAX_NODES, sizeof *plan->nodes);
    if (!plan->nodes)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < sequence->n_entries[SECTION_ALGORITHMS]; i++)
        TRY(plan_add_instance(plan, &sequence->entries[SECTION_ALGORITHMS][i], err));
    TRY(need_goals(plan, err));
    TRY(plan_lines(plan, err));
    TRY(need_reports(plan, err));
    if (plan->n_needed == 0)
        return FAIL_USAGE(err, "%s: nothing to do: it has no \"lines\", and names no algorithm under \"run\"",
                          sequence->name);
    plan->hash = plan_hash(plan);
    for (const Algorithm *algorithm = algorithm_first(); algorithm; algorithm = algorithm->next)
        if ((algorithm->role == ROLE_VALIDATOR && plan->options.validate) ||
            (algorithm->role == ROLE_DIGEST && options.digest))
            TRY_AT(need_if_fed(plan, algorithm, err), err, "%s", sequence->name);
    plan->result_words = RESULT_DECISIONS + (plan->n_lines + 31) / 32;
    return plan_schedule(plan, err);
}

void plan_free(Plan *plan)
{
    pool_free(&plan->pool);
}
