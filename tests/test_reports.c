/* The report banks, the configuration's key, and winnow inspect. */
#include "formats/lumi_summary.h"
#include "formats/sel_reports.h"
#include "tests/support/built_events.h"

static Bank only_bank(const Bytes *body)
{
    return bank_of_type(body, BANK_SEL_REPORTS);
}

START_TEST(a_selection_report_has_allens_words_and_reads_back)
{
    static const uint32_t expected[] = {
        0x31,       0x468D, 0xD,        0x10,       0x12,       0x1D,       0x31,       0,
        0,          0,      0x00030002, 0x00010001, 0x271A0002, 0x00030002, 0x00010002, 3,
        0x00020002, 0,      0x000B0002, 0x801,      0x41700000, 0x3F800000, 0,          0,
        0,          0,      0,          0,          0x40C00000, 0x00140001, 7};
    Error err;
    SelReport report = {0};
    Bytes body = {0}, again = {0};
    sel_report_add_object(&report, CLASS_SELECTION, (const float[]){15}, 1);
    sel_report_add_links(&report, (const uint32_t[]){1}, 1);
    sel_report_add_object(&report, CLASS_TRACK, (const float[8]){1, [7] = 6}, 8);
    sel_report_add_links(&report, (const uint32_t[19]){7}, 19);
    ck_assert(sel_report_append(&report, &body));
    const Bank bank = only_bank(&body);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_msg(bank_word(bank, i) == expected[i], "word %zu is %08x", i, bank_word(bank, i));
    ASSERT_OK(sel_report_read(&report, &bank, &err));
    ck_assert(sel_report_append(&report, &again) && again.size == body.size);
    ck_assert_mem_eq(again.data, body.data, body.size);

    /* Whatever a changed byte does, the links of a report that is read lead to objects. */
    uint64_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        memcpy(body.data, again.data, body.size);
        body.data[BANK_HEADER_BYTES + random_u32(&seed) % 120] = (uint8_t)random_u32(&seed);
        if (sel_report_read(&report, &bank, &err) != STATUS_OK)
            continue;
        for (uint32_t i = 0; i < sel_report_count(&report); i++) {
            const ReportObject *object = sel_report_object(&report, i);
            for (uint32_t k = 0; k < object->n_links && object->class_id != CLASS_TRACK; k++)
                ck_assert_uint_lt(sel_report_link(&report, object, k), sel_report_count(&report));
        }
    }
    sel_report_free(&report);
    bytes_free(&body);
    bytes_free(&again);
}
END_TEST

static RunSettings signal_settings(const char *sequence, int n_events)
{
    RunSettings settings = nominal_settings(
        sequence, simulate_file(text_of("--process bs2phiphi --pileup 5 --no-superpixels -n %d", n_events)));
    settings.output_file = scratch_path("out.mdf");
    return settings;
}

START_TEST(the_output_is_the_same_however_it_was_run)
{
    RunSettings settings = signal_settings("hlt1_pp_default", 16);
    const char *first = settings.output_file;
    ck_assert_double_gt(summary_number(trigger_run(&settings), "events/selected"), 4);
    settings.output_file = scratch_path("other.mdf");
    settings.backend = test_backends()[_i];
    settings.threads = 2;
    settings.slice_events = 7;
    settings.inject_failure = 1;
    settings.junk = 0xFF;
    settings_override(&settings, "hadron_vertex.block_dim=45");
    trigger_run(&settings);
    ck_assert(files_are_equal(first, settings.output_file));
    /* Nor does it grow when it is the input. */
    settings.mdf = first;
    trigger_run(&settings);
    ck_assert(files_are_equal(first, settings.output_file));
}
END_TEST

START_TEST(reports_survive_reruns)
{
    RunSettings settings = signal_settings("hlt1_pp_default", 12);
    const char *first = settings.output_file;
    settings_override(&settings, "reports.tck=5");
    trigger_run(&settings);
    settings.output_file = scratch_path("other.mdf");
    settings_override(&settings, "pack_selections.words_per_event=4");
    settings_override(&settings, "hadron_vertex.usual_count=20");
    ck_assert_double_gt(summary_number(trigger_run(&settings), "memory/events_rerun"), 5);
    ck_assert(files_are_equal(first, settings.output_file));
}
END_TEST

START_TEST(a_report_too_long_for_a_bank_keeps_its_selections)
{
    Error err;
    SelReport report = {0};
    const RunSettings settings =
        signal_settings(json_of("{'include': ['hlt1_pp_default'], 'algorithms': {'hadron_vertex': {'min_ip': "
                                "-2, 'min_ip_chi2': -2, 'min_pt': 0,"
                                "'max_prompt_ip_chi2': -2, 'max_doca': 1000}}, 'lines': {'All': "
                                "{'candidates': 'hadron_vertex'}}}"),
                        20);
    const double n_cut = summary_number(trigger_run(&settings), "faults/marked_events/report_too_long");
    Bytes written = read_bodies(settings.output_file);
    uint32_t n_bare = 0;
    for (size_t i = 0; i < written.size / sizeof(Bytes); i++) {
        const Bytes *body = (const Bytes *)written.data + i;
        const Bank bank = only_bank(body);
        ASSERT_OK(sel_report_read(&report, &bank, &err));
        const ReportObject *last = sel_report_object(&report, sel_report_count(&report) - 1);
        const bool is_bare = last->class_id == CLASS_SELECTION && last->numbers[0] == 67;
        ck_assert((bank_word(bank_of_type(body, BANK_DEC_REPORTS), 3) >> 1 & 7) == is_bare);
        n_bare += is_bare;
    }
    ck_assert(n_bare > 0 && n_bare == n_cut);
    sel_report_free(&report);
    bodies_free(&written);
}
END_TEST

