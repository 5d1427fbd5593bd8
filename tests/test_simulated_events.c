/* Simulated events as the trigger sees them, against LHCb's fully simulated ones. */
#include "tests/support/trigger.h"

#include <math.h>

static const cJSON *summary_of(const char *options)
{
    const char *path = scratch_path("summary.json");
    const Outcome outcome = winnow("--backend cpu --summary %s %s", path, options);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    ASSERT_CONTAINS(outcome.out, "0 damaged, 0 marked");
    return summary_read(path);
}

/* Gives the option that reads them. */
static const char *simulated(const char *options)
{
    const char *path = scratch_path("simulated.mdf");
    ck_assert_int_eq(winnow("simulate --output-file %s %s", path, options).status, 0);
    return text_of("--mdf %s", path);
}

static const cJSON *statistics_of(const char *input)
{
    return summary_of(text_of("--sequence statistics %s", input));
}

static double figure(const cJSON *summary, const char *name, const char *part)
{
    return summary_number(summary, text_of("validators/event_statistics/%s%s", name, part));
}

static void assert_near(const char *name, double found, double expected, double tolerance)
{
    ck_assert_msg(fabs(found - expected) <= tolerance, "%s is %g, expected %g +- %g", name, found, expected,
                  tolerance);
}

/* Of 40 fully simulated events; from the SciFi's hits on, of the 10 in the reference file. */
static const struct {
    const char *name;
    double mean, rms;
    bool in_reference;
    double tolerance;
} FIGURES[] = {
    {"velo_hits", 1914, 1097, false, 0.15},
    {"ut_hits", 1218, 586, false, 0.15},
    {"pvs", 5.2, 2.0, false, 0.15},
    {"particles_with_hits", 966, 507, false, 0.15},
    {"velo_particles", 271, 159, false, 0.15},
    {"long_particles", 70, 42, false, 0.15},
    {"scifi_particles", 161, 86, false, 0.15},
    {"scifi_hits", 3958.2, 0, true, 0.15},
    {"muon_m2_hits", 171.5, 0, true, 0.25},
    {"muon_m3_hits", 49.0, 0, true, 0.25},
    {"muon_m4_hits", 18.3, 0, true, 0.25},
    {"muon_m5_hits", 13.3, 0, true, 0.25},
    {"muon_r1_hits", 127.3, 0, true, 0.25},
    {"muon_r4_hits", 17.2, 0, true, 0.25},
    {"ecal_outer_cells_above_50", 67.8, 0, true, 0.25},
    {"ecal_inner_cells_above_50", 47.1, 0, true, 0.25},
    {"ecal_gev", 1156.5, 0, true, 0.15},
};

START_TEST(minimum_bias_is_as_busy_as_in_lhcbs_simulation)
{
    const cJSON *summary = statistics_of(simulated("-n 400"));
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        const char *name = FIGURES[i].name;
        assert_near(name, figure(summary, name, "/mean"), FIGURES[i].mean,
                    FIGURES[i].tolerance * FIGURES[i].mean);
        if (FIGURES[i].rms > 0)
            assert_near(name, figure(summary, name, "/rms"), FIGURES[i].rms, 0.25 * FIGURES[i].rms);
    }
    assert_near("VELO", figure(summary, "velo_not_primary_percent", ""), 19.7, 4);
    assert_near("UT", figure(summary, "ut_not_primary_percent", ""), 70.2, 5);
    assert_near("SciFi", figure(summary, "scifi_not_primary_percent", ""), 78.3, 5);
}

START_TEST(the_reference_file_has_its_known_figures)
{
    const cJSON *summary = statistics_of(
        text_of("--mdf %s -g %s", data_path("data/events/reference.mdf"), data_path("data/geometry")));
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++)
        if (FIGURES[i].in_reference)
            assert_near(FIGURES[i].name, figure(summary, FIGURES[i].name, "/mean"), FIGURES[i].mean,
                        1e-3 * FIGURES[i].mean);
    assert_near("particles", figure(summary, "particles_with_hits", "/mean"), 1043.7, 0.01);
    assert_near("PVs", figure(summary, "pvs", "/mean"), 5.9, 0.01);
    assert_near("UT noise", figure(summary, "ut_noise_percent", ""), 100. * 656 / 12868, 0.01);
}

