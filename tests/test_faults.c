/* Damaged files and banks, signals and full disks: each costs no more than it must, and is accounted for. */
#include "tests/support/built_events.h"

#include <unistd.h>

enum { RECORD = NUMBERED_RECORD_BYTES };

/* Gives the summary, whose counts must add up. */
static const cJSON *checked_summary(void)
{
    const cJSON *summary = summary_read(scratch_path("summary.json"));
    ck_assert_double_eq(summary_number(summary, "events/read"),
                        summary_number(summary, "events/selected") +
                            summary_number(summary, "events/rejected") +
                            summary_number(summary, "events/damaged"));
    return summary;
}

static const char *passthrough_of(const char *input, const char *output)
{
    return text_of("%s --sequence passthrough --backend cpu --mdf %s --output-file %s --summary %s",
                   WINNOW_EXECUTABLE, input, output, scratch_path("summary.json"));
}

static size_t count_records(const char *path)
{
    Bytes bodies = read_bodies(path);
    const size_t count = bodies.size / sizeof(Bytes);
    bodies_free(&bodies);
    return count;
}

/* Of a file of five records. `words` gets `value`, and the file is then cut to `size` if that is not 0. */
static const struct {
    size_t offset, n_words;
    uint32_t value;
    size_t size;
    int first_lost, n_skipped;
    const char *cause, *kept;
} DAMAGES[] = {
    {2 * RECORD + 60, 1, 99, 0, 2, RECORD, "checksum", "0 1 3 4"},
    {2 * RECORD, 1, 7, 0, 2, RECORD, "no sound record header", "0 1 3 4"},
    {0, 1, 7, 0, 0, RECORD, "no sound record header", "1 2 3 4"},
    {RECORD, 3, RECORD + 40, 0, 1, RECORD, "length is wrong", "0 2 3 4"},
    {RECORD, 3, 20 * RECORD, 0, 1, RECORD, "length is wrong", "0 2 3 4"},
    {RECORD, 3, UINT32_MAX, 0, 1, RECORD, "above the limit", "0 2 3 4"},
    {RECORD, 3, 0, 0, 1, RECORD, "no sound record header", "0 2 3 4"},
    {RECORD, RECORD / 2, 0, 0, 1, 2 * RECORD, "no sound record header", "0 3 4"},
    {0, 0, 0, 4 * RECORD + 70, 4, 70, "ends in the middle of a record", "0 1 2 3"},
    {0, 0, 0, 4 * RECORD + 5, 4, 5, "ends in the middle of a record", "0 1 2 3"},
};

START_TEST(a_damaged_record_is_reported_and_the_others_are_kept)
{
    Bytes file = read_whole(numbered_events("sound.mdf", 5));
    for (size_t i = 0; i < DAMAGES[_i].n_words; i++)
        memcpy(file.data + DAMAGES[_i].offset + 4 * i, &DAMAGES[_i].value, 4);
    const char *input = scratch_file("in.mdf", file.data, DAMAGES[_i].size ? DAMAGES[_i].size : file.size);
    bytes_free(&file);
    const Outcome outcome = shell(passthrough_of(input, scratch_path("out.mdf")));
    ck_assert_int_eq(outcome.status, 3);
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), DAMAGES[_i].kept);
    ASSERT_CONTAINS(outcome.err, text_of("%s: byte %d: ", input, DAMAGES[_i].first_lost * RECORD));
    ASSERT_CONTAINS(outcome.err, DAMAGES[_i].cause);
    ASSERT_CONTAINS(outcome.err, text_of("skipped %d bytes", DAMAGES[_i].n_skipped));
    const cJSON *summary = checked_summary();
    ck_assert_double_eq(summary_number(summary, "events/damaged"), 1);
    ck_assert_double_eq(summary_number(summary, "faults/damaged_records/0/offset"),
                        DAMAGES[_i].first_lost * RECORD);
}
END_TEST

