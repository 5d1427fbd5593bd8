/* What every test program has: a main, scratch files, LHCb's data, seeded numbers and the executable. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"

#include <check.h>

/* Each test_*.c defines this. */
void add_tests(TCase *tests);

/* Whether WINNOW_DATA names the reference data. Add the tests that need it only then; CI fails without. */
bool have_data(void);
/* Whether the slow tests were asked for, by `scripts/test --full`. */
bool want_full(void);

/* The strings that these give live until the test ends. */
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Such as "data/events/reference.mdf". */
const char *data_path(const char *name);
/* A path in a folder of this test's own, which is removed afterwards. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);

Bytes read_whole(const char *path);

/* The backends that have a device here, then NULL. WINNOW_TEST_BACKENDS, a list with commas, names those
 * that must. */
const char *const *test_backends(void);
int n_test_backends(void);

uint32_t random_u32(uint64_t *state);
float random_between(uint64_t *state, float low, float high);

typedef struct {
    int status;
    const char *out, *err;
} Outcome;

/* Runs the executable, with arguments as the shell reads them. */
Outcome winnow(const char *format, ...) __attribute__((format(printf, 1, 2)));
Outcome shell(const char *command);

/* Needs an `Error err` in scope. */
#define ASSERT_OK(call)                                          \
    do {                                                         \
        const Status asserted = (call);                          \
        ck_assert_msg(asserted == STATUS_OK, "%s", err.message); \
    } while (0)
#define ASSERT_CONTAINS(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %.1500s", part, text)
