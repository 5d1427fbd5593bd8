/* Decides a group of lines that share their candidates and their filter. The planner adds it, and wires the
 * first two parameters by position. */
#include "algorithms/lines/candidates.h"
#include "algorithms/lines/scaler.h"
#include "framework/cuts.h"

typedef struct {
    uint32_t index; /* in the sequence */
    uint32_t first_cut, n_cuts, min_candidates;
    Scaler scalers[2];
} GroupLine;

typedef struct {
    uint32_t n_lines, n_variables;
} Group;

#define PARAMETERS(X)                                                     \
    X(DEVICE_INPUT, float, candidates, "a column for each variable")      \
    X(DEVICE_INPUT, uint32_t, n_candidates, "for each event")             \
    X(DEVICE_INPUT, Odin, odin, "each event's identity, for the scalers") \
    X(CONSTANT, Group, group, "its size")                                 \
    X(CONSTANT, GroupLine, lines, "its lines")                            \
    X(CONSTANT, Cut, cuts, "of all lines")                                \
    X(CONSTANT, Operation, operations, "of all cuts")
DECLARE_PARAMETERS(PARAMETERS);

enum { LINES_AT_ONCE = 64 };

typedef struct {
    uint32_t n_passing[LINES_AT_ONCE];
} Shared;

/* How many of the `count` candidates that start at `rows` pass all cuts. */
INLINE uint32_t count_passing(const Parameters *a, const GroupLine *line, const float *rows, uint32_t count,
                              uint32_t n_rows)
{
    uint32_t passes[CHUNK], n_passing = count;
    FOR_EACH_IN_CHUNK (k)
        passes[k] = (uint32_t)k < count;
    NO_UNROLL
    for (uint32_t c = 0; c < line->n_cuts && n_passing > 0; c++) {
        const Cut cut = a->cuts[line->first_cut + c];
        const float *column = rows + (size_t)cut.variable * n_rows;
        float values[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            values[k] = column[k];
        for (uint32_t k = 0; k < CHUNK && cut.n_operations > 0; k++)
            if (passes[k])
                values[k] = operations_evaluate(a->operations + cut.first_operation, cut.n_operations,
                                                rows + k, n_rows);
        FOR_EACH_IN_CHUNK (k)
            passes[k] &= (uint32_t)(values[k] >= cut.low) & (uint32_t)(values[k] <= cut.high);
        n_passing = 0;
        for (uint32_t k = 0; k < CHUNK; k++)
            n_passing += passes[k];
    }
    return n_passing;
}

INLINE void select_lines(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const Group group = *a->group;
    const float *table = SHARE(a->candidates, event);
    const uint32_t n_rows = candidate_rows(CAPACITY(a->candidates, event), group.n_variables);
    const uint32_t n_candidates = a->n_candidates[event];
    for (uint32_t done = 0; done < group.n_lines && n_candidates > 0; done += LINES_AT_ONCE) {
        const GroupLine *lines = a->lines + done;
        const uint32_t n_lines = min_u32(group.n_lines - done, LINES_AT_ONCE);
        FOR_EACH_THREAD (line, 0, n_lines)
            shared->n_passing[line] = 0;
        block_barrier();
        FOR_EACH_CHUNK (first, n_candidates) {
            NO_UNROLL
            for (uint32_t line = 0; line < n_lines; line++) {
                const uint32_t n_passing =
                    count_passing(a, &lines[line], table + first, chunk_size(first, n_candidates), n_rows);
                if (n_passing > 0)
                    atomic_add_u32(&shared->n_passing[line], n_passing);
            }
        }
        block_barrier();
        FOR_EACH_THREAD (line, 0, n_lines)
            if (shared->n_passing[line] >= lines[line].min_candidates &&
                scaler_accepts(lines[line].scalers[0], &a->odin[event]) &&
                scaler_accepts(lines[line].scalers[1], &a->odin[event]))
                event_accept(a->events, event, lines[line].index);
    }
}
EVENT_KERNEL(select_lines, Shared)

#if HOST_SIDE
#include "framework/plan.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    const Plan *plan = setup_plan(setup);
    Group group = {0, setup_node(setup)->n_variables};
    GroupLine lines[MAX_ENTRIES];
    for (uint32_t i = 0; i < plan->n_lines; i++) {
        const Line *line = &plan->lines[i];
        if (&plan->nodes[line->node] == setup_node(setup))
            lines[group.n_lines++] =
                (GroupLine){i,
                            line->first_cut,
                            line->n_cuts,
                            line->min_candidates,
                            {scaler_make(line->scaler_labels[0], (float)line->scalers[0]),
                             scaler_make(line->scaler_labels[1], (float)line->scalers[1])}};
    }
    TRY(setup_constant(setup, ARG_group, &group, 1, err));
    TRY(setup_constant(setup, ARG_lines, lines, group.n_lines, err));
    TRY(setup_constant(setup, ARG_cuts, plan->cuts, plan->n_cuts, err));
    return setup_constant(setup, ARG_operations, plan->operations, plan->n_operations, err);
}

ALGORITHM(select_lines, PARAMETERS,
          .description = "Applies the cuts and scalers of lines; the planner adds it", .block_dim = 64,
          .prepare = prepare)
#endif
