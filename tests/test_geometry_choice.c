/* Which geometry a run takes and which it refuses, and `winnow geometry`, through the executable. */
#include "tests/support/trigger.h"

#include <unistd.h>

static void succeed(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "status %d: %s", outcome.status, outcome.err);
}

static void refuse(Outcome outcome, const char *part)
{
    ck_assert_int_eq(outcome.status, 2);
    ASSERT_CONTAINS(outcome.err, part);
}

static const char *simulate(const char *name, const char *options)
{
    succeed(winnow("simulate -n 3 --pileup 2 --no-truth --output-file %s %s", scratch_path(name), options));
    return scratch_path(name);
}

static const char *write_geometry(const char *name, const char *options)
{
    succeed(winnow("geometry %s %s", scratch_path(name), options));
    return scratch_path(name);
}

static Outcome decode(const char *mdf, const char *options)
{
    return winnow("--sequence decode --backend cpu -t 1 --digest --summary %s --mdf %s %s",
                  scratch_path("summary.json"), mdf, options);
}

static const char *digest_of(Outcome outcome)
{
    succeed(outcome);
    ASSERT_CONTAINS(outcome.out, "\ndigest ");
    const char *line = strstr(outcome.out, "\ndigest ") + 1;
    return text_of("%.*s", (int)strcspn(line, "\n"), line);
}

static const char *join(const char *first, const char *second)
{
    succeed(shell(text_of("cat %s %s > %s", first, second, scratch_path("joined.mdf"))));
    return scratch_path("joined.mdf");
}

/* An event with no stamp, as LHCb's own are. */
static const char *unstamped(void)
{
    Bytes body = {0};
    bank_append(&body, BANK_UT, 3, 0, (const uint32_t[]){0}, 4);
    const char *path = scratch_mdf("unstamped.mdf", &body, 1);
    bytes_free(&body);
    return path;
}

static const char *const NOMINALS[] = {"", "--polarity up --beam 0.5,-1 --bank-versions run3,scifi=7"};

START_TEST(a_run_without_g_rebuilds_the_nominal_detector_of_its_events)
{
    const char *mdf = simulate("events.mdf", NOMINALS[_i]), *folder = write_geometry("nominal", NOMINALS[_i]);
    const char *digest = digest_of(decode(mdf, ""));
    ck_assert_double_eq(summary_number(summary_read(scratch_path("summary.json")), "events/read"), 3);
    ck_assert_double_eq(summary_number(summary_read(scratch_path("summary.json")), "events/marked"), 0);
    ck_assert_str_eq(digest_of(decode(mdf, text_of("-g %s", folder))), digest);
    ck_assert_str_eq(
        digest_of(decode(
            simulate("again.mdf", text_of("-g %s%s", folder, _i ? " --bank-versions run3,scifi=7" : "")),
            "")),
        digest);
}
END_TEST

START_TEST(events_of_another_geometry_are_refused_with_the_file_that_differs)
{
    const char *nominal = write_geometry("nominal", ""), *moved = write_geometry("moved", "");
    Bytes file = read_whole(text_of("%s/ut_geometry.bin", moved));
    ((float *)file.data)[1 + 6 * UT_SECTORS] += 0.1f;
    scratch_file("moved/ut_geometry.bin", file.data, file.size);
    bytes_free(&file);

    const char *mdf = simulate("moved.mdf", text_of("-g %s", moved));
    succeed(decode(mdf, text_of("-g %s", moved)));
    refuse(decode(mdf, ""), "moved.mdf: byte 0: the event was simulated with another geometry");
    refuse(decode(mdf, ""), "ut_geometry.bin differs");
    refuse(decode(mdf, text_of("-g %s", nominal)), "nominal/ut_geometry.bin differs");
    refuse(decode(simulate("nominal.mdf", ""), text_of("-g %s", moved)), "moved/ut_geometry.bin differs");
}
END_TEST

START_TEST(every_record_of_joined_files_is_checked)
{
    const char *down = simulate("down.mdf", ""), *up = simulate("up.mdf", "--polarity up");
    Bytes first = read_whole(down);
    const char *place = text_of("joined.mdf: byte %zu: ", first.size);
    bytes_free(&first);
    const Outcome mixed = decode(join(down, up), "");
    refuse(mixed, place);
    refuse(mixed, "polarity.bin differs");
    refuse(decode(join(down, up), text_of("-g %s", write_geometry("nominal", ""))), place);
    refuse(decode(join(down, unstamped()), ""), place);
    succeed(decode(join(down, simulate("other_banks.mdf", "--bank-versions scifi=6")), ""));
}
END_TEST

