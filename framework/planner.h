/* The planner's parts, for each other's use. */
#pragma once

#include "framework/plan.h"

/* nodes.c: algorithms with their properties. */
Status plan_add_node(Plan *plan, const char *name, const Algorithm *algorithm, uint32_t *out, Error *err);
Status plan_add_instance(Plan *plan, const Entry *entry, Error *err);
/* One of the sequence's own instances. */
Status plan_find_instance(const Plan *plan, const char *name, uint32_t *out, Error *err);

/* wiring.c: who needs whom. */
/* Makes a node run, after all that it needs. Inputs and a list that are already set stay so. */
Status plan_need(Plan *plan, uint32_t index, Error *err);
/* The buffer of a node's output, which makes the node run. */
Status plan_output(Plan *plan, uint32_t node, const char *name, uint32_t *out, Error *err);
/* The event list that a filter's text describes; NO_INDEX for NULL or blank text. */
Status plan_filter(Plan *plan, const char *text, uint32_t *out, Error *err);
/* Whether the nodes that run so far make every input of the algorithm. `entry` may be NULL. */
bool plan_can_feed(const Plan *plan, const Algorithm *algorithm, const Entry *entry);

/* lines.c */
Status plan_lines(Plan *plan, Error *err);

/* key.c: of the nodes that run so far, and the lines. */
uint64_t plan_hash(const Plan *plan);

/* schedule.c: steps and lifetimes. */
Status plan_schedule(Plan *plan, Error *err);