START_TEST(random_damage_loses_only_the_records_that_it_touches)
{
    enum { N_RECORDS = 30 };
    uint64_t seed = 1;
    const char *sound = numbered_events("sound.mdf", N_RECORDS);
    for (int trial = 0; trial < 100; trial++) {
        Bytes file = read_whole(sound);
        uint32_t touched = 0;
        for (int i = 0; i < 4; i++) {
            const size_t byte = random_u32(&seed) % file.size;
            if (!(touched >> byte / RECORD & 1))
                file.data[byte] ^= (uint8_t)(1 + random_u32(&seed) % 255);
            touched |= 1U << byte / RECORD;
        }
        RunSettings settings = trigger_settings("passthrough", scratch_file("in.mdf", file.data, file.size));
        settings.slice_events = 1 + trial % 9;
        const cJSON *summary = trigger_run(&settings);
        ck_assert_double_eq(summary_number(summary, "events/selected"), N_RECORDS - count_ones(touched));
        ck_assert_double_eq(summary_number(summary, "faults/bytes_skipped"), RECORD * count_ones(touched));
        bytes_free(&file);
    }
}
END_TEST

START_TEST(a_body_that_is_no_run_of_banks_is_damaged)
{
    Bytes bodies[4] = {0};
    for (uint32_t i = 0; i < 4; i++)
        append_odin(&bodies[i], (Odin){.event_low = i});
    bodies[0].data[0] = 0;  /* the magic */
    bodies[1].data[2] = 60; /* the length */
    bytes_append_zeros(&bodies[2], 4);
    ck_assert_int_eq(
        shell(passthrough_of(file_of_events("in.mdf", bodies, 4), scratch_path("out.mdf"))).status, 3);
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), "3");
    ASSERT_CONTAINS(summary_text(checked_summary(), "faults/damaged_records/2/cause"),
                    "no sound bank at byte 48");
}
END_TEST

START_TEST(what_is_no_mdf_file_gets_one_line_with_its_name_and_the_cause)
{
    const char *const cases[][2] = {
        {scratch_text("empty.mdf", ""), "the file is empty"},
        {scratch_text("empty.txt", ""), "the file is empty"},
        {nominal_folder(), "a folder"},
        {scratch_path("absent.mdf"), "No such file"},
        {scratch_text("text.mdf", "These are no events at all.\n"), "not an MDF file"},
        {text_of("%s/velo_geometry.bin", nominal_folder()), "not an MDF file"},
        {scratch_text("list.txt", "\nabsent.mdf\n"), "line 2: absent.mdf: No such file"},
        {scratch_text("comments.txt", "# nothing\n"), "names no file"},
        {scratch_file("wide.txt", "\xFF\xFEx\0", 4), "not UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = shell(passthrough_of(cases[i][0], scratch_path("out.mdf")));
        ck_assert_int_eq(outcome.status, 1);
        ASSERT_CONTAINS(outcome.err, cases[i][0]);
        ASSERT_CONTAINS(outcome.err, cases[i][1]);
        ck_assert_str_eq(strchr(outcome.err, '\n'), "\n");
        ck_assert_int_ne(access(scratch_path("out.mdf"), F_OK), 0);
    }
}
END_TEST

START_TEST(a_cut_or_foreign_geometry_file_is_refused_by_name)
{
    static const char *const cases[][3] = {
        {"truncate -s 9000 velo_geometry.bin", "velo_geometry.bin", "expected 16376"},
        {"head -c 16376 /dev/zero >velo_geometry.bin", "velo_geometry.bin", "expected 52"},
        {"truncate -s 3 beamline.bin", "beamline.bin", "expected"},
        {"rm beamline.bin", "beamline.bin", "No such file"}};
    ck_assert_int_eq(shell(text_of("cd %s && %s", nominal_folder(), cases[_i][0])).status, 0);
    const Outcome outcome =
        winnow("--sequence pv --backend cpu -g %s --mdf %s", nominal_folder(), numbered_events("in.mdf", 1));
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.err, cases[_i][1]);
    ASSERT_CONTAINS(outcome.err, cases[_i][2]);
}
END_TEST