static double key_of(const char *sequence, const char *assignment)
{
    RunSettings settings = nominal_settings(sequence, numbered_events("in.mdf", 1));
    if (assignment)
        settings_override(&settings, assignment);
    return summary_number(trigger_run(&settings), "configuration/key");
}

START_TEST(an_event_ten_times_busier_is_decided_in_full)
{
    const RunSettings settings =
        nominal_settings("hlt1_pp_no_gec", simulate_file("--pileup 76 --no-superpixels --no-truth -n 1"));
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "inclusive/accepted"), 1);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/no_memory"), 0);
}
END_TEST

START_TEST(the_key_changes_with_what_decides)
{
    const double key = key_of("hlt1_pp_default", NULL);
    ck_assert(key == key_of("hlt1_pp_validation", "track.block_dim=32"));
    ck_assert(key != key_of("hlt1_pp_default", "Hlt1D2KK.max_doca=0.3"));
    ck_assert(key != key_of("hlt1_pp_default", "v0_vertex.max_doca=0.3"));
    ck_assert(key != key_of("hlt1_pp_default", "Hlt1Passthrough.pre_scaler=0.5"));
}
END_TEST

START_TEST(inspect_lists_lines_and_candidates_and_finds_damage)
{
    const RunSettings settings = signal_settings("hlt1_pp_default", 12);
    const double key = summary_number(trigger_run(&settings), "configuration/key");
    const Outcome text = winnow("inspect %s", settings.output_file);
    ck_assert_int_eq(text.status, 0);
    ASSERT_CONTAINS(text.out, text_of(" key=%.0f ", key));
    ASSERT_CONTAINS(text.out, "  line 3 Hlt1TwoTrackMVA\n    vertex ");
    ASSERT_CONTAINS(text.out, "\n      track ");
    cJSON *record = cJSON_Parse(winnow("inspect %s --json -n 1", settings.output_file).out);
    ASSERT_CONTAINS(summary_text(record, "lines/0/name"), "Hlt1");
    cJSON_Delete(record);

    Bytes file = read_whole(settings.output_file);
    file.data[100] ^= 1;
    const Outcome damaged = winnow("inspect %s", scratch_file("damaged.mdf", file.data, file.size));
    ck_assert_int_eq(damaged.status, 1);
    ASSERT_CONTAINS(damaged.err, "byte 0: the record's checksum");
    bytes_free(&file);
}
END_TEST

START_TEST(a_luminosity_event_gets_its_counters)
{
    Bytes bodies[2] = {0};
    Ray rays[30];
    rays_from(rays, COUNT_OF(rays), 0, 0, 25);
    append_odin(
        &bodies[0],
        (Odin){.event_type = ODIN_LUMI, .orbit = 2000000, .bunch = 7, .time_high = 1, .crossing_type = 3});
    append_rays(&bodies[0], rays, COUNT_OF(rays));
    append_odin(&bodies[1], (Odin){.time_alignment = 1});
    RunSettings settings = nominal_settings("hlt1_pp_default", file_of_events("in.mdf", bodies, 2));
    settings.output_file = scratch_path("out.mdf");
    settings.backend = test_backends()[_i];
    ck_assert_double_eq(summary_number(trigger_run(&settings), "lines/Hlt1TAEPassthrough/exclusive"), 1);
    Bytes written = read_bodies(settings.output_file);
    const Bank bank = bank_of_type((const Bytes *)written.data, BANK_LUMI_SUMMARY);
    double counters[N_LUMI_COUNTERS];
    ck_assert(bank.size == 88 && lumi_summary_read(&bank, counters));
    /* The crossing is number 7,128,000,007, which is 177,853,186 microseconds into the run. */
    ck_assert_uint_eq(bank_word(bank, 1), 4294967296 - 177853186);
    ck_assert_uint_eq(bank_word(bank, 3), 7128000007 - 4294967296);
    ck_assert_uint_eq(bank_word(bank, 14) >> 13 & 0x7FF, COUNT_OF(rays));
    ck_assert(counters[LUMI_BCIDHigh] == 1 && counters[LUMI_BXType] == 3 && counters[LUMI_GEC] == 1);
    ck_assert(counters[LUMI_VeloVertices] == 1 && counters[LUMI_SciFiT1M4] == 0 &&
              isnan(counters[LUMI_MuonHitsM2R1]));
    ck_assert_double_eq_tol(counters[LUMI_VeloVertexZ], 25, 0.3);
    Cursor other = cursor_over(((const Bytes *)written.data)[1].data, ((const Bytes *)written.data)[1].size);
    for (Bank each; bank_next(&other, &each);)
        ck_assert_uint_ne(each.type, BANK_LUMI_SUMMARY);
    bodies_free(&written);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_selection_report_has_allens_words_and_reads_back);
    tcase_add_loop_test(tests, the_output_is_the_same_however_it_was_run, 0, n_test_backends());
    tcase_add_test(tests, reports_survive_reruns);
    tcase_add_test(tests, a_report_too_long_for_a_bank_keeps_its_selections);
    if (want_full())
        tcase_add_test(tests, an_event_ten_times_busier_is_decided_in_full);
    tcase_add_test(tests, the_key_changes_with_what_decides);
    tcase_add_test(tests, inspect_lists_lines_and_candidates_and_finds_damage);
    tcase_add_loop_test(tests, a_luminosity_event_gets_its_counters, 0, n_test_backends());
}
