/* VELO-UT tracks and forward tracking, on real, simulated and damaged events. */
#include "formats/banks.h"
#include "tests/support/built_events.h"

#define NO_EVENT_CUT "--set gec.max_scifi_clusters=1000000 --set gec.max_ut_clusters=1000000"

/* The summary lives until the next run. */
static const cJSON *run_forward(const char *mdf, const char *options)
{
    const char *path = scratch_path("summary.json");
    const Outcome run = winnow(
        "--sequence forward --backend cpu --validate --digest --mdf %s --summary %s %s", mdf, path, options);
    ck_assert_msg(run.status == 0, "%s", run.err);
    return summary_read(path);
}

static double figure(const cJSON *summary, const char *validator, const char *path)
{
    return summary_number(summary, text_of("validators/%s_validator/%s", validator, path));
}

static double efficiency(const cJSON *summary, const char *validator, const char *category)
{
    return figure(summary, validator, text_of("categories/%s/found", category)) /
           figure(summary, validator, text_of("categories/%s/particles", category));
}

static double ghost_rate(const cJSON *summary, const char *validator)
{
    return figure(summary, validator, "ghosts") / figure(summary, validator, "tracks");
}

static void assert_good_momentum(const cJSON *summary)
{
    ck_assert_double_lt(figure(summary, "long", "momentum/resolution"), 0.007);
    ck_assert_double_gt(figure(summary, "long", "momentum/resolution"), 0.002);
    ck_assert_double_eq_tol(figure(summary, "long", "momentum/bias"), 0, 0.002);
    ck_assert_double_lt(figure(summary, "long", "momentum/wrong_charge"), 0.01);
}

static void assert_good_physics(const cJSON *summary)
{
    ck_assert_double_gt(efficiency(summary, "veloUT", "07_long"), 0.83);
    ck_assert_double_lt(ghost_rate(summary, "veloUT"), 0.12);
    ck_assert_double_gt(efficiency(summary, "long", "01_long"), 0.76);
    ck_assert_double_gt(efficiency(summary, "long", "02_long_P>5GeV"), 0.85);
    ck_assert_double_lt(ghost_rate(summary, "long"), 0.025);
    ck_assert_double_le(figure(summary, "long", "categories/01_long/clones"),
                        0.01 * figure(summary, "long", "categories/01_long/found"));
    assert_good_momentum(summary);
}

START_TEST(real_events_are_reconstructed_well)
{
    const char *files =
        text_of("%s,%s", data_path("data/events/reference.mdf"), data_path("data/events/tracking_only.mdf"));
    const cJSON *summary = run_forward(files, text_of("-g %s", data_path("data/geometry")));
    ck_assert_double_eq(figure(summary, "long", "categories/01_long/particles"), 1065);
    ck_assert_double_eq(figure(summary, "long", "categories/02_long_P>5GeV/particles"), 699);
    assert_good_physics(summary);
}
END_TEST

/* The denominators are those that Allen prints for this file. */
START_TEST(the_validators_count_and_print_as_allen_does)
{
    const Outcome run = winnow("--sequence forward --backend cpu --validate --mdf %s -g %s",
                               data_path("data/events/reference.mdf"), data_path("data/geometry"));
    static const struct {
        const char *label;
        int n_particles;
    } rows[] = {{"02_velo+UT", 957}, {"05_velo+UT+notLong", 336},     {"07_long", 634},
                {"01_long", 634},    {"long_P>5GeV_AND_Pt>1GeV", 88}, {"11_noVelo_UT", 66}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *start = text_of("\n%-50s: ", rows[i].label);
        ASSERT_CONTAINS(run.out, start);
        ck_assert_str_eq(text_of("%.11s", strstr(run.out, start) + strlen(start) + 9),
                         text_of("/%9d ", rows[i].n_particles));
    }
    ASSERT_CONTAINS(run.out, "\nveloUT_validator validation:\nTrackChecker output  ");
    ASSERT_CONTAINS(run.out, "% ghosts\nfor P>3GeV,Pt>0.5GeV  ");
}
END_TEST

static const char *const DETECTORS[] = {"--polarity down", "--polarity up --beam 1,0 --bank-versions run3"};

START_TEST(simulated_events_are_reconstructed_well)
{
    assert_good_physics(
        run_forward(simulate_file(text_of("--seed 21 -n 40 --no-superpixels %s", DETECTORS[_i])), ""));
}
END_TEST

