/* The two memory managers, the checks of MULTI_ALLOC, and one result whatever the memory, threads and slices.
 */
#include "tests/support/built_events.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char NUMBERS[] =
    "{'include': ['passthrough'], 'algorithms': {'make_numbers': {}, 'sum_numbers': {}},"
    "'run': ['sum_numbers']}";

static void *reserve_growing(MemoryManager *manager, size_t bytes)
{
    Error err;
    void *pointer;
    if (memory_reserve(manager, "buffer", bytes, &pointer, &err) != STATUS_OK && memory_grow(manager))
        memory_reserve(manager, "buffer", bytes, &pointer, &err);
    return pointer;
}

START_TEST(a_manager_reuses_freed_space_and_keeps_to_its_limit)
{
    Error err;
    Device *device;
    ASSERT_OK(wn_device_open(test_backends()[_i / 4], "0", &device, &err));
    MemoryManager manager = {"the arena", device, _i % 2, _i / 2 % 2 ? MULTI_ALLOC : SINGLE_ALLOC, 3072};
    ck_assert_ptr_null(reserve_growing(&manager, 3073));
    ck_assert_ptr_null(reserve_growing(&manager, SIZE_MAX));
    ck_assert_ptr_nonnull(reserve_growing(&manager, 3072));
    memory_release_all(&manager);

    void *buffers[3], *more;
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(memory_reserve(&manager, "buffer", 1000, &buffers[i], &err));
        ck_assert(i == 0 || labs((intptr_t)buffers[i] - (intptr_t)buffers[i - 1]) >= 1000);
    }
    ck_assert_int_eq(memory_reserve(&manager, "more", 1, &more, &err), STATUS_NO_MEMORY);
    ck_assert_str_eq(err.message, "the arena: no room for the 1 bytes of more");
    memory_release(&manager, buffers[1]);
    ck_assert_int_eq(memory_reserve(&manager, "more", 1025, &more, &err), STATUS_NO_MEMORY);
    ASSERT_OK(memory_reserve(&manager, "more", 1024, &more, &err));
    ck_assert(manager.engine == MULTI_ALLOC || more == buffers[1]);
    ck_assert_uint_eq(manager.peak_bytes, 3072);
    memory_close(&manager);
    wn_device_close(device);
}
END_TEST

/* What the run says as it fails. In a child, because a sanitizer ends the process. */
static const char *last_words(const RunSettings *settings)
{
    const char *path = scratch_path("last_words");
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        Error err;
        const cJSON *summary;
        if (freopen(path, "w", stderr) && trigger_try(settings, &summary, &err) != STATUS_OK)
            fputs(err.message, stderr);
        fflush(stderr);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    return shell(text_of("cat %s", path)).out;
}

START_TEST(multi_alloc_catches_a_write_of_one_element_too_many)
{
    static const char *const cases[][2] = {
        {"make_numbers.overrun_share=true",
         "wrote 1 element(s) past the share of event 1 in make_numbers.numbers"},
        {"make_numbers.overrun_buffer=true", "wrote 1 element(s) past the end of make_numbers.n_numbers"}};
    RunSettings settings = nominal_settings(NUMBERS, numbered_events("in.mdf", 3));
    settings.backend = test_backends()[_i / 2];
    settings.engine = MULTI_ALLOC;
    ck_assert_str_eq(last_words(&settings), "");
    settings_override(&settings, cases[_i % 2][0]);
    const char *words = last_words(&settings), *expected = cases[_i % 2][1];
#ifdef __SANITIZE_ADDRESS__
    if (strcmp(settings.backend, "cpu") == 0)
        expected = "make_numbers.c:"; /* the sanitizer names the line itself */
#endif
    ASSERT_CONTAINS(words, expected);
}
END_TEST

START_TEST(junk_shows_an_element_that_was_never_written)
{
    RunSettings settings = nominal_settings(NUMBERS, numbered_events("in.mdf", 1));
    settings.backend = test_backends()[_i];
    settings.junk = 0x11;
    settings_override(&settings, "make_numbers.forget=true");
    ck_assert_double_eq(summary_number(trigger_run(&settings), "validators/sum_numbers/sum"), 0x11111111);
}
END_TEST

