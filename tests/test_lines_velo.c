/* The VELO trigger's nine lines, their scalers, and the records that it writes. */
#include "algorithms/lines/scaler.h"
#include "formats/checksum.h"
#include "tests/support/built_events.h"

START_TEST(the_scaler_has_its_known_values)
{
    const Odin odin = {.run = 6718861, .event_low = 6001};
    ck_assert_uint_eq(scaler_absorb(0, 1), 0x061DEC91);
    ck_assert_uint_eq(scaler_make("Hlt1Passthrough_pre", 1).label_hash, 0x9E157932);
    ck_assert_uint_eq(scaler_draw(0x9E157932, &odin), 0xF0C4DA8F); /* 0.9405 of the range */
    ck_assert(scaler_accepts(scaler_make("Hlt1Passthrough_pre", 0.941f), &odin));
    ck_assert(!scaler_accepts(scaler_make("Hlt1Passthrough_pre", 0.940f), &odin));
}
END_TEST

START_TEST(scalers_keep_their_fractions_independently)
{
    RunSettings settings = nominal_settings("passthrough", numbered_events("in.mdf", 2000));
    settings.backend = test_backends()[_i];
    settings_override(&settings, "Hlt1Passthrough.pre_scaler=0.5");
    settings_override(&settings, "Hlt1Passthrough.post_scaler=0.4");
    const cJSON *summary = trigger_run(&settings);
    const double n_kept = summary_number(summary, "events/selected");
    ck_assert_double_eq_tol(n_kept, 400, 60);
    ck_assert_double_eq_tol(summary_number(summary, "lines/Hlt1Passthrough/rate_khz"), 15 * n_kept, 1e-6);
    ck_assert_double_eq_tol(summary_number(summary, "inclusive/rate_error_khz"),
                            15 * sqrt(n_kept * (1 - n_kept / 2000)), 1e-6);
    /* Under one label the two draw alike, and the tighter decides. */
    settings_override(&settings, "Hlt1Passthrough.post_scaler_label=Hlt1Passthrough_pre");
    ck_assert_double_eq_tol(summary_number(trigger_run(&settings), "events/selected"), 800, 70);
}
END_TEST

/* In the order of the sequence. */
enum {
    PASS = 1 << 0,
    GEC_PASS = 1 << 1,
    LUMI = 1 << 2,
    LUMI_1KHZ = 1 << 3,
    NO_BIAS = 1 << 4,
    MICRO_BIAS = 1 << 5,
    BEAM_GAS = 1 << 6,
    DISPLACED = 1 << 7,
    MATERIAL = 1 << 8,
    N_LINES = 9,
    USUAL = PASS | GEC_PASS | MICRO_BIAS,
};

static const Ray PROMPT[] = {{0, 0, 0, 0.05f, 0.03f}};
static const Ray UPSTREAM[] = {{0, 0, -400, 0.02f, 0.01f}};
static const Ray UPSTREAM_SHORT[] = {{0, 0, -400, 0.1f, 0.05f}};
static const Ray TOO_FAR_UPSTREAM[] = {{0, 0, -600, 0.02f, 0.01f}};
static const Ray APART[] = {{0, 20, 0, 0.03f, 0}, {0, 24, 0, -0.03f, 0}, {0, 28, 0, 0.04f, 0}};
static const Ray TOO_NEAR[] = {{0, 16, 0, 0.03f, 0}, {0, 24, 0, -0.03f, 0}, {0, 28, 0, 0.04f, 0}};
static const Ray ONE_PAIR[] = {{0, 20, 0, 0.03f, 0}, {0, 20.2f, 0, -0.03f, 0}, {0, 28, 0, 0.04f, 0}};
static const Ray MEETING[] = {{0, 24, 0, 0.03f, 0}, {0, 24.1f, 0, -0.03f, 0}, {0, 24.2f, 0, 0.06f, 0}};