START_TEST(an_absent_velo_is_said_once_and_odin_lines_still_fire)
{
    Bytes bodies[6] = {0};
    for (uint32_t i = 0; i < 6; i++)
        append_odin(&bodies[i], (Odin){.event_low = i, .event_type = i % 2 ? ODIN_LUMI : 0});
    const Outcome outcome =
        winnow("--sequence hlt1_velo --backend cpu --events-per-slice 2 -g %s --mdf %s --output-file %s",
               nominal_folder(), file_of_events("in.mdf", bodies, 6), scratch_path("out.mdf"));
    ck_assert_int_eq(outcome.status, 0);
    ASSERT_CONTAINS(outcome.err, "no velo_retina_banks");
    ck_assert_ptr_null(strstr(strstr(outcome.err, "no velo_retina_banks") + 1, "no velo_retina_banks"));
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), "1 3 5");
}
END_TEST

START_TEST(a_faulty_odin_bank_marks_its_event_and_stops_its_lines)
{
    static const uint32_t lumi[ODIN_WORDS] = {1, ODIN_LUMI};
    Bytes bodies[5] = {0};
    bank_append(&bodies[1], BANK_ODIN, 7, 0, lumi, 0);
    bank_append(&bodies[2], BANK_ODIN, 9, 0, lumi, sizeof lumi);
    bank_append(&bodies[3], 89, 7, 0, lumi, sizeof lumi);
    bank_append(&bodies[4], BANK_ODIN, 7, 0, lumi, sizeof lumi);
    const RunSettings settings = nominal_settings("hlt1_velo", file_of_events("in.mdf", bodies, 5));
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "events/selected"), 1);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 4);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/odin.missing_bank"), 2);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/odin.bad_length"), 1);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/odin.unknown_version"), 1);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/odin.error_bank"), 1);
}
END_TEST

START_TEST(one_event_a_full_slice_and_one_more_are_all_written)
{
    static const char *const expected[] = {"0", "0 1", "0 1 2", "0 1 2 3"};
    const char *command = passthrough_of(numbered_events("in.mdf", 1 + _i), scratch_path("out.mdf"));
    ck_assert_int_eq(shell(text_of("%s --events-per-slice 3 -t 4", command)).status, 0);
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), expected[_i]);
    ck_assert_double_eq(summary_number(checked_summary(), "events/read"), 1 + _i);
}
END_TEST

START_TEST(a_file_with_no_whole_event_gives_an_empty_output)
{
    const char *input = numbered_events("in.mdf", 1);
    ck_assert_int_eq(truncate(input, RECORD - 1), 0);
    const Outcome outcome =
        shell(text_of("%s -r %d", passthrough_of(input, scratch_path("out.mdf")), 1 + _i));
    ck_assert_int_eq(outcome.status, 3);
    ck_assert_ptr_null(strstr(outcome.out, "nan"));
    ck_assert_uint_eq(count_records(scratch_path("out.mdf")), 0);
    ck_assert_double_eq(summary_number(checked_summary(), "events/damaged"), 1);
}
END_TEST

/* Rereads its input for ever on three streams; once it has written something, the shell does `action`. */
static Outcome disturb_run(const char *action)
{
    const char *output = scratch_path("out.mdf");
    return shell(text_of("cd %s; %s -t 3 -s 4 -r 1000000000 --events-per-slice 7 & "
                         "until [ -s %s.partial-$! ] || ! kill -0 $!; do sleep 0.01; done; %s; wait $!",
                         scratch_path(""), passthrough_of(numbered_events("in.mdf", 50), output), output,
                         action));
}

START_TEST(a_signal_ends_the_run_with_every_event_accounted_for)
{
    const char *name = _i ? "TERM" : "INT";
    const Outcome outcome = disturb_run(text_of("kill -%s $!", name));
    ck_assert_int_eq(outcome.status, 1);
    const size_t n_written = count_records(scratch_path("out.mdf"));
    ASSERT_CONTAINS(outcome.err, text_of("stopped by SIG%s after %zu events", name, n_written));
    const cJSON *summary = checked_summary();
    ck_assert_str_eq(summary_text(summary, "status"), "interrupted");
    ck_assert_double_eq(summary_number(summary, "events/selected"), n_written);
}
END_TEST

