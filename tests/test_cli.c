/* The command line: Allen's flags, the output lines that Allen's scripts parse, and the exit statuses. */
#include "tests/support/built_events.h"

#include <regex.h>
#include <unistd.h>

/* On ten numbered events, in the test's folder. */
static Outcome pass_through(const char *flags)
{
    return shell(text_of("cd %s && %s --sequence passthrough --backend cpu --mdf %s %s", scratch_path(""),
                         WINNOW_EXECUTABLE, numbered_events("in.mdf", 10), flags));
}

/* Each pattern matches whole lines, after those of the one before. */
static void assert_lines(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        regex_t expression;
        regmatch_t match;
        ck_assert_int_eq(regcomp(&expression, text_of("^%s$", patterns[i]), REG_EXTENDED | REG_NEWLINE), 0);
        ck_assert_msg(regexec(&expression, text, 1, &match, 0) == 0, "no %s in: %.900s", patterns[i], text);
        text += match.rm_eo;
        regfree(&expression);
    }
}

START_TEST(the_output_has_allen_s_lines_in_allen_s_order)
{
    static const char *const lines[] = {
        "Opened .*in.mdf",
        "Requested options:",
        " select device to use \\(--device\\): 0, CPU.*",
        "Sequence:\n  odin_decode",
        "Starting timer for throughput measurement",
        "Input complete",
        "Processing complete\n\nrate_validator validation:",
        "Hlt1Passthrough:     10/    10, \\(30000.00 \\+/-     0.00\\) kHz, exclusive 30000.00 kHz",
        "Inclusive:           10/    10, \\(30000.00 \\+/-     0.00\\) kHz",
        "[0-9]+\\.[0-9]{6} events/s\nRan test for [0-9]+\\.[0-9]{6} seconds\nWrote 10/10 events to out.mdf",
        "digest [0-9a-f]{16}"};
    const Outcome outcome = pass_through("--output-file out.mdf --digest --profile");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.err, "");
    assert_lines(outcome.out, lines, COUNT_OF(lines));
    ck_assert_ptr_null(strstr(strstr(outcome.out, "events/s") + 1, "events/s"));
}
END_TEST

