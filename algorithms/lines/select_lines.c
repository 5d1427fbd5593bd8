/* Decides all the lines of a sequence, in one launch. The planner adds it, and wires the slots by position:
 * those that the lines do not use stay NULL. */
#include "algorithms/lines/candidates.h"
#include "algorithms/lines/scaler.h"
#include "algorithms/lines/selected.h"
#include "framework/cuts.h"

typedef struct {
    uint32_t table, filter_bit; /* the bit is 0 for no filter */
    uint32_t first_cut, n_cuts, min_candidates, tracks_per_candidate;
    Scaler scalers[2];
} MenuLine;

typedef struct {
    uint32_t n_lines, n_variables[MAX_LINE_INPUTS];
} Menu;

#define FOUR_SLOTS(F, X, a, b, c, d) F(X, a) F(X, b) F(X, c) F(X, d)
#define SLOTS(F, X)              \
    FOUR_SLOTS(F, X, 0, 1, 2, 3) \
    FOUR_SLOTS(F, X, 4, 5, 6, 7) FOUR_SLOTS(F, X, 8, 9, 10, 11) FOUR_SLOTS(F, X, 12, 13, 14, 15)
#define SLOT_PARAMETERS(X, n)                                       \
    X(DEVICE_INPUT, float, candidates_##n, "a table of candidates") \
    X(DEVICE_INPUT, uint32_t, n_candidates_##n, "for each event")   \
    X(DEVICE_INPUT, uint8_t, filter_##n, "1 for each event that passes")

#define PARAMETERS(X)                                                     \
    SLOTS(SLOT_PARAMETERS, X)                                             \
    X(DEVICE_INPUT, Odin, odin, "each event's identity, for the scalers") \
    SELECTED_CANDIDATES(X, DEVICE_OUTPUT)                                 \
    X(CONSTANT, Menu, menu, "its sizes")                                  \
    X(CONSTANT, MenuLine, lines, "its lines")                             \
    X(CONSTANT, Cut, cuts, "of all lines")                                \
    X(CONSTANT, Operation, operations, "of all cuts")
DECLARE_PARAMETERS(PARAMETERS);

enum { LINES_AT_ONCE = 128 };

typedef struct {
    GLOBAL const float *values;
    uint32_t n_rows, count;
} Table;

typedef struct {
    Table tables[MAX_LINE_INPUTS];
    uint32_t passed_filters, n_selected;
    /* The lines that their filter and their scalers let through, and that have enough candidates. */
    uint32_t n_open, open[LINES_AT_ONCE + 1], n_passing[LINES_AT_ONCE];
} Shared;

#define READ_SLOT(shared, n)                                                          \
    if (a->n_candidates_##n) {                                                        \
        (shared)->tables[n].values = SHARE(a->candidates_##n, event);                 \
        (shared)->tables[n].n_rows =                                                  \
            candidate_rows(CAPACITY(a->candidates_##n, event), menu->n_variables[n]); \
        (shared)->tables[n].count = a->n_candidates_##n[event];                       \
    }                                                                                 \
    passed_filters |= (uint32_t)(a->filter_##n && a->filter_##n[event]) << (n);

INLINE void read_slots(const Parameters *a, uint32_t event, Shared *shared)
{
    const Menu *menu = a->menu;
    uint32_t passed_filters = 0;
    SLOTS(READ_SLOT, shared)
    shared->passed_filters = passed_filters;
    shared->n_selected = shared->n_open = 0;
}

INLINE bool line_is_open(const MenuLine *line, const Shared *shared, const Odin *odin)
{
    return (shared->passed_filters & line->filter_bit) == line->filter_bit &&
           shared->tables[line->table].count >= line->min_candidates &&
           scaler_accepts(line->scalers[0], odin) && scaler_accepts(line->scalers[1], odin);
}

/* A bit for each of the `count` candidates from `rows` on that passes all cuts. */
INLINE uint32_t apply_cuts(const Parameters *a, const MenuLine *line, const float *rows, uint32_t count,
                           uint32_t n_rows)
{
    uint32_t passing = (1U << count) - 1;
    NO_UNROLL
    for (uint32_t c = 0; c < line->n_cuts && passing != 0; c++) {
        const Cut cut = a->cuts[line->first_cut + c];
        const float *column = rows + (size_t)cut.variable * n_rows;
        float values[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            values[k] = column[k];
        for (uint32_t left = cut.n_operations > 0 ? passing : 0; left != 0; left &= left - 1) {
            const uint32_t k = CHUNK == 1 ? 0 : lowest_one(left);
            values[k] =
                operations_evaluate(a->operations + cut.first_operation, cut.n_operations, rows + k, n_rows);
        }
        const uint32_t inside = chunk_within(values, cut.low, cut.high);
        passing &= cut.is_inverted ? ~inside : inside;
    }
    return passing;
}

INLINE void keep_candidate(Selected *out, uint32_t line, uint32_t n_tracks, const float *row, size_t n_rows)
{
    out->line = line;
    out->n_tracks = n_tracks;
    for (uint32_t v = 0; v < MAX_CANDIDATE_TRACKS / 2; v++) {
        const uint32_t first = v * (2 + VERTEX_NUMBERS);
        for (uint32_t i = 0; i < 2; i++)
            out->tracks[2 * v + i] =
                2 * v + i < n_tracks ? (uint32_t)float_to_i32(row[(first + i) * n_rows]) : 0;
        for (uint32_t i = 0; i < VERTEX_NUMBERS; i++)
            out->vertices[v][i] = 2 * v + 1 < n_tracks ? row[(first + 2 + i) * n_rows] : 0.0f;
    }
}

INLINE void try_line(const Parameters *a, uint32_t event, uint32_t place, Shared *shared)
{
    const uint32_t index = shared->open[place];
    const MenuLine *line = &a->lines[index];
    const Table table = shared->tables[line->table];
    FOR_EACH_CHUNK (first, table.count) {
        uint32_t passing =
            apply_cuts(a, line, table.values + first, chunk_size(first, table.count), table.n_rows);
        if (passing != 0)
            atomic_add_u32(&shared->n_passing[place], count_ones(passing));
        for (; passing != 0 && line->tracks_per_candidate > 0; passing &= passing - 1) {
            const uint32_t slot = atomic_add_u32(&shared->n_selected, 1U);
            if (slot < CAPACITY(a->selected_candidates, event))
                keep_candidate(SHARE(a->selected_candidates, event) + slot, index, line->tracks_per_candidate,
                               table.values + first + lowest_one(passing), table.n_rows);
        }
    }
}

INLINE void select_lines(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const uint32_t n_lines = a->menu->n_lines;
    if (thread_index() == 0)
        read_slots(a, event, shared);
    for (uint32_t done = 0; done < n_lines; done += LINES_AT_ONCE) {
        block_barrier();
        FOR_EACH_THREAD (line, done, min_u32(done + LINES_AT_ONCE, n_lines)) {
            shared->n_passing[line - done] = 0;
            APPEND_IF(line_is_open(&a->lines[line], shared, &a->odin[event]), shared->open, &shared->n_open,
                      line);
        }
        block_barrier();
        const uint32_t n_open = shared->n_open;
        NO_UNROLL
        for (uint32_t place = 0; place < n_open; place++)
            try_line(a, event, place, shared);
        block_barrier();
        FOR_EACH_THREAD (place, 0, n_open)
            if (shared->n_passing[place] >= a->lines[shared->open[place]].min_candidates)
                event_accept(a->events, event, shared->open[place]);
        if (thread_index() == 0)
            shared->n_open = 0;
    }
    if (thread_index() == 0) {
        a->n_selected_candidates[event] = shared->n_selected;
        if (shared->n_selected > CAPACITY(a->selected_candidates, event))
            event_needs_room(a->events, event);
    }
}
EVENT_KERNEL(select_lines, Shared)

#if HOST_SIDE
#include "framework/plan.h"

_Static_assert((int)ARG_odin == 3 * (int)MAX_LINE_INPUTS, "as many slots as the planner fills");

enum { USUAL_SELECTED = 256 };

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    const Plan *plan = setup_plan(setup);
    Menu menu = {plan->n_lines};
    MenuLine lines[MAX_ENTRIES];
    for (uint32_t table = 0; table < plan->n_tables; table++)
        while (plan->nodes[plan->tables[table]].algorithm->variables[menu.n_variables[table]])
            menu.n_variables[table]++;
    for (uint32_t i = 0; i < plan->n_lines; i++) {
        const Line *line = &plan->lines[i];
        lines[i] = (MenuLine){line->table,
                              line->filter == NO_INDEX ? 0 : 1U << line->filter,
                              line->first_cut,
                              line->n_cuts,
                              line->min_candidates,
                              plan->nodes[plan->tables[line->table]].algorithm->tracks_per_candidate,
                              {scaler_make(line->scaler_labels[0], (float)line->scalers[0]),
                               scaler_make(line->scaler_labels[1], (float)line->scalers[1])}};
    }
    TRY(setup_constant(setup, ARG_menu, &menu, 1, err));
    TRY(setup_constant(setup, ARG_lines, lines, plan->n_lines, err));
    TRY(setup_constant(setup, ARG_cuts, plan->cuts, plan->n_cuts, err));
    return setup_constant(setup, ARG_operations, plan->operations, plan->n_operations, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_selected_candidates, room_for(a->events, USUAL_SELECTED));
    call_size_per_event(call, ARG_n_selected_candidates);
}

ALGORITHM(select_lines, PARAMETERS,
          .description = "Applies the cuts and scalers of lines; the planner adds it", .block_dim = 32,
          .prepare = prepare, .set_sizes = set_sizes)
#endif
