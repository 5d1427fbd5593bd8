/* OpenCL's cache of compiled programs is used when it is sound, and does no harm when it is not. */
#include "tests/conformance/bench.h"

#include "base/file.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_a_kernel(const char *cache)
{
    const uint32_t in[] = {1, 2, 3}, expected[] = {3, 2, 1};
    setenv("WINNOW_CACHE_DIR", cache, 1);
    const Bench bench = bench_open_backend("opencl");
    bench_expect(bench, "try_barrier", (Grid){2, 2}, (Parameters){.in = in, .count = 3, .stride = 3}, 3,
                 expected);
    bench_close(bench);
}

static const char *only_file(const char *cache)
{
    glob_t found;
    ck_assert_int_eq(glob(text_of("%s/*", cache), 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* A file that is written anew loses the mode that this gives it. */
static bool run_rewrites(const char *cache, const char *file)
{
    struct stat info;
    ck_assert_int_eq(chmod(file, 0700), 0);
    run_a_kernel(cache);
    ck_assert_int_eq(stat(file, &info), 0);
    return !(info.st_mode & S_IXUSR);
}

START_TEST(a_sound_program_is_reused_and_a_damaged_one_replaced)
{
    Error err;
    const char *cache = scratch_path("new/cache");
    run_a_kernel(cache);
    const char *file = only_file(cache);
    ck_assert(!run_rewrites(cache, file));

    Bytes damaged = read_whole(file);
    damaged.data[damaged.size / 2] ^= 1;
    const size_t sizes[] = {damaged.size, damaged.size / 3, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ASSERT_OK(file_write(file, damaged.data, sizes[i], &err));
        ck_assert(run_rewrites(cache, file));
    }
    ck_assert(!run_rewrites(cache, file));
    bytes_free(&damaged);
}
END_TEST

START_TEST(another_programs_file_is_not_taken)
{
    Error err;
    const char *cache = scratch_path("cache"), *other_cache = scratch_path("other");
    run_a_kernel(cache);
    setenv("WINNOW_CACHE_DIR", other_cache, 1);
    const Bench bench = bench_open_backend("opencl");
    ASSERT_OK(wn_kernel_prepare(bench.device, "try_loops", &err));
    bench_close(bench);
    ck_assert_int_eq(rename(only_file(other_cache), only_file(cache)), 0);
    ck_assert(run_rewrites(cache, only_file(cache)));
}
END_TEST

START_TEST(a_folder_that_cannot_be_made_or_trusted_is_left_alone)
{
    run_a_kernel(text_of("%s/cache", scratch_text("file", "not a folder")));
    const char *open_to_all = scratch_path("open");
    ck_assert(mkdir(open_to_all, 0700) == 0 && chmod(open_to_all, 0777) == 0);
    run_a_kernel(open_to_all);
    ck_assert_msg(rmdir(open_to_all) == 0, "the folder is no longer empty");
}
END_TEST

START_TEST(runs_may_fill_one_cache_at_once)
{
    enum { N_RUNS = 3 };
    const char *cache = scratch_path("cache");
    for (int i = 0; i < N_RUNS; i++) {
        if (fork() == 0) {
            run_a_kernel(cache);
            _exit(0);
        }
    }
    for (int i = 0, status = 1; i < N_RUNS; i++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert(!run_rewrites(cache, only_file(cache)));
}
END_TEST

void add_tests(TCase *tests)
{
    for (const char *const *backend = test_backends(); *backend; backend++) {
        if (strcmp(*backend, "opencl") != 0)
            continue;
        tcase_add_test(tests, a_sound_program_is_reused_and_a_damaged_one_replaced);
        tcase_add_test(tests, another_programs_file_is_not_taken);
        tcase_add_test(tests, a_folder_that_cannot_be_made_or_trusted_is_left_alone);
        tcase_add_test(tests, runs_may_fill_one_cache_at_once);
    }
}