START_TEST(scattered_events_that_need_room_are_run_again_and_counted_once)
{
    enum { N_EVENTS = 40, MANY = 1000 };
    RunSettings settings = nominal_settings(NUMBERS, numbered_events("in.mdf", N_EVENTS));
    settings.backend = test_backends()[_i];
    settings.output_file = scratch_path("out.mdf");
    settings_override(&settings, text_of("make_numbers.many=%d", MANY));
    double sum = 0;
    for (int event = 0; event < N_EVENTS; event++)
        sum += event * (event % 7 == 3 || event % 7 == 4 ? MANY : 1);
    const char *digest = NULL;
    for (int variant = 0; variant < 6; variant++) {
        settings.engine = variant % 2 ? MULTI_ALLOC : SINGLE_ALLOC;
        settings.slice_events = variant < 2 ? 1 : variant < 4 ? 11 : N_EVENTS;
        settings.inject_failure = variant >= 4;
        const cJSON *summary = trigger_run(&settings);
        ck_assert_double_ge(summary_number(summary, "memory/events_rerun"), 11);
        ck_assert_double_eq(summary_number(summary, "validators/sum_numbers/events"), N_EVENTS);
        ck_assert_double_eq(summary_number(summary, "validators/sum_numbers/sum"), sum);
        ck_assert_str_eq(event_numbers(settings.output_file), event_numbers(settings.mdf));
        digest = digest ? digest : summary_text(summary, "digest");
        ck_assert_str_eq(summary_text(summary, "digest"), digest);
    }
}
END_TEST

START_TEST(an_event_that_cannot_fit_alone_is_marked_and_kept)
{
    RunSettings settings = nominal_settings(NUMBERS, numbered_events("in.mdf", 9));
    settings.backend = test_backends()[_i];
    settings.output_file = scratch_path("out.mdf");
    settings.device_megabytes = 1;
    settings_override(&settings, "make_numbers.many=4000000000");
    settings_override(&settings, "Hlt1Passthrough.pre_scaler=0");
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/no_memory"), 2);
    ck_assert_double_eq(summary_number(summary, "validators/sum_numbers/sum"), 0 + 1 + 2 + 5 + 6 + 7 + 8);
    ck_assert_str_eq(event_numbers(settings.output_file), "3 4");
    Bytes bodies = read_bodies(settings.output_file);
    ck_assert_uint_eq(bank_word(bank_of_type((Bytes *)bodies.data, BANK_DEC_REPORTS), 3), 0x00010114);
    bodies_free(&bodies);
}
END_TEST

/* The VELO trigger on simulated events, keeping about a third. */
static RunSettings trigger_on(const char *simulation)
{
    RunSettings settings = nominal_settings("hlt1_velo", simulate_file(simulation));
    settings_override(&settings, "Hlt1VeloMicroBias.post_scaler=0.3");
    settings.validate = true;
    return settings;
}

/* The digest and the counters as text, and the output file's checksum. */
static const char *result_of(RunSettings settings, const cJSON **summary)
{
    settings.output_file = scratch_path("out.mdf");
    *summary = trigger_run(&settings);
    ck_assert_double_gt(summary_number(*summary, "events/selected"), 0);
    const char *result = shell(text_of("cksum <%s", settings.output_file)).out;
    static const char *const parts[] = {"digest", "events", "lines", "validators"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *text = cJSON_PrintUnformatted(cJSON_GetObjectItem(*summary, parts[i]));
        result = text_of("%s %s", result, text);
        free(text);
    }
    return result;
}

static const cJSON *assert_result(RunSettings settings, const char *expected)
{
    const cJSON *summary;
    const char *result = result_of(settings, &summary);
    ck_assert_msg(strcmp(result, expected) == 0, "%.700s\nexpected\n%.700s", result, expected);
    return summary;
}

START_TEST(junk_engines_and_faked_shortages_change_nothing)
{
    const cJSON *summary;
    RunSettings settings = trigger_on("-n 16 --seed 2");
    const char *expected = result_of(settings, &summary);
    settings.backend = test_backends()[_i];
    static const int junk[] = {0x00, 0x7F, 0xFF};
    for (size_t i = 0; i < 2 * COUNT_OF(junk); i++) {
        settings.engine = i % 2 ? MULTI_ALLOC : SINGLE_ALLOC;
        settings.junk = junk[i / 2];
        assert_result(settings, expected);
    }
    settings.inject_failure = 1;
    ck_assert_double_gt(summary_number(assert_result(settings, expected), "memory/slices_split"), 0);
}
END_TEST

