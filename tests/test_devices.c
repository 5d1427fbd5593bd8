/* `winnow devices` says what can be used, and why the rest cannot. */
#include "tests/support/support.h"

#include "backend/backend.h"

START_TEST(every_backend_has_a_device_or_a_reason)
{
    const Outcome run = winnow("devices");
    ck_assert_int_eq(run.status, 0);
    for (const char *const *backend = BACKEND_NAMES; *backend; backend++)
        ASSERT_CONTAINS(run.out, text_of("\n%-8s ", *backend));
    for (const char *const *backend = test_backends(); *backend; backend++)
        ASSERT_CONTAINS(run.out, text_of("\n%-8s 0 ", *backend));
    ck_assert_int_eq(winnow("devices --all").status, 2);
}
END_TEST

START_TEST(the_executable_starts_without_any_module)
{
    const char *alone = scratch_path("winnow");
    const Outcome run = shell(text_of("cp '%s' '%s' && '%s' devices", WINNOW_EXECUTABLE, alone, alone));
    ck_assert_int_eq(run.status, 0);
    ASSERT_CONTAINS(run.out, "\ncpu      0       CPU (");
    for (const char *const *backend = BACKEND_NAMES + 1; *backend; backend++)
        ck_assert_msg(strstr(run.out, text_of("\n%-8s none    not built", *backend)) ||
                          strstr(run.out, text_of("\n%-8s none    cannot be loaded", *backend)),
                      "%s", run.out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_backend_has_a_device_or_a_reason);
    tcase_add_test(tests, the_executable_starts_without_any_module);
}
