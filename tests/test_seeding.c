/* Seeding, matching and forward-then-matching on whole events: their physics, their wiring and their digests.
 */
#include "tests/support/built_events.h"

/* Efficiencies and ghost rates, as shares. */
typedef struct {
    const char *sequence, *validator;
    double all, stiff, ghosts;
} Floor;

static const Floor FLOORS[] = {
    {"seeding", "seed_validator", 0.86, 0.93, 0.11},
    {"matching", "long_validator", 0.79, 0.88, 0.04},
    {"forward_then_matching", "long_validator", 0.85, 0.93, 0.04},
};

static const cJSON *validate(const char *sequence, const char *mdf, const char *geometry)
{
    RunSettings settings = trigger_settings(sequence, mdf);
    settings.geometry = geometry;
    settings.validate = true;
    return trigger_run(&settings);
}

static double figure(const cJSON *summary, const char *validator, const char *path)
{
    return summary_number(summary, text_of("validators/%s/%s", validator, path));
}

static double share(const cJSON *summary, const char *validator, const char *category, const char *part)
{
    return figure(summary, validator, text_of("categories/%s/%s", category, part)) /
           figure(summary, validator, text_of("categories/%s/particles", category));
}

static void assert_floor(const cJSON *summary, const Floor *floor)
{
    const char *validator = floor->validator;
    ck_assert_double_gt(share(summary, validator, "01_long", "found"), floor->all);
    ck_assert_double_gt(share(summary, validator, "02_long_P>5GeV", "found"), floor->stiff);
    ck_assert_double_lt(share(summary, validator, "01_long", "clones"), 0.01);
    ck_assert_double_lt(figure(summary, validator, "ghosts") / figure(summary, validator, "tracks"),
                        floor->ghosts);
    if (strcmp(validator, "long_validator") != 0)
        return;
    ck_assert_double_lt(figure(summary, validator, "momentum/resolution"), 0.01);
    ck_assert_double_eq_tol(figure(summary, validator, "momentum/bias"), 0, 0.002);
    ck_assert_double_lt(figure(summary, validator, "momentum/wrong_charge"), 0.01);
}

START_TEST(real_events_reach_the_floors)
{
    const char *files =
        text_of("%s,%s", data_path("data/events/reference.mdf"), data_path("data/events/tracking_only.mdf"));
    assert_floor(validate(FLOORS[_i].sequence, files, data_path("data/geometry")), &FLOORS[_i]);
}
END_TEST

START_TEST(simulated_events_reach_them_under_either_polarity)
{
    const char *file = simulate_file(text_of("--seed 41 -n 50 --polarity %s", _i ? "up" : "down"));
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++)
        assert_floor(validate(FLOORS[i].sequence, file, NULL), &FLOORS[i]);
}
END_TEST

START_TEST(the_regions_of_the_seed_validator_add_up)
{
    const cJSON *summary = validate("seeding", simulate_file("--seed 42 -n 10"), NULL);
    double in_quadrants = 0, in_sectors = 0;
    for (int i = 0; i < 4; i++) {
        in_quadrants +=
            figure(summary, "seed_validator", text_of("categories/01_long---%d. phi quadrant/found", i + 1));
        in_sectors += figure(summary, "seed_validator",
                             text_of("categories/01_long---eta %c 2.5, %s/found", "<>"[i / 2],
                                     i % 2 ? "large x, small y" : "small x, large y"));
    }
    ck_assert_double_gt(in_quadrants, 100);
    ck_assert_double_eq(in_quadrants, figure(summary, "seed_validator", "categories/01_long/found"));
    ck_assert_double_eq(in_sectors, in_quadrants);
}
END_TEST

START_TEST(matching_does_not_read_the_ut)
{
    const char *options = text_of("--mdf %s --backend cpu --profile", simulate_file("-n 1"));
    ASSERT_CONTAINS(winnow("--sequence forward_then_matching %s", options).out, " ut_banks");
    const Outcome outcome = winnow("--sequence matching %s", options);
    ASSERT_CONTAINS(outcome.out, " scifi_banks");
    ck_assert_ptr_null(strstr(outcome.out, " ut_"));
}
END_TEST

