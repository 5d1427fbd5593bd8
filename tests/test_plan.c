/* From a sequence's JSON to its steps: order, wiring, filters, lifetimes, expressions, and what is refused.
 */
#include "configuration/sequence_json.h"
#include "formats/bank_kinds.h"
#include "framework/expression.h"
#include "tests/support/built_events.h"

#include <stdlib.h>

static Run planned;

static Status try_plan(const char *sequence, const char *assignment, Error *err)
{
    RunSettings settings = trigger_settings(json_of(sequence), NULL);
    if (assignment)
        settings_override(&settings, assignment);
    if (planned.sequence.name)
        run_close(&planned);
    return run_plan(&planned, &settings, err);
}

/* It lives until the next. */
static const Plan *plan_of(const char *sequence, const char *assignment)
{
    Error err;
    ASSERT_OK(try_plan(sequence, assignment, &err));
    return &planned.plan;
}

/* The algorithms in order, with | for each wait. */
static const char *steps_of(const Plan *plan)
{
    const char *text = "";
    for (const Step *step = plan->steps; step < plan->steps + plan->n_steps; step++)
        if (step->kind != STEP_COPY)
            text = text_of("%s %s", text, step->kind == STEP_WAIT ? "|" : plan->nodes[step->index].name);
    return text + 1;
}

static const char *json_text(const Plan *plan)
{
    cJSON *document = plan_to_json(plan);
    char *printed = cJSON_PrintUnformatted(document);
    const char *text = text_of("%s", printed);
    free(printed);
    cJSON_Delete(document);
    return text;
}

/* Filters on the host (one, three: by crossing type) and on the device (even, third), then `more`. */
static const char *numbers_with(const char *more)
{
    return text_of("{'algorithms': {'sum_numbers': {}, 'odin_decode': {},"
                   "'one': {'type': 'odin_filter', 'crossing_type': 1},"
                   "'three': {'type': 'odin_filter', 'crossing_type': 3},"
                   "'even': {'type': 'multiple_of'}, 'third': {'type': 'multiple_of', 'divisor': 3},"
                   "%s}, 'run': ['sum_numbers']}",
                   more);
}

START_TEST(producers_come_first_and_what_nothing_needs_is_dropped)
{
    ck_assert_str_eq(steps_of(plan_of(numbers_with("'make_numbers': {'filter': 'even'}"), NULL)),
                     "odin_decode even make_numbers | sum_numbers");
}
END_TEST

START_TEST(a_host_algorithm_in_the_middle_costs_one_wait_more)
{
    const char *sequence = numbers_with("'make_numbers': {'filter': 'one'}");
    ck_assert_str_eq(steps_of(plan_of(sequence, NULL)), "odin_decode one make_numbers | sum_numbers");
    ck_assert_str_eq(steps_of(plan_of(sequence, "one.filter=third")),
                     "odin_decode third | one make_numbers | sum_numbers");
}
END_TEST

START_TEST(an_ambiguous_input_is_wired_as_told)
{
    const char *sequence = numbers_with("'a': {'type': 'make_numbers'}, 'b': {'type': 'make_numbers'}");
    Error err;
    ck_assert_int_eq(try_plan(sequence, NULL, &err), STATUS_USAGE);
    ASSERT_CONTAINS(err.message, "sum_numbers: input numbers: both a and b make it");
    /* Naming the producer of one input settles its others. */
    ck_assert_str_eq(steps_of(plan_of(sequence, "sum_numbers.inputs.numbers=b")),
                     "odin_decode b | sum_numbers");
}
END_TEST

static uint32_t last_use(const Plan *plan, uint32_t buffer)
{
    uint32_t last = NO_INDEX;
    for (uint32_t s = 0; s < plan->n_steps; s++) {
        const Step step = plan->steps[s];
        bool uses =
            step.kind == STEP_COPY && (step.index == buffer || plan->buffers[step.index].original == buffer);
        for (uint32_t i = 0; step.kind == STEP_RUN && i < plan->nodes[step.index].algorithm->n_parameters;
             i++)
            uses |= plan->nodes[step.index].buffers[i] == buffer || plan->nodes[step.index].list == buffer;
        last = uses ? s : last;
    }
    return last;
}