START_TEST(less_and_less_memory_changes_nothing_until_an_event_does_not_fit)
{
    const cJSON *summary;
    RunSettings settings = trigger_on("-n 12 --seed 2");
    const char *expected = result_of(settings, &summary);
    settings.backend = test_backends()[_i / 2];
    double *limit = _i % 2 ? &settings.host_megabytes : &settings.device_megabytes, n_splits = 0;
    *limit = 1e-6 * summary_number(summary, _i % 2 ? "memory/host_peak_bytes" : "memory/device_peak_bytes");
    int n_marking_runs = 0;
    Error err;
    for (; trigger_try(&settings, &summary, &err) == STATUS_OK; *limit *= 0.7) {
        ck_assert_double_eq(summary_number(summary, "events/read"), 12);
        const double n_marked = summary_number(summary, "faults/marked_events/no_memory");
        ck_assert_double_ge(summary_number(summary, "events/selected"), n_marked);
        n_marking_runs += n_marked > 0;
        if (n_marked == 0)
            n_splits += summary_number(assert_result(settings, expected), "memory/slices_split");
    }
    ck_assert(n_splits > 0 && n_marking_runs > 0);
    ASSERT_CONTAINS(err.message, "no room for even an empty event");
    *limit = 0;
    ck_assert_int_eq(trigger_try(&settings, &summary, &err), STATUS_USAGE);
}
END_TEST

START_TEST(threads_slices_blocks_and_backends_give_one_output)
{
    static const struct {
        uint64_t threads, slice_events, n_slices, write_size, block_dim;
    } variants[] = {{1, 1, 0, 0, 64}, {3, 7, 0, 2, 1}, {2, 1000, 0, 0, 45}, {5, 3, 9, 1, 256}};
    static const char *const kernels[] = {"velo_decode", "velo_search", "pv_finder", "velo_track",
                                          "far_velo_pair"};
    const cJSON *summary;
    const bool on_cpu = strcmp(test_backends()[_i], "cpu") == 0;
    const RunSettings plain = trigger_on(text_of("-n %d --no-truth --no-superpixels", want_full() ? 10000
                                                                                      : on_cpu    ? 150
                                                                                                  : 24));
    const char *expected = result_of(plain, &summary);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        RunSettings settings = plain;
        settings.backend = test_backends()[_i];
        settings.threads = variants[i].threads;
        settings.slice_events = variants[i].slice_events;
        settings.n_slices = variants[i].n_slices;
        settings.write_size = variants[i].write_size;
        for (size_t k = 0; k < COUNT_OF(kernels); k++)
            settings_override(&settings, text_of("%s.block_dim=%d", kernels[k], (int)variants[i].block_dim));
        assert_result(settings, expected);
    }
}
END_TEST

START_TEST(the_digest_sees_a_changed_track_vertex_or_decision)
{
    static const char *const changes[] = {"gec.max_ut_clusters=1500", "pv_finder.error_scale=1.01",
                                          "Hlt1Passthrough.pre_scaler=1"};
    const RunSettings plain = trigger_on("-n 8 --seed 2");
    const char *digest = summary_text(trigger_run(&plain), "digest");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        RunSettings settings = plain;
        settings_override(&settings, changes[i]);
        ck_assert_str_ne(summary_text(trigger_run(&settings), "digest"), digest);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    const int n_backends = n_test_backends();
    tcase_add_loop_test(tests, a_manager_reuses_freed_space_and_keeps_to_its_limit, 0, 4 * n_backends);
    tcase_add_loop_test(tests, multi_alloc_catches_a_write_of_one_element_too_many, 0, 2 * n_backends);
    tcase_add_loop_test(tests, junk_shows_an_element_that_was_never_written, 0, n_backends);
    tcase_add_loop_test(tests, scattered_events_that_need_room_are_run_again_and_counted_once, 0, n_backends);
    tcase_add_loop_test(tests, an_event_that_cannot_fit_alone_is_marked_and_kept, 0, n_backends);
    tcase_add_loop_test(tests, junk_engines_and_faked_shortages_change_nothing, 0, n_backends);
    tcase_add_loop_test(tests, less_and_less_memory_changes_nothing_until_an_event_does_not_fit, 0,
                        2 * n_backends);
    tcase_add_loop_test(tests, threads_slices_blocks_and_backends_give_one_output, 0, n_backends);
    tcase_add_test(tests, the_digest_sees_a_changed_track_vertex_or_decision);
}