START_TEST(muons_of_each_charge_get_their_momentum_in_each_field)
{
    const char *options = text_of("--process gun --gun-particle %s --polarity %s --gun-count 10 -n 30 "
                                  "--gun-eta 2.2,4.5 --no-superpixels",
                                  _i % 2 ? "mu+" : "mu-", _i / 2 ? "up" : "down");
    const cJSON *summary = run_forward(simulate_file(options), "");
    ck_assert_double_gt(efficiency(summary, "long", "01_long"), 0.9);
    assert_good_momentum(summary);
}
END_TEST

/* A copy without the banks of a type whose source is from `first` to `last`. */
static const char *without_banks(const char *mdf, uint8_t type, uint32_t first, uint32_t last)
{
    enum { N_EVENTS = 5 };
    Bytes bodies = read_bodies(mdf), kept[N_EVENTS] = {{0}};
    for (size_t event = 0; event < N_EVENTS; event++) {
        const Bytes *body = (const Bytes *)bodies.data + event;
        Cursor cursor = cursor_over(body->data, body->size);
        for (Bank bank; bank_next(&cursor, &bank);)
            if (bank.type != type || bank.source < first || bank.source > last)
                bank_append(&kept[event], bank.type, bank.version, bank.source, bank.payload, bank.size);
    }
    bodies_free(&bodies);
    return file_of_events("thinned.mdf", kept, N_EVENTS);
}

/* A UT layer has 64 sources, and a SciFi layer 20. */
static const struct {
    uint8_t type;
    uint32_t first, last;
    double least, most;
} GAPS[] = {
    {BANK_UT, 0, 63, 0.5, 1},       {BANK_UT, 192, 255, 0.5, 1}, {BANK_SCIFI, 80, 99, 0.5, 1},
    {BANK_SCIFI, 140, 159, 0.5, 1}, {BANK_UT, 0, 65535, 0, 0},   {BANK_SCIFI, 0, 65535, 0, 0},
};

START_TEST(tracks_survive_an_empty_layer_but_not_a_missing_detector)
{
    const char *mdf = simulate_file("--seed 22 -n 5 --no-superpixels");
    const cJSON *summary = run_forward(without_banks(mdf, GAPS[_i].type, GAPS[_i].first, GAPS[_i].last), "");
    ck_assert_double_ge(efficiency(summary, "long", "01_long"), GAPS[_i].least);
    ck_assert_double_le(efficiency(summary, "long", "01_long"), GAPS[_i].most);
}
END_TEST

START_TEST(slicing_and_junk_leave_the_digest_alone)
{
    const char *mdf = simulate_file("--seed 23 -n 12 --no-superpixels");
    RunSettings settings = nominal_settings("forward", mdf);
    const char *expected = text_of("%s", summary_text(trigger_run(&settings), "digest"));
    settings.slice_events = 5;
    settings.threads = 2;
    settings.junk = 0xFF;
    ck_assert_str_eq(summary_text(trigger_run(&settings), "digest"), expected);
    settings_override(&settings, "forward_select.max_ghost_probability=0.01");
    ck_assert_str_ne(summary_text(trigger_run(&settings), "digest"), expected);
}
END_TEST

START_TEST(a_far_busier_event_is_run_again_with_room_and_not_cut_short)
{
    const char *options = text_of("--seed 24 -n 1 --no-superpixels --pileup %d", want_full() ? 76 : 35);
    const cJSON *summary = run_forward(simulate_file(options), NO_EVENT_CUT);
    ck_assert_double_gt(summary_number(summary, "memory/events_rerun"), 0);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 0);
    ck_assert_double_gt(efficiency(summary, "long", "02_long_P>5GeV"), want_full() ? 0.3 : 0.6);
}
END_TEST

START_TEST(a_search_down_to_no_momentum_is_refused)
{
    const char *name = _i ? "forward_search" : "ut_search";
    const Outcome run =
        winnow("--sequence forward --backend cpu --mdf %s --set %s.min_p=0", simulate_file("-n 1"), name);
    ck_assert_int_eq(run.status, 2);
    ASSERT_CONTAINS(run.err, "min_p");
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_data()) {
        tcase_add_test(tests, real_events_are_reconstructed_well);
        tcase_add_test(tests, the_validators_count_and_print_as_allen_does);
    }
    tcase_add_loop_test(tests, simulated_events_are_reconstructed_well, 0, COUNT_OF(DETECTORS));
    tcase_add_loop_test(tests, muons_of_each_charge_get_their_momentum_in_each_field, 0, 4);
    tcase_add_loop_test(tests, tracks_survive_an_empty_layer_but_not_a_missing_detector, 0, COUNT_OF(GAPS));
    tcase_add_test(tests, slicing_and_junk_leave_the_digest_alone);
    tcase_add_test(tests, a_far_busier_event_is_run_again_with_room_and_not_cut_short);
    tcase_add_loop_test(tests, a_search_down_to_no_momentum_is_refused, 0, 2);
}