static uint32_t producer_of(const Plan *plan, const char *instance, const char *input)
{
    for (const Node *node = plan->nodes; node < plan->nodes + plan->n_nodes; node++)
        for (uint32_t i = 0; strcmp(node->name, instance) == 0 && i < node->algorithm->n_parameters; i++)
            if (strcmp(node->algorithm->parameters[i].name, input) == 0)
                return plan->buffers[node->buffers[i]].producer;
    ck_abort_msg("no input %s of %s", input, instance);
    return NO_INDEX;
}

/* The fit takes the joined list unless it is told otherwise; so does a validator. */
START_TEST(a_later_edition_of_a_buffer_wins)
{
    static const struct {
        const char *fit, *consumer, *producer;
    } CASES[] = {
        {"{}", "track_fit", "join_tracks"},
        {"{}", "long_validator", "join_tracks"},
        {"{'inputs': {'long_tracks': 'forward_select'}}", "track_fit", "forward_select"},
    };
    Error err;
    Run run = {0};
    RunSettings settings = trigger_settings(
        json_of(text_of(
            "{'include': ['forward_then_matching'], 'algorithms': {'track_fit': %s}, 'run': ['track_fit']}",
            CASES[_i].fit)),
        NULL);
    settings.validate = true;
    ASSERT_OK(run_plan(&run, &settings, &err));
    ck_assert_str_eq(run.plan.nodes[producer_of(&run.plan, CASES[_i].consumer, "n_long_tracks")].name,
                     CASES[_i].producer);
    run_close(&run);
}
END_TEST

static const char *digest_of(const RunSettings *settings)
{
    return text_of("%s", summary_text(trigger_run(settings), "digest"));
}

/* Events so busy that their pairs come in batches and their lists need more room. */
START_TEST(busy_events_have_one_digest)
{
    const char *file = simulate_file("--seed 43 -n 3 --pileup 25 --no-truth");
    RunSettings settings = nominal_settings(FLOORS[_i].sequence, file);
    settings_override(&settings, "gec.max_scifi_clusters=1000000");
    settings.junk = 0;
    const char *expected = digest_of(&settings);
    settings.junk = 0xFF;
    settings.slice_events = 1;
    ck_assert_str_eq(digest_of(&settings), expected);
    for (const char *const *backend = test_backends(); *backend; backend++) {
        settings.backend = *backend;
        ck_assert_str_eq(digest_of(&settings), expected);
    }
}
END_TEST

START_TEST(an_event_ten_times_busier_is_reconstructed_in_full)
{
    RunSettings settings = nominal_settings("matching", simulate_file("--seed 44 -n 1 --pileup 76"));
    settings_override(&settings, "gec.max_scifi_clusters=1000000");
    settings.validate = true;
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 0);
    ck_assert_double_gt(figure(summary, "seed_validator", "categories/01_long/found"), 50);
}
END_TEST

START_TEST(properties_that_would_break_the_search_are_refused)
{
    const char *const settings[] = {"max_shared=4", "min_momentum=0"};
    const Outcome outcome = winnow("--sequence seeding --backend cpu --mdf %s --set scifi_seeding.%s",
                                   simulate_file("-n 1"), settings[_i]);
    ck_assert_int_eq(outcome.status, 2);
    ASSERT_CONTAINS(outcome.err, "must be");
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_data())
        tcase_add_loop_test(tests, real_events_reach_the_floors, 0, COUNT_OF(FLOORS));
    tcase_add_loop_test(tests, simulated_events_reach_them_under_either_polarity, 0, 2);
    tcase_add_test(tests, the_regions_of_the_seed_validator_add_up);
    tcase_add_test(tests, matching_does_not_read_the_ut);
    tcase_add_loop_test(tests, a_later_edition_of_a_buffer_wins, 0, 3);
    tcase_add_loop_test(tests, busy_events_have_one_digest, 1, COUNT_OF(FLOORS));
    tcase_add_test(tests, an_event_ten_times_busier_is_reconstructed_in_full);
    tcase_add_loop_test(tests, properties_that_would_break_the_search_are_refused, 0, 2);
}