START_TEST(events_with_no_stamp_need_g_before_anything_is_written)
{
    const char *output = scratch_path("out.mdf"),
               *files = text_of("%s,%s", simulate("first.mdf", ""), unstamped());
    const Outcome outcome = winnow(
        "--sequence hlt1_velo --backend cpu --events-per-slice 1 --mdf %s --output-file %s", files, output);
    refuse(outcome, "unstamped.mdf: byte 0: ");
    refuse(outcome, "give its folder with -g");
    ck_assert_int_ne(shell(text_of("ls %s*", output)).status, 0);
    succeed(decode(files, text_of("-g %s", write_geometry("nominal", ""))));
    succeed(winnow("--sequence passthrough --backend cpu --mdf %s", files));
}
END_TEST

START_TEST(output_files_keep_their_stamps)
{
    const char *mdf = simulate("up.mdf", "--polarity up"), *output = scratch_path("out.mdf");
    succeed(winnow("--sequence passthrough --backend cpu --mdf %s --output-file %s", mdf, output));
    ck_assert_str_eq(digest_of(decode(output, "")), digest_of(decode(mdf, "")));
    refuse(decode(output, text_of("-g %s", write_geometry("down", ""))), "down/polarity.bin differs");
}
END_TEST

START_TEST(a_damaged_first_record_does_not_choose_the_geometry)
{
    Bytes file = read_whole(simulate("up.mdf", "--polarity up"));
    uint8_t *stamp = memmem(file.data, file.size, "WNGS", 4);
    stamp[7] ^= 0x80; /* the polarity's sign */
    const Outcome outcome = decode(scratch_file("damaged.mdf", file.data, file.size), "");
    bytes_free(&file);
    ck_assert_msg(outcome.status == 3, "%s", outcome.err);
    ck_assert_double_eq(summary_number(summary_read(scratch_path("summary.json")), "events/damaged"), 1);
}
END_TEST

START_TEST(winnow_geometry_replaces_another_geometry_only_if_forced)
{
    const char *folder = write_geometry("folder", "");
    write_geometry("folder", "");
    const Outcome kept = winnow("geometry %s --polarity up", folder);
    ck_assert_int_eq(kept.status, 1);
    ASSERT_CONTAINS(kept.err, "polarity.bin: belongs to another geometry");
    write_geometry("folder", "--polarity up --force");
    succeed(decode(simulate("up.mdf", "--polarity up"), text_of("-g %s", folder)));
}
END_TEST

START_TEST(winnow_geometry_refuses_wrong_options_and_writes_nothing)
{
    const char *folder = scratch_path("folder");
    refuse(winnow("geometry"), "give one folder");
    refuse(winnow("geometry %s --polarity dwon", folder), "did you mean \"down\"?");
    refuse(winnow("geometry %s --beam 1", folder), "--beam: \"1\" is not two numbers");
    refuse(winnow("geometry %s --bank-versions ut=5", folder), "no UT bank version 5");
    refuse(winnow("geometry %s --bank-versions scfi=7", folder), "did you mean \"scifi\"?");
    ck_assert_int_ne(access(folder, F_OK), 0);
}
END_TEST

START_TEST(lhcb_s_geometry_and_events_are_not_taken_for_nominal_ones)
{
    const char *real = text_of("-g %s", data_path("data/geometry"));
    refuse(decode(data_path("data/events/reference_raw.mdf"), ""), "give its folder with -g");
    refuse(decode(simulate("nominal.mdf", ""), real), "differs");
    refuse(decode(simulate("real.mdf", real), ""), "differs");
    succeed(decode(scratch_path("real.mdf"), real));
    ck_assert_double_eq(summary_number(summary_read(scratch_path("summary.json")), "events/marked"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_run_without_g_rebuilds_the_nominal_detector_of_its_events, 0,
                        COUNT_OF(NOMINALS));
    tcase_add_test(tests, events_of_another_geometry_are_refused_with_the_file_that_differs);
    tcase_add_test(tests, every_record_of_joined_files_is_checked);
    tcase_add_test(tests, events_with_no_stamp_need_g_before_anything_is_written);
    tcase_add_test(tests, output_files_keep_their_stamps);
    tcase_add_test(tests, a_damaged_first_record_does_not_choose_the_geometry);
    tcase_add_test(tests, winnow_geometry_replaces_another_geometry_only_if_forced);
    tcase_add_test(tests, winnow_geometry_refuses_wrong_options_and_writes_nothing);
    if (have_data())
        tcase_add_test(tests, lhcb_s_geometry_and_events_are_not_taken_for_nominal_ones);
}