static const struct {
    Odin odin;
    const Ray *rays;
    size_t n_rays;
    uint32_t lines;
    enum { SOUND, TOO_BUSY, NO_ODIN } state;
} EVENTS[] = {
    {{0}, NULL, 0, PASS | GEC_PASS},
    {{.event_type = ODIN_LUMI, .orbit = 30}, NULL, 0, PASS | GEC_PASS | LUMI},
    {{.event_type = ODIN_LUMI, .orbit = 4000000021}, NULL, 0, PASS | GEC_PASS | LUMI | LUMI_1KHZ},
    {{.event_type = ODIN_NO_BIAS, .orbit = 31}, NULL, 0, PASS | GEC_PASS | NO_BIAS},
    {{.crossing_type = CROSSING_BEAM_1}, PROMPT, 1, USUAL},
    {{.crossing_type = CROSSING_BEAM_1}, UPSTREAM, 1, USUAL | BEAM_GAS},
    {{.crossing_type = CROSSING_BOTH}, UPSTREAM, 1, USUAL},
    {{.crossing_type = CROSSING_BEAM_1}, UPSTREAM_SHORT, 1, USUAL},
    {{.crossing_type = CROSSING_BEAM_1}, TOO_FAR_UPSTREAM, 1, USUAL},
    {{0}, APART, 3, USUAL | DISPLACED},
    {{0}, TOO_NEAR, 3, USUAL},
    {{0}, ONE_PAIR, 3, USUAL | DISPLACED},
    {{0}, MEETING, 3, USUAL | DISPLACED | MATERIAL},
    {{.event_type = ODIN_LUMI}, MEETING, 3, PASS | LUMI, TOO_BUSY},
    {{0}, MEETING, 3, 0, NO_ODIN},
};

/* The VELO trigger with no scaler. */
static RunSettings unscaled_on(const char *mdf)
{
    static const char *const scalers[] = {"Hlt1Passthrough.pre", "Hlt1GECPassthrough.pre",
                                          "Hlt1ODINNoBias.pre", "Hlt1VeloMicroBias.post", "Hlt1BeamGas.post"};
    RunSettings settings = nominal_settings("hlt1_velo", mdf);
    for (size_t i = 0; i < COUNT_OF(scalers); i++)
        settings_override(&settings, text_of("%s_scaler=1", scalers[i]));
    settings.output_file = scratch_path("out.mdf");
    return settings;
}

START_TEST(each_line_fires_on_its_events_and_on_no_others)
{
    static const uint8_t clusters[20000];
    Bytes bodies[COUNT_OF(EVENTS)] = {0};
    for (size_t i = 0; i < COUNT_OF(EVENTS); i++) {
        if (EVENTS[i].state != NO_ODIN)
            append_odin(&bodies[i], EVENTS[i].odin);
        append_rays(&bodies[i], EVENTS[i].rays, EVENTS[i].n_rays);
        if (EVENTS[i].state == TOO_BUSY)
            bank_append(&bodies[i], BANK_SCIFI, 5, 0, clusters, sizeof clusters);
    }
    RunSettings settings = unscaled_on(file_of_events("in.mdf", bodies, COUNT_OF(EVENTS)));
    settings.backend = test_backends()[_i];
    trigger_run(&settings);
    Bytes written = read_bodies(settings.output_file);
    ck_assert_uint_eq(written.size / sizeof(Bytes), COUNT_OF(EVENTS) - 1);
    for (size_t i = 0; i + 1 < COUNT_OF(EVENTS); i++) {
        const Bank reports = bank_of_type((const Bytes *)written.data + i, BANK_DEC_REPORTS);
        uint32_t lines = 0;
        for (uint32_t line = 0; line < N_LINES; line++)
            lines |= (bank_word(reports, 3 + line) & 1) << line;
        ck_assert_msg(lines == EVENTS[i].lines, "event %zu: lines %#x, expected %#x", i, lines,
                      EVENTS[i].lines);
    }
    bodies_free(&written);
}
END_TEST