START_TEST(a_built_in_sequence_waits_once_and_frees_each_buffer_after_its_last_use)
{
    const Plan *plan = plan_of(BUILT_IN_SEQUENCES[_i].name, NULL);
    uint32_t wait = 0, n_waits = 0;
    for (uint32_t s = 0; s < plan->n_steps; s++) {
        wait = plan->steps[s].kind == STEP_WAIT ? s : wait;
        n_waits += plan->steps[s].kind == STEP_WAIT;
    }
    ck_assert_msg(n_waits == 1, "%s", steps_of(plan));
    for (uint32_t i = 0; i < plan->n_buffers; i++) {
        const Buffer *buffer = &plan->buffers[i];
        const bool is_uploaded = !buffer->on_device && buffer->copy != NO_INDEX;
        ck_assert_uint_eq(buffer->last_step, max_u32(last_use(plan, i), is_uploaded ? wait : 0));
    }
}
END_TEST

START_TEST(a_built_in_table_equals_its_json_and_what_is_written_of_it)
{
    const char *name = BUILT_IN_SEQUENCES[_i].name;
    const char *steps = steps_of(plan_of(name, NULL)), *json = json_text(&planned.plan);
    Error err;
    Sequence from_files;
    Plan plan;
    ASSERT_OK(
        sequence_load(&from_files, text_of("%s/sequences/%s.json", WINNOW_SOURCE_DIR, name), NULL, &err));
    ASSERT_OK(plan_make(&plan, &from_files, (PlanOptions){BANK_KIND_NAMES}, &err));
    ck_assert(strcmp(json_text(&plan), json) == 0 && strcmp(steps_of(&plan), steps) == 0);
    plan_free(&plan);
    sequence_free(&from_files);

    const Plan *read_back = plan_of(scratch_text("written.json", json), NULL);
    ck_assert(strcmp(json_text(read_back), json) == 0 && strcmp(steps_of(read_back), steps) == 0);
}
END_TEST

/* The sums of those of the events 0 .. 11 that pass. */
static const struct {
    const char *filter;
    int sum;
} FILTERS[] = {
    {"one", 1 + 5 + 9},
    {"one or three", 36},
    {"not one and not three", 30},
    {"one and three", 0},
    {"even and third", 6},
    {"not (even or third)", 1 + 5 + 7 + 11},
    {"third and not one", 3 + 6},
    {"three or even and third", 3 + 7 + 11 + 6},
    {"(three or even) and third", 3 + 6},
};

START_TEST(filters_combine_on_the_host_and_on_the_device)
{
    RunSettings settings =
        nominal_settings(numbers_with("'make_numbers': {}"), numbered_events("in.mdf", 12));
    settings.backend = test_backends()[_i];
    settings.junk = 0x55;
    /* The maker's filter leaves counts of 0, and the reader's comes back to the host. */
    for (size_t i = 0; i < 2 * COUNT_OF(FILTERS); i++) {
        settings.overrides.count = 0;
        settings_override(&settings,
                          text_of("%s_numbers.filter=%s", i % 2 ? "sum" : "make", FILTERS[i / 2].filter));
        const int sum = (int)summary_number(trigger_run(&settings), "validators/sum_numbers/sum");
        ck_assert_msg(sum == FILTERS[i / 2].sum, "%s gives %d", settings.overrides.items[0], sum);
    }
    settings.overrides.count = 0;
    settings_override(&settings, "make_numbers.filter=three");
    settings_override(&settings, "three.filter=not third");
    ck_assert_double_eq(summary_number(trigger_run(&settings), "validators/sum_numbers/sum"), 7 + 11);
}
END_TEST

