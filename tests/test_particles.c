/* The track fit, and muons, electrons and photons, on simulated and on real events. */
#include "algorithms/muon/hits.h"
#include "algorithms/muon/muons.h"
#include "algorithms/tracks/long_tracks.h"
#include "tests/support/trigger.h"

#define PARAMETERS(X) LONG_TRACKS(X, HOST_INPUT) MUON_HITS(X, HOST_INPUT) MUON_IDS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static float allen_fields[MUON_STATIONS][3][2][MUON_REGIONS];
static uint32_t n_muons, n_disagreements;

static bool in_field(double miss, double half_size, uint32_t tile, int axis, double p)
{
    const uint32_t station = bits_get(tile, MUON_TILE_STATION), region = bits_get(tile, MUON_TILE_REGION);
    const double fall = exp(-allen_fields[station][2][axis][region] * p / 1000);
    return fabs(miss) <
           1.2 * half_size *
               (allen_fields[station][0][axis][region] + allen_fields[station][1][axis][region] * fall);
}

/* Allen's rule, as plainly as it can be written. */
static bool is_muon(const LongTrack *track, const MuonHits *hits)
{
    const double p = 1 / fabs((double)track->q_over_p);
    bool has[MUON_STATIONS] = {false};
    for (uint32_t hit = 0; hit < hits->count; hit++) {
        const double dz = hits->z[hit] - 9410;
        if (in_field(hits->x[hit] - track->x - track->tx * dz, hits->dx[hit], hits->tile[hit], 0, p) &&
            in_field(hits->y[hit] - track->y - track->ty * dz, hits->dy[hit], hits->tile[hit], 1, p))
            has[bits_get(hits->tile[hit], MUON_TILE_STATION)] = true;
    }
    return p >= 3000 && has[0] && has[1] && (p < 6000 || has[2] + has[3] >= (p < 10000 ? 1 : 2));
}

static Status compare(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const MuonHits hits = MUON_HITS_OF(a, event);
        for (uint32_t t = 0; t < a->n_long_tracks[event]; t++) {
            const MuonId id = SHARE(a->muon_ids, event)[t];
            n_muons += id.is_muon;
            n_disagreements += id.is_muon != is_muon(SHARE(a->long_tracks, event) + t, &hits) ||
                               (id.score > 0) != id.is_muon;
        }
    }
    return STATUS_OK;
}

ALGORITHM(plain_is_muon, PARAMETERS, .description = "Checks isMuon track by track", .run = compare)

static const char BOTH[] =
    "{\"version\": 1, \"include\": [\"muon\", \"calo\"], \"run\": [\"track_fit\", \"muon_identify\", "
    "\"muon_find_stubs\", \"electron_identify\", \"bremsstrahlung_find\", \"calo_find_clusters\"]}";

static RunSettings simulated(const char *sequence, const char *options)
{
    const char *path = scratch_path("events.mdf");
    const Outcome made = winnow("simulate --no-superpixels --output-file '%s' %s", path, options);
    ck_assert_msg(made.status == 0, "%s", made.err);
    RunSettings settings = trigger_settings(sequence, path);
    settings.geometry = NULL;
    return settings;
}

static const cJSON *validated(RunSettings settings)
{
    settings.validate = true;
    return cJSON_GetObjectItem(trigger_run(&settings), "validators");
}

static void assert_within(const cJSON *validators, const char *path, double low, double high)
{
    const double value = summary_number(validators, path);
    ck_assert_msg(value >= low && value <= high, "%s is %g; expected %g to %g", path, value, low, high);
}

static void assert_share(const cJSON *validators, const char *row, double low, double high)
{
    const double count = summary_number(validators, text_of("%s/count", row)),
                 of = summary_number(validators, text_of("%s/of", row));
    ck_assert_msg(of > 0 && count >= low * of && count <= high * of, "%s is %g of %g; expected %g to %g", row,
                  count, of, low, high);
}