static const char *const BANK_VERSIONS[] = {"scifi=5", "run3", "retina=2,superpixel=3,scifi=4",
                                            "scifi=6,ecal=6", "scifi=8,ecal=5,ut=4"};

START_TEST(every_hit_in_the_truth_is_decoded_in_each_bank_version)
{
    const char *input = simulated(text_of("-n 20 --bank-versions %s", BANK_VERSIONS[_i]));
    const cJSON *summary = statistics_of(input);
    static const char *const TRACKERS[] = {"velo", "ut", "scifi"};
    for (size_t i = 0; i < COUNT_OF(TRACKERS); i++) {
        ck_assert_double_gt(figure(summary, TRACKERS[i], "_hits/mean"), 800);
        ck_assert_double_lt(figure(summary, TRACKERS[i], "_noise_percent"), 16);
        ck_assert_double_eq(figure(summary, TRACKERS[i], "_truth_not_decoded/mean"), 0);
    }
    const cJSON *tracks = summary_of(text_of("--sequence veloSP --validate %s", input));
    const double found = summary_number(tracks, "validators/velo_validator/categories/02_long/found");
    ck_assert_double_gt(
        found, 0.95 * summary_number(tracks, "validators/velo_validator/categories/02_long/particles"));
    ck_assert_double_gt(found, 500);
}

START_TEST(the_ecal_holds_a_photons_energy_and_little_of_a_muons)
{
    const char *gun = "-n 60 --process gun --gun-count 20 --gun-p 30000 --gun-eta 2.5,3.5 --gun-particle";
    assert_near("photons", figure(statistics_of(simulated(text_of("%s gamma", gun))), "ecal_gev", "/mean"),
                570, 30);
    const cJSON *muons = statistics_of(simulated(text_of("%s mu-", gun)));
    assert_near("muons", figure(muons, "ecal_gev", "/mean"), 8, 4);
    /* One for each muon, and some neighbours and false crossings. */
    assert_near("M5", figure(muons, "muon_m5_hits", "/mean"), 26, 6);
}

typedef struct {
    double part, whole;
} Share;

static void read_shares(const cJSON *summary, Share shares[3])
{
    static const char *const PATHS[3][2] = {
        {"velo_validator/categories/01_velo/found", "velo_validator/categories/01_velo/particles"},
        {"velo_validator/ghosts", "velo_validator/tracks"},
        {"pv_validator/all/count", "pv_validator/all/of"},
    };
    for (int i = 0; i < 3; i++)
        shares[i] = (Share){summary_number(summary, text_of("validators/%s", PATHS[i][0])),
                            summary_number(summary, text_of("validators/%s", PATHS[i][1]))};
}

START_TEST(the_velo_and_its_vertices_are_as_hard_as_in_lhcbs_simulation)
{
    Share real[3], ours[3];
    read_shares(summary_of(text_of("--sequence pv --validate --mdf %s,%s -g %s",
                                   data_path("data/events/reference.mdf"),
                                   data_path("data/events/tracking_only.mdf"), data_path("data/geometry"))),
                real);
    const cJSON *summary = summary_of(text_of("--sequence pv --validate %s", simulated("-n 1000")));
    read_shares(summary, ours);
    const double share = real[_i].part / real[_i].whole;
    assert_near(text_of("share %d", _i), ours[_i].part / ours[_i].whole, share,
                2 * sqrt(share * (1 - share) / real[_i].whole));
    const cJSON *pvs = cJSON_GetObjectItem(cJSON_GetObjectItem(summary, "validators"), "pv_validator");
    const double pull = cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItem(pvs, "pull_widths"), 2));
    ck_assert(pull > 0.8 && pull < 1.25);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, minimum_bias_is_as_busy_as_in_lhcbs_simulation);
    tcase_add_loop_test(tests, every_hit_in_the_truth_is_decoded_in_each_bank_version, 0,
                        COUNT_OF(BANK_VERSIONS));
    tcase_add_test(tests, the_ecal_holds_a_photons_energy_and_little_of_a_muons);
    if (have_data())
        tcase_add_test(tests, the_reference_file_has_its_known_figures);
    if (have_data() && want_full())
        tcase_add_loop_test(tests, the_velo_and_its_vertices_are_as_hard_as_in_lhcbs_simulation, 0, 3);
}