START_TEST(allen_s_flags_mean_what_they_do_in_allen)
{
    static const char *const cases[][2] = {
        {"-n 7", "Events: 7 read"},
        {"--number-of-events 0", "Events: 10 read"},
        {"-n 4 -m 500 -r 5 -t 3", "Events: 60 read"}, /* every thread replays the slice */
        {"--events-per-slice 2 --repetitions 3 --threads 1", "Events: 6 read"},
        {"-r 3 -t 2 -s 3", "Events: 30 read"}, /* the input is read again */
        {"-t 4 --number-of-slices 2", "(-s, --number-of-slices): 5"},
        {"--memory 20 --host-memory 20 --device 0 --output-batch-size 10 -v 5 --disable-run-changes 1 "
         "--inject-mem-fail 1 --print-status 1 --write-configuration 0 --params .",
         "Events: 10 read"},
        {"--print-config 1", " Hlt1Passthrough:candidates = event"},
        {"--digest --validate", "digest "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = pass_through(cases[i][0]);
        ck_assert_msg(outcome.status == 0, "%s: %s", cases[i][0], outcome.err);
        ASSERT_CONTAINS(outcome.out, cases[i][1]);
    }
    ck_assert_ptr_null(strstr(pass_through("-r 2").out, "Input complete"));
    ck_assert_ptr_null(strstr(pass_through("-v 0").out, "Opened"));
}
END_TEST

START_TEST(wrong_usage_has_status_2_and_one_line_and_writes_nothing)
{
    static const char *const cases[][2] = {
        {"--thread 2", "did you mean \"--threads\""},
        {"--sequnce velo", "did you mean \"--sequence\""},
        {"-x", "no option \"-x\""},
        {"-t two", "\"two\""},
        {"-t 1025", "1024"},
        {"-n 1.5", "1.5"},
        {"-n -1", "-1"},
        {"-r 0", "-r: 0 is outside"},
        {"--output-batch-size 0", "--output-batch-size"},
        {"--inject-mem-fail 16", "15"},
        {"-m", "needs a value"},
        {"--summary --digest", "--summary: needs a value, but --digest follows"},
        {"--output-file /dev/stdout", "standard output carries the report"},
        {"--output-file -", "standard output carries the report"},
        {"-m 0", "no room for even an empty event"},
        {"--digest yes", "--digest"},
        {"-t 1 stray", "stray"},
        {"--backend cude", "did you mean \"cuda\""},
        {"--set odin_decod.x=1", "did you mean \"odin_decode\""},
        {"--params absent", "not a folder"},
        {"--monitoring-filename x.root", "--summary"},
        {"--prefer-shared 1", "block_dim"},
        {"--sequence velo", "has no lines"},
        {"--summary out.mdf", "also the output file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = pass_through(text_of("--output-file out.mdf %s", cases[i][0]));
        ck_assert_msg(outcome.status == 2, "%s: status %d: %s", cases[i][0], outcome.status, outcome.err);
        ASSERT_CONTAINS(outcome.err, cases[i][1]);
        ck_assert_str_eq(strchr(outcome.err, '\n'), "\n");
        ck_assert_str_eq(shell(text_of("ls %s | grep out.mdf", scratch_path(""))).out, "");
    }
    ck_assert_int_eq(winnow(" ").status, 2);
    ck_assert_int_eq(winnow("--sequence velo").status, 2);
    ASSERT_CONTAINS(winnow("simulat").err, "did you mean \"simulate\"");
}
END_TEST

START_TEST(a_destination_that_cannot_be_written_fails_before_any_event)
{
    static const char *const cases[] = {"--output-file absent/out.mdf", "--summary absent/summary.json",
                                        "--output-file ."};
    const Outcome outcome = pass_through(cases[_i]);
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.err, "cannot write");
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

START_TEST(help_lists_the_sequences_and_the_manual_has_every_flag)
{
    const Outcome help = winnow("--help");
    ck_assert_int_eq(help.status, 0);
    ASSERT_CONTAINS(help.out, "hlt1_velo");
    ASSERT_CONTAINS(winnow("--version").out, "winnow ");
    const Outcome missing =
        winnow("--help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -e '--.*' | while read -r flag; "
               "do grep -qr -e \"\\`$flag[\\` ]\" %s/docs && echo ok || echo $flag; done | sort -u",
               WINNOW_SOURCE_DIR);
    ck_assert_str_eq(missing.out, "ok\n");
}
END_TEST

START_TEST(print_memory_lists_the_buffers_that_are_alive)
{
    const char *out = winnow("--sequence pv --backend cpu -t 1 -p 1 --mdf %s", simulate_file("-n 1")).out;
    static const char *const lines[] = {"Memory after velo_decode, for 1 events:",
                                        "  device memory \\((SINGLE|MULTI)_ALLOC\\): .* MB in use, .*",
                                        " +at +[0-9]+ +[0-9]+ bytes  velo_decode.velo_hit_x",
                                        "  host memory .*",
                                        "Memory after pv_finder, for 1 events:",
                                        ".* pv_finder.pvs"};
    assert_lines(out, lines, COUNT_OF(lines));
    ck_assert_ptr_null(strstr(strstr(out, "Memory after pv_finder"), "velo_hit_x"));
}
END_TEST

START_TEST(a_written_configuration_runs_as_the_sequence_and_its_settings_did)
{
    const char *run = text_of("cd %s && %s --backend cpu --digest --mdf %s", scratch_path(""),
                              WINNOW_EXECUTABLE, simulate_file("-n 6"));
    const char *changed =
        "hlt1_velo --set pv_finder.error_scale=1.2345678 --set Hlt1VeloMicroBias.post_scaler=0.5";
    ck_assert_ptr_null(
        strstr(shell(text_of("%s --sequence %s --write-configuration 1", run, changed)).out, "digest"));
    const char *const sequences[] = {changed, "config.json", "hlt1_velo"}, *digests[3];
    for (int i = 0; i < 3; i++)
        digests[i] = shell(text_of("%s --sequence %s | grep '^digest'", run, sequences[i])).out;
    ck_assert_str_eq(digests[0], digests[1]);
    ck_assert_str_ne(digests[0], digests[2]);
    ck_assert_int_eq(shell(text_of("%s --sequence config.json --write-configuration", run)).status, 2);
}
END_TEST

START_TEST(the_summary_has_the_configuration_and_the_counts)
{
    ck_assert_int_eq(pass_through("-t 2 -r 3 --summary summary.json").status, 0);
    const cJSON *summary = summary_read(scratch_path("summary.json"));
    ck_assert_double_eq(summary_number(summary, "version"), 1);
    ck_assert_str_eq(summary_text(summary, "status"), "finished");
    ck_assert_str_eq(summary_text(summary, "configuration/backend"), "cpu");
    ck_assert_str_eq(summary_text(summary, "configuration/sequence/lines/Hlt1Passthrough/candidates"),
                     "event");
    ck_assert_double_eq(summary_number(summary, "lines/Hlt1Passthrough/accepted"), 60);
    ck_assert_double_eq_tol(summary_number(summary, "timing/events_per_second") *
                                summary_number(summary, "timing/seconds"),
                            60, 1e-6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_output_has_allen_s_lines_in_allen_s_order);
    tcase_add_test(tests, allen_s_flags_mean_what_they_do_in_allen);
    tcase_add_test(tests, wrong_usage_has_status_2_and_one_line_and_writes_nothing);
    tcase_add_loop_test(tests, a_destination_that_cannot_be_written_fails_before_any_event, 0, 3);
    tcase_add_test(tests, help_lists_the_sequences_and_the_manual_has_every_flag);
    tcase_add_test(tests, print_memory_lists_the_buffers_that_are_alive);
    tcase_add_test(tests, a_written_configuration_runs_as_the_sequence_and_its_settings_did);
    tcase_add_test(tests, the_summary_has_the_configuration_and_the_counts);
}
