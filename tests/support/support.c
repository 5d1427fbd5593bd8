#include "tests/support/support.h"

#include "backend/backend.h"
#include "base/file.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Bytes kept; /* of char *, so that the leak checker sees them */
static char scratch_root[PATH_MAX];
static const char *backends[8];

static const char *keep(char *text)
{
    BYTES_PUT(&kept, char *, text);
    return text;
}

static const char *keep_formatted(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return keep(text);
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(format, arguments);
    va_end(arguments);
    return text;
}

bool have_data(void)
{
    if (getenv("WINNOW_DATA") && access(data_path("data/events/reference.mdf"), R_OK) == 0)
        return true;
    fprintf(stderr, "WINNOW_DATA does not name the reference data: %s\n",
            getenv("CI") ? "CI needs it" : "skipping the tests that need it");
    if (getenv("CI"))
        exit(EXIT_FAILURE);
    return false;
}

bool want_full(void)
{
    return getenv("WINNOW_TEST_FULL") != NULL;
}

const char *data_path(const char *name)
{
    return text_of("%s/%s", getenv("WINNOW_DATA"), name);
}

const char *scratch_path(const char *name)
{
    const char *folder = text_of("%s/%d", scratch_root, getpid());
    mkdir(folder, 0700);
    return text_of("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const void *data, size_t size)
{
    Error err;
    const char *path = scratch_path(name);
    ASSERT_OK(file_write(path, data, size, &err));
    return path;
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

Bytes read_whole(const char *path)
{
    Error err;
    Bytes bytes = {0};
    ASSERT_OK(file_read(path, SIZE_MAX, &bytes, &err));
    return bytes;
}

/* Asks in a child, because a GPU's runtime does not survive the fork that starts each test. */
static bool backend_has_device(const char *name)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        Error err;
        Device *device;
        _exit(wn_device_open(name, "0", &device, &err) == STATUS_OK ? 0 : 1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
}

const char *const *test_backends(void)
{
    if (backends[0])
        return backends;
    const char *required = getenv("WINNOW_TEST_BACKENDS");
    int count = 0;
    for (const char *const *name = BACKEND_NAMES; *name; name++)
        if (required ? strstr(required, *name) != NULL : backend_has_device(*name))
            backends[count++] = *name;
    return backends;
}

int n_test_backends(void)
{
    int count = 0;
    while (test_backends()[count])
        count++;
    return count;
}

uint32_t random_u32(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state ^ *state >> 22) >> 27);
}

float random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(random_u32(state) >> 8) / (float)(1 << 24);
}

static const char *read_as_text(const char *path)
{
    Bytes bytes = read_whole(path);
    BYTES_PUT(&bytes, char, 0);
    return keep((char *)bytes.data);
}

Outcome shell(const char *command)
{
    const char *out = scratch_path("stdout"), *err = scratch_path("stderr");
    const int status = system(text_of("(%s) >'%s' 2>'%s'", command, out, err)); // NOLINT(cert-env33-c)
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_as_text(out), read_as_text(err)};
}

Outcome winnow(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *words = keep_formatted(format, arguments);
    va_end(arguments);
    return shell(text_of(
        "'%s' %s", getenv("WINNOW_EXECUTABLE") ? getenv("WINNOW_EXECUTABLE") : WINNOW_EXECUTABLE, words));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    snprintf(scratch_root, sizeof scratch_root, "%s/winnow-test-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(scratch_root)) {
        perror(scratch_root);
        return EXIT_FAILURE;
    }
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 600); /* against a hang; no test is about speed */
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int n_failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return n_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