START_TEST(a_later_word_wins_and_null_removes)
{
    scratch_text("base.json", json_of("{'include': ['pv'], 'algorithms': {'gec': {'max_ut_clusters': 11,"
                                      "'max_scifi_clusters': 12}}}"));
    const Plan *plan = plan_of("{'include': ['base.json'], 'algorithms': {'pv_finder': null,"
                               "'gec': {'max_ut_clusters': null}, 'velo_search': {'block_dim': 33}}}",
                               "velo_search.block_dim=77");
    ck_assert_str_eq(steps_of(plan), "gec velo_decode velo_search |");
    ASSERT_CONTAINS(json_text(plan), json_of("'max_scifi_clusters':12,'max_ut_clusters':9750"));
    ASSERT_CONTAINS(json_text(plan), json_of("'block_dim':77"));
}
END_TEST

START_TEST(set_replaces_a_cut_s_number_or_the_whole_cut)
{
    static const char *const cases[][2] = {{"min_z=-1e2", "'min_z':'z > -100'"},
                                           {"min_z=abs(z) < 3", "'min_z':'abs(z) < 3'"},
                                           {"cuts.steep=slope > 0.1", "'steep':'slope > 0.1'"},
                                           {"post_scaler=0.25", "'post_scaler':0.25"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(strstr(json_text(plan_of("hlt1_velo", text_of("Hlt1BeamGas.%s", cases[i][0]))),
                             json_of(cases[i][1])),
                      "%s", cases[i][0]);
}
END_TEST

START_TEST(a_wrong_sequence_is_refused_with_the_place_and_the_remedy)
{
    scratch_text("self.json", json_of("{'include': ['self.json']}"));
    const char *numbers = numbers_with("'make_numbers': {'filter': 'even'}");
    const char *const cases[][3] = {
        {"vello", NULL, "did you mean 'velo'"},
        {"{'include': ['pv'],\n}", NULL, "line 2"},
        {"{'version': 2}", NULL, "expected the number 1"},
        {scratch_text("empty.json", "\n"), NULL, "empty.json: the file is empty"},
        {"velo_validation", NULL, "give --validate"},
        {"{'algoritms': {}}", NULL, "did you mean 'algorithms'"},
        {"{'run': [], 'run': []}", NULL, "'run' is given twice"},
        {"{'include': 'pv'}", NULL, "include: expected a list"},
        {"{'include': ['self.json']}", NULL, "includes itself"},
        {"{}", NULL, "nothing to do"},
        {"{'include': ['pv'], 'algorithms': {'gek': {}}}", NULL, "did you mean 'gec'"},
        {"{'include': ['pv'], 'algorithms': {'gec': {'max_ut_clusters': 'many'}}}", NULL,
         "gec: max_ut_clusters"},
        {"{'algorithms': {'pv_finder': {}}, 'run': ['pv_finder']}", NULL, "add velo_search"},
        {"{'sequence': {'configured_algorithms': [['a::decode_retinaclusters_t'],"
         "['b::pv_beamline_multi_fitter_t']]}}",
         NULL, "the nearest here is --sequence pv"},
        {numbers, "sum_numbers.inputs.numbers=odin_decode.odin",
         "needs uint32_t, but odin_decode.odin holds Odin"},
        {numbers, "sum_numbers.inputs.number=even", "did you mean 'numbers'"},
        {numbers, "even.filter=third or even", "even needs its own result"},
        {numbers, "make_numbers.filter=evn", "did you mean 'even'"},
        {numbers, "make_numbers.filter=even + third", "joined with and, or, not"},
        {numbers, "make_numbers.forget=maybe", "forget"},
        {numbers, "even.divisor=2.5", "not a whole number"},
        {numbers, "even.divisor=-1", "even: divisor"},
        {numbers, "even.block_dim=0", "even: block_dim"},
        {"pv", "pv_findr.min_z=1", "did you mean 'pv_finder'"},
        {"pv", "pv_finder.minz=1", "--set: pv_finder: no property 'minz'; did you mean 'min_z'"},
        {"pv", "pv_finder.min_z=nan", "pv_finder: min_z"},
        {"pv", "pv_finder=1", "expected NAME.PROPERTY=VALUE"},
        {"hlt1_velo", "Hlt1BeamGas.minz=1", "did you mean 'min_z'"},
        {"hlt1_velo", "Hlt1BeamGas.min_z=zz > 1", "did you mean 'z'"},
        {"hlt1_velo", "Hlt1BeamGas.min_z=z + 1", "is a quantity"},
        {"hlt1_velo", "Hlt1BeamGas.pre_scaler=2", "Hlt1BeamGas: pre_scaler"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        ck_assert_msg(try_plan(cases[i][0], cases[i][1], &err) == STATUS_USAGE, "no \"%s\"", cases[i][2]);
        ASSERT_CONTAINS(err.message, json_of(cases[i][2]));
    }
}
END_TEST

static const char *const NAMES[] = {"a", "b", "notable", NULL};

START_TEST(expressions_have_the_usual_precedence)
{
    static const float values[] = {2, -3, 1};
    static const struct {
        const char *text;
        float value;
    } cases[] = {{"1 + a * b", -5},
                 {"(1 + a) * b", -9},
                 {"a - b - 1", 4},
                 {"a -1", 1},
                 {"12 / a / b", -2},
                 {"-a * -b", -6},
                 {"sqrt(abs(b) + 1) + log(1)", 2},
                 {"min(a, b) * max(a, .5e1)", -15},
                 {"b < a < 3", 1},
                 {"b < a < 1.5", 0},
                 {"b < 0 < a <= 2", 1},
                 {"a == 2 or a == 3 and b > 0", 1},
                 {"not a > 3 and b != -3", 0},
                 {"notable", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Expression expression;
        ASSERT_OK(expression_parse(cases[i].text, NAMES, "variable", &expression, &err));
        ck_assert_msg(operations_evaluate(expression.operations, expression.count, values, 1) ==
                          cases[i].value,
                      "%s", cases[i].text);
    }
}
END_TEST

START_TEST(broken_and_endless_expressions_are_refused)
{
    char brackets[200] = "", sum[400] = "a";
    memset(brackets, '(', sizeof brackets - 1);
    for (size_t i = 1; i + 2 < sizeof sum; i += 2)
        memcpy(sum + i, "+a", 3);
    const char *const cases[][2] = {{"", "a name or a number"},
                                    {"a >", "character 4"},
                                    {"a = 1", "an operator"},
                                    {"a > 1,5", "an operator"},
                                    {"(a", "\")\""},
                                    {"min(a)", "a comma"},
                                    {"sqr(a)", "did you mean"},
                                    {"a < 1e99", "below 3e38"},
                                    {brackets, "nested deeper"},
                                    {sum, "longer than the limit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Expression expression;
        ck_assert_int_eq(expression_parse(cases[i][0], NAMES, "variable", &expression, &err), STATUS_USAGE);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, producers_come_first_and_what_nothing_needs_is_dropped);
    tcase_add_test(tests, a_host_algorithm_in_the_middle_costs_one_wait_more);
    tcase_add_test(tests, an_ambiguous_input_is_wired_as_told);
    for (int i = 0; BUILT_IN_SEQUENCES[i].name; i++) {
        if (sequence_is_part(&BUILT_IN_SEQUENCES[i]))
            continue;
        tcase_add_loop_test(tests, a_built_in_sequence_waits_once_and_frees_each_buffer_after_its_last_use, i,
                            i + 1);
        tcase_add_loop_test(tests, a_built_in_table_equals_its_json_and_what_is_written_of_it, i, i + 1);
    }
    tcase_add_loop_test(tests, filters_combine_on_the_host_and_on_the_device, 0, n_test_backends());
    tcase_add_test(tests, a_later_word_wins_and_null_removes);
    tcase_add_test(tests, set_replaces_a_cut_s_number_or_the_whole_cut);
    tcase_add_test(tests, a_wrong_sequence_is_refused_with_the_place_and_the_remedy);
    tcase_add_test(tests, expressions_have_the_usual_precedence);
    tcase_add_test(tests, broken_and_endless_expressions_are_refused);
}