static void assert_good_fit(const cJSON *validators)
{
    static const char *const names[] = {"x", "y", "tx", "ty"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_within(validators, text_of("fit_validator/pull_widths/%s", names[i]), 0.85, 1.15);
        assert_within(validators, text_of("fit_validator/pull_medians/%s", names[i]), -0.15, 0.15);
    }
    assert_within(validators, "fit_validator/median_chi2", 0.8, 1.2);
    assert_share(validators, "fit_validator/tight_chi2", 0.94, 1);
    assert_within(validators, "fit_validator/ip_resolution/2/mm", 0.022, 0.035); /* pT of 0.8 GeV */
}

START_TEST(simulated_collisions_have_true_errors_and_few_false_leptons)
{
    const cJSON *validators = validated(simulated(BOTH, "--seed 31 -n 40 --polarity up --beam 1,-0.5"));
    assert_good_fit(validators);
    assert_share(validators, "muon_validator/others", 0.02, 0.12);
    assert_share(validators, "muon_validator/scored_others", 0.1, 0.6);
    assert_share(validators, "electron_validator/others", 0.01, 0.08);
}
END_TEST

START_TEST(muons_of_both_charges_are_identified_in_both_polarities)
{
    const cJSON *validators = validated(simulated(
        "muon", text_of("--seed 32 -n 40 --process gun --gun-count 5 --gun-eta 2.3,4 --gun-p 8000,200000 "
                        "--gun-particle %s --polarity %s",
                        _i % 2 ? "mu+" : "mu-", _i / 2 ? "up" : "down")));
    assert_share(validators, "muon_validator/muons", 0.85, 1);
    assert_share(validators, "muon_validator/scored_muons", 0.97, 1);
}
END_TEST

START_TEST(electrons_are_identified_and_get_back_what_they_radiated)
{
    const cJSON *validators = validated(simulated(
        "calo", "--seed 33 -n 300 --process gun --gun-particle e- --gun-eta 2.3,4 --gun-p 10000,50000"));
    assert_share(validators, "electron_validator/electrons", 0.65, 1);
    assert_within(validators, "electron_validator/plain_p/median", 0.7, 0.96);
    assert_within(validators, "electron_validator/recovered_p/median", 0.96, 1.02);
}
END_TEST

START_TEST(an_electron_that_hardly_bends_is_not_its_own_bremsstrahlung)
{
    const cJSON *validators = validated(
        simulated("calo", "--seed 34 -n 100 --process gun --gun-particle e+ --gun-eta 3.6,4 --gun-p 250000"));
    assert_share(validators, "electron_validator/electrons", 0.5, 1);
    assert_within(validators, "electron_validator/recovered_p/median", 0.8, 1.1);
}
END_TEST

START_TEST(pairs_of_photons_give_the_mass_of_the_pi0)
{
    const cJSON *validators = validated(simulated(
        "calo", "--seed 35 -n 400 --process gun --gun-particle pi0 --gun-eta 2.2,2.6 --gun-p 7000,10000"));
    assert_within(validators, "photon_validator/pi0/mass", 122, 142);
}
END_TEST

START_TEST(pairs_of_hard_photons_give_the_mass_of_the_bs)
{
    const cJSON *validators =
        validated(simulated("calo", "--seed 36 -n 1500 --process bs2gammagamma --pileup 0"));
    assert_within(validators, "photon_validator/Bs/mass", 5100, 5500);
}
END_TEST

static const char *digest_of(RunSettings settings)
{
    settings.digest = true;
    return text_of("%s", summary_text(trigger_run(&settings), "digest"));
}

START_TEST(a_busy_event_gives_one_result_whatever_the_slices_and_the_junk)
{
    RunSettings settings = simulated(BOTH, "--seed 37 -n 3 --pileup 20");
    settings.overrides = (TextList){{"gec.max_scifi_clusters=1000000", "gec.max_ut_clusters=1000000"}, 2};
    const char *expected = digest_of(settings);
    settings.slice_events = 1;
    settings.engine = MULTI_ALLOC;
    settings.junk = 0x7F;
    ck_assert_str_eq(digest_of(settings), expected);
}
END_TEST

