/* The planner adds one of two algorithms for each and, or and not in a filter, and wires the first three
 * parameters by position. */
#pragma once

#include "framework/algorithm.h"
#include "framework/cuts.h"

#define COMBINE_LISTS_PARAMETERS(X, INPUT, OUTPUT)                      \
    X(INPUT, uint8_t, left, "an event list")                            \
    X(INPUT, uint8_t, right, "another; the same for not")               \
    X(PROPERTY, uint32_t, operation, "OP_AND, OP_OR or OP_NOT", OP_AND) \
    X(OUTPUT, uint8_t, event_list, "1 for each event that passes")

INLINE uint8_t lists_combine(uint32_t operation, uint8_t left, uint8_t right)
{
    return operation_apply(operation, left, right) != 0.0f;
}
