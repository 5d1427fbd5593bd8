/* Lays the needed nodes out as steps, with as few waits as their wiring allows, and finds when each buffer
 * is last used. */
#include "framework/planner.h"

/* The node's buffers are 0 .. n_parameters - 1 and then its event list. */
static uint32_t buffer_of(const Node *node, uint32_t i)
{
    return i < node->algorithm->n_parameters ? node->buffers[i] : node->list;
}

static bool is_download(const Buffer *buffer)
{
    return buffer->original != NO_INDEX && !buffer->on_device;
}

static Status assign_stages(Plan *plan, uint32_t *n_device_stages, Error *err)
{
    *n_device_stages = 0;
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        Node *node = &plan->nodes[plan->order[k]];
        for (uint32_t i = 0; i <= node->algorithm->n_parameters; i++) {
            const Buffer *buffer = buffer_of(node, i) == NO_INDEX ? NULL : &plan->buffers[buffer_of(node, i)];
            if (buffer && buffer->producer != NO_INDEX && buffer->producer != plan->order[k])
                node->stage = max_u32(node->stage, plan->nodes[buffer->producer].stage + is_download(buffer));
        }
        if (node->on_device)
            *n_device_stages = max_u32(*n_device_stages, node->stage + 1);
    }
    /* Counting comes after the last wait, when it is known which events have to be run again. */
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        Node *node = &plan->nodes[plan->order[k]];
        bool has_outputs = node->on_device;
        for (uint32_t i = 0; i < node->algorithm->n_parameters; i++)
            has_outputs |= parameter_is_output(&node->algorithm->parameters[i]);
        if (has_outputs && node->algorithm->n_counters)
            return FAIL(err, "%s: only a host algorithm without outputs may count", node->name);
        if (!has_outputs)
            node->stage = *n_device_stages + 1;
        node->first_counter = plan->n_counters;
        plan->n_counters += node->algorithm->n_counters + node->algorithm->counters_per_line * plan->n_lines;
    }
    return STATUS_OK;
}

static void add_copy(Plan *plan, uint32_t index)
{
    Buffer *buffer = &plan->buffers[index];
    buffer->last_step = plan->buffers[buffer->original].last_step = plan->n_steps;
    plan->steps[plan->n_steps++] = (Step){STEP_COPY, index};
}

/* Uploads come just before their first use, and downloads straight after their producer. */
static void add_node(Plan *plan, uint32_t index)
{
    const Node *node = &plan->nodes[index];
    const uint32_t n_buffers = node->algorithm->n_parameters + 1;
    for (uint32_t i = 0; i < n_buffers; i++) {
        const uint32_t buffer = buffer_of(node, i);
        if (buffer != NO_INDEX && plan->buffers[buffer].original != NO_INDEX &&
            plan->buffers[buffer].last_step == NO_INDEX)
            add_copy(plan, buffer);
    }
    for (uint32_t i = 0; i < n_buffers; i++)
        if (buffer_of(node, i) != NO_INDEX)
            plan->buffers[buffer_of(node, i)].last_step = plan->n_steps;
    plan->steps[plan->n_steps++] = (Step){STEP_RUN, index};
    for (uint32_t i = 0; i < plan->n_buffers; i++)
        if (is_download(&plan->buffers[i]) && plan->buffers[i].producer == index)
            add_copy(plan, i);
}

/* A queued copy may read host memory until the next wait. */
static void keep_uploaded_until_wait(Plan *plan)
{
    uint32_t next_wait = 0;
    for (uint32_t s = plan->n_steps; s-- > 0;) {
        const Step *step = &plan->steps[s];
        if (step->kind == STEP_WAIT)
            next_wait = s;
        if (step->kind == STEP_COPY && plan->buffers[step->index].on_device) {
            Buffer *original = &plan->buffers[plan->buffers[step->index].original];
            original->last_step = max_u32(original->last_step, next_wait);
        }
    }
}

Status plan_schedule(Plan *plan, Error *err)
{
    uint32_t n_device_stages;
    TRY(assign_stages(plan, &n_device_stages, err));
    plan->steps = pool_alloc(&plan->pool, plan->n_needed + plan->n_buffers + n_device_stages, sizeof(Step));
    if (!plan->steps)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < plan->n_buffers; i++)
        plan->buffers[i].last_step = NO_INDEX;
    for (uint32_t stage = 0; stage <= n_device_stages + 1; stage++) {
        for (uint32_t k = 0; k < plan->n_needed; k++)
            if (plan->nodes[plan->order[k]].stage == stage)
                add_node(plan, plan->order[k]);
        if (stage < n_device_stages)
            plan->steps[plan->n_steps++] = (Step){STEP_WAIT};
    }
    keep_uploaded_until_wait(plan);
    for (uint32_t s = 0, k = 0; s < plan->n_steps; s++)
        if (plan->steps[s].kind == STEP_RUN)
            plan->order[k++] = plan->steps[s].index;
    return STATUS_OK;
}
