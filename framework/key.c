/* The key of a configuration: a hash of the algorithms that run, their properties and wiring, and the lines.
 * How a sequence is split into files, its descriptions, block sizes and validators do not enter. */
#include "framework/planner.h"

#include <xxhash.h>

static uint64_t add_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text) + 1, hash);
}

static uint64_t add_buffer(uint64_t hash, const Plan *plan, uint32_t buffer)
{
    return add_text(hash, buffer == NO_INDEX ? "" : plan->buffers[buffer].name);
}

static uint64_t node_hash(const Plan *plan, const Node *node)
{
    uint64_t hash = add_buffer(add_text(add_text(0, node->name), node->algorithm->name), plan, node->list);
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        char value[4096] = "";
        if (parameter_is_property(&node->algorithm->parameters[i]))
            node_property_text(node, i, value, sizeof value);
        hash = add_buffer(add_text(hash, value), plan, node->buffers[i]);
    }
    return hash;
}

static uint64_t add_line(uint64_t hash, const Line *line)
{
    const uint32_t numbers[] = {line->table, line->filter, line->n_cuts, line->min_candidates};
    hash = add_text(add_text(add_text(hash, line->name), line->scaler_labels[0]), line->scaler_labels[1]);
    hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
    hash = XXH3_64bits_withSeed(line->scalers, sizeof line->scalers, hash);
    return XXH3_64bits_withSeed(line->routing_bits, sizeof line->routing_bits, hash);
}

uint64_t plan_hash(const Plan *plan)
{
    /* A sum, because the order in which independent algorithms run changes nothing. */
    uint64_t hash = 0;
    for (uint32_t k = 0; k < plan->n_needed; k++)
        if (plan->nodes[plan->order[k]].algorithm->role == ROLE_PLAIN)
            hash += node_hash(plan, &plan->nodes[plan->order[k]]);
    for (uint32_t i = 0; i < plan->n_lines; i++)
        hash = add_line(hash, &plan->lines[i]);
    hash = XXH3_64bits_withSeed(plan->cuts, plan->n_cuts * sizeof(Cut), hash);
    return XXH3_64bits_withSeed(plan->operations, plan->n_operations * sizeof(Operation), hash);
}

uint32_t plan_key(const Plan *plan, uint64_t files_hash)
{
    /* To readers 0 means that there is no key. */
    const uint32_t hash = (uint32_t)XXH3_64bits_withSeed(&files_hash, sizeof files_hash, plan->hash);
    return plan->tck ? plan->tck : max_u32(hash, 1);
}