START_TEST(a_written_record_is_its_input_and_two_reports_word_by_word)
{
    enum { ROUTING = 1 << 1 | 1 << 14, SIZE = 48 + 48 + 12 + 56 + 20 };
    const uint32_t error = _i ? 2 : 0;
    Bytes body = {0}, expected = {0};
    append_odin(&body, (Odin){.run = 77, .orbit = 8, .bunch = 9, .event_type = ODIN_LUMI});
    bank_append(&body, _i ? BANK_VELO_ERROR : 9, 1, 2, "odd", 3);
    const uint32_t header[] = {SIZE, SIZE, SIZE, 0, 0x00013700, ROUTING, 0, 0, UINT32_MAX, 77, 8, 9};
    bytes_append(&expected, header, sizeof header);
    bytes_append(&expected, body.data, body.size);
    const uint32_t decisions[] = {0x0038CBCB, 0x01000311, 5, 0x1234, 1};
    bytes_append(&expected, decisions, sizeof decisions);
    for (uint32_t line = 1; line <= N_LINES; line++)
        BYTES_PUT(&expected, uint32_t, line << 16 | 0x0110 | error | (line <= 3));
    const uint32_t routing[] = {0x0014CBCB, 0x01000035, ROUTING, 0, 0};
    bytes_append(&expected, routing, sizeof routing);
    ChecksumJob job = {expected.data + 16, expected.size - 16};
    checksum_many(&job, 1);
    memcpy(expected.data + 12, &job.checksum, sizeof job.checksum);

    /* An earlier trigger's reports give way. */
    bank_append(&body, BANK_DEC_REPORTS, 3, 0x0100, decisions, sizeof decisions);
    RunSettings settings = unscaled_on(file_of_events("in.mdf", &body, 1));
    settings_override(&settings, "reports.encoding_key=5");
    settings_override(&settings, "reports.tck=4660");
    trigger_run(&settings);
    Bytes written = read_whole(settings.output_file);
    ck_assert_uint_eq(written.size, expected.size);
    ck_assert_mem_eq(written.data, expected.data, expected.size);
    bytes_free(&written);
    bytes_free(&expected);
}
END_TEST

START_TEST(any_number_of_lines_keep_their_places_and_cuts)
{
    enum { MANY = 150 };
    const char *lines = "";
    for (int i = 0; i < MANY; i++) {
        const char *cut = i % 3 == 0   ? text_of("bunch == %d", i)
                          : i % 3 == 1 ? text_of("%d < bunch < %d", i - 1, i + 1)
                                       : text_of("not abs(bunch - %d) > 0", i);
        lines =
            text_of("%s%s'L%d': {'candidates': 'event', 'cuts': {'c': '%s'}}", lines, i ? "," : "", i, cut);
    }
    Bytes bodies[MANY + 1] = {0};
    for (uint32_t i = 0; i <= MANY; i++)
        append_odin(&bodies[i], (Odin){.bunch = i});
    RunSettings settings = nominal_settings(text_of("{'include': ['hlt1_base'], 'lines': {%s}}", lines),
                                            file_of_events("in.mdf", bodies, MANY + 1));
    settings.backend = test_backends()[_i];
    settings.output_file = scratch_path("out.mdf");
    const cJSON *summary = trigger_run(&settings);
    Bytes written = read_bodies(settings.output_file);
    ck_assert_uint_eq(written.size / sizeof(Bytes), MANY);
    for (uint32_t i = 0; i < MANY; i++) {
        ck_assert_double_eq(summary_number(summary, text_of("lines/L%u/accepted", i)), 1);
        ck_assert_uint_eq(bank_word(bank_of_type((const Bytes *)written.data + i, BANK_DEC_REPORTS), 3 + i),
                          (i + 1) << 16 | 0x0111);
    }
    bodies_free(&written);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_scaler_has_its_known_values);
    tcase_add_loop_test(tests, scalers_keep_their_fractions_independently, 0, n_test_backends());
    tcase_add_loop_test(tests, each_line_fires_on_its_events_and_on_no_others, 0, n_test_backends());
    tcase_add_loop_test(tests, a_written_record_is_its_input_and_two_reports_word_by_word, 0, 2);
    tcase_add_loop_test(tests, any_number_of_lines_keep_their_places_and_cuts, 0, n_test_backends());
}