/* A failed run leaves its whole records under the temporary name, and nothing under the final one. */
static void assert_partial_output(Outcome outcome, const char *cause)
{
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.err, cause);
    ASSERT_CONTAINS(outcome.err, "out.mdf.partial-");
    ck_assert_int_ne(access(scratch_path("out.mdf"), F_OK), 0);
    shell(text_of("mv %s.partial-* %s", scratch_path("out.mdf"), scratch_path("kept.mdf")));
    const cJSON *summary = checked_summary();
    ck_assert_str_eq(summary_text(summary, "status"), "failed");
    ck_assert_double_gt(summary_number(summary, "events/selected"), 0);
    ck_assert_double_eq(summary_number(summary, "events/selected"), count_records(scratch_path("kept.mdf")));
}

START_TEST(an_input_error_ends_busy_streams_and_keeps_what_was_done)
{
    assert_partial_output(disturb_run(": >in.mdf"), "the file has shrunk");
}
END_TEST

START_TEST(a_file_size_limit_leaves_whole_records)
{
    const char *command = passthrough_of(numbered_events("in.mdf", 2000), scratch_path("out.mdf"));
    assert_partial_output(
        shell(text_of("ulimit -f 100; %s -t 3 %s", command, _i ? "--output-batch-size 3" : "")),
        "File too large");
}
END_TEST

START_TEST(a_full_device_fails_the_run)
{
    const char *input = numbered_events("in.mdf", 500);
    const Outcome outcome = shell(passthrough_of(input, "/dev/full"));
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.err, "/dev/full: cannot write: No space left");
    ck_assert_double_eq(summary_number(checked_summary(), "events/selected"), 0);
    ck_assert_int_eq(
        winnow("--sequence passthrough --backend cpu --mdf %s --summary /dev/full", input).status, 1);
    ck_assert_int_eq(winnow("--sequence passthrough --backend cpu --mdf %s >/dev/full", input).status, 1);
}
END_TEST

START_TEST(no_input_is_ever_overwritten)
{
    const char *input = numbered_events("in.mdf", 2), *list = scratch_text("list.txt", input);
    const char *included = scratch_text("included.json", json_of("{'include': ['passthrough']}"));
    const char *sequence = scratch_text("sequence.json", json_of("{'include': ['included.json']}"));
    ck_assert_int_eq(symlink(input, scratch_path("link.mdf")), 0);
    const char *const targets[] = {input,    scratch_path("link.mdf"),
                                   list,     sequence,
                                   included, text_of("%s/beamline.bin", nominal_folder())};
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        const Outcome outcome = winnow("--sequence %s -g %s --mdf %s,%s %s %s", sequence, nominal_folder(),
                                       list, list, i % 2 ? "--summary" : "--output-file", targets[i / 2]);
        ck_assert_msg(outcome.status == 2, "%s was overwritten", targets[i / 2]);
        ASSERT_CONTAINS(outcome.err, "also an input");
    }
    ck_assert_str_eq(event_numbers(input), "0 1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_damaged_record_is_reported_and_the_others_are_kept, 0, COUNT_OF(DAMAGES));
    tcase_add_test(tests, random_damage_loses_only_the_records_that_it_touches);
    tcase_add_test(tests, a_body_that_is_no_run_of_banks_is_damaged);
    tcase_add_test(tests, what_is_no_mdf_file_gets_one_line_with_its_name_and_the_cause);
    tcase_add_loop_test(tests, a_cut_or_foreign_geometry_file_is_refused_by_name, 0, 4);
    tcase_add_test(tests, an_absent_velo_is_said_once_and_odin_lines_still_fire);
    tcase_add_test(tests, a_faulty_odin_bank_marks_its_event_and_stops_its_lines);
    tcase_add_loop_test(tests, one_event_a_full_slice_and_one_more_are_all_written, 0, 4);
    tcase_add_loop_test(tests, a_file_with_no_whole_event_gives_an_empty_output, 0, 2);
    tcase_add_loop_test(tests, a_signal_ends_the_run_with_every_event_accounted_for, 0, 2);
    tcase_add_test(tests, an_input_error_ends_busy_streams_and_keeps_what_was_done);
    tcase_add_loop_test(tests, a_file_size_limit_leaves_whole_records, 0, 2);
    tcase_add_test(tests, a_full_device_fails_the_run);
    tcase_add_test(tests, no_input_is_ever_overwritten);
}