static RunSettings real(const char *sequence, const char *file)
{
    return trigger_settings(sequence, data_path(text_of("data/events/%s.mdf", file)));
}

START_TEST(real_events_have_true_errors_and_their_leptons_found)
{
    RunSettings settings = real(BOTH, "reference");
    const cJSON *validators = validated(settings);
    assert_share(validators, "muon_validator/muons", 0.5, 1);
    assert_share(validators, "muon_validator/scored_muons", 0.8, 1);
    assert_share(validators, "muon_validator/scored_others", 0, 0.6);
    assert_share(validators, "electron_validator/electrons", 0.6, 1);
    assert_share(validators, "electron_validator/others", 0, 0.08);
    settings.mdf = text_of("%s,%s", settings.mdf, data_path("data/events/tracking_only.mdf"));
    assert_good_fit(validated(settings));
}
END_TEST

START_TEST(a_file_without_muon_or_ecal_banks_has_tracks_and_no_leptons)
{
    const cJSON *validators = validated(real(BOTH, "tracking_only"));
    assert_share(validators, "muon_validator/others", 0, 0);
    assert_share(validators, "electron_validator/others", 0, 0);
    assert_within(validators, "photon_validator/clusters", 0, 0);
}
END_TEST

static const char *allen_fields_path(void)
{
    return data_path("data/parameters/field_of_interest_params.bin");
}

START_TEST(is_muon_follows_allens_rule_track_by_track)
{
    Bytes file = read_whole(allen_fields_path());
    ck_assert_uint_eq(file.size, sizeof allen_fields);
    memcpy(allen_fields, file.data, file.size);
    bytes_free(&file);
    const RunSettings settings = real("{\"version\": 1, \"include\": [\"muon\"], \"algorithms\": "
                                      "{\"plain_is_muon\": {}}, \"run\": [\"plain_is_muon\"]}",
                                      "reference");
    trigger_run(&settings);
    ck_assert_uint_gt(n_muons, 20);
    ck_assert_uint_eq(n_disagreements, 0);
}
END_TEST

START_TEST(the_fields_of_interest_come_from_a_file_if_there_is_one)
{
    const RunSettings usual = real("muon", "reference");
    RunSettings named = usual, found = usual;
    const char *setting = text_of("muon_identify.fields_file=%s", allen_fields_path()),
               *expected = digest_of(usual);
    named.overrides = (TextList){{setting}, 1};
    ck_assert_str_eq(digest_of(named), expected);

    static const char closed[sizeof allen_fields];
    scratch_file("field_of_interest_params.bin", closed, sizeof closed);
    found.params = scratch_path("");
    assert_share(validated(found), "muon_validator/others", 0, 0);

    Error err;
    const cJSON *summary;
    named.overrides.items[0] =
        text_of("muon_identify.fields_file=%s", scratch_text("short.bin", "too short"));
    ck_assert_int_ne(trigger_try(&named, &summary, &err), STATUS_OK);
    ASSERT_CONTAINS(err.message, "short.bin");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, simulated_collisions_have_true_errors_and_few_false_leptons);
    tcase_add_loop_test(tests, muons_of_both_charges_are_identified_in_both_polarities, 0, 4);
    tcase_add_test(tests, electrons_are_identified_and_get_back_what_they_radiated);
    tcase_add_test(tests, an_electron_that_hardly_bends_is_not_its_own_bremsstrahlung);
    tcase_add_test(tests, pairs_of_photons_give_the_mass_of_the_pi0);
    if (want_full())
        tcase_add_test(tests, pairs_of_hard_photons_give_the_mass_of_the_bs);
    tcase_add_test(tests, a_busy_event_gives_one_result_whatever_the_slices_and_the_junk);
    if (!have_data())
        return;
    tcase_add_test(tests, real_events_have_true_errors_and_their_leptons_found);
    tcase_add_test(tests, a_file_without_muon_or_ecal_banks_has_tracks_and_no_leptons);
    tcase_add_test(tests, is_muon_follows_allens_rule_track_by_track);
    tcase_add_test(tests, the_fields_of_interest_come_from_a_file_if_there_is_one);
}
