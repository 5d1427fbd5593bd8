/* Each built-in sequence gives the CPU's digest on every other backend, whatever the size of its blocks. */
#include "tests/support/support.h"

#include "configuration/sequence_json.h"

static const char *digest_of(const char *sequence, const char *options)
{
    const Outcome run = winnow("--sequence %s --mdf '%s' -g '%s' --digest %s", sequence,
                               data_path("data/events/reference.mdf"), data_path("data/geometry"), options);
    ck_assert_msg(run.status == 0, "%s %s: %.1000s", sequence, options, run.err);
    ASSERT_CONTAINS(run.out, "\ndigest ");
    return text_of("%.16s", strstr(run.out, "\ndigest ") + strlen("\ndigest "));
}

/* The options that give each of the sequence's kernels this block size. */
static const char *blocks_of(const char *sequence, int size)
{
    return winnow("--sequence %s --digest --print-config | sed -n 's/^ \\(.*\\):block_dim = .*/--set "
                  "\\1.block_dim=%d/p' | xargs printf '%%s '",
                  sequence, size)
        .out;
}

START_TEST(a_sequence_has_one_digest)
{
    const char *sequence = BUILT_IN_SEQUENCES[_i].name, *expected = digest_of(sequence, "--backend cpu");
    for (const char *const *backend = test_backends(); *backend; backend++) {
        if (strcmp(*backend, "cpu") == 0)
            continue;
        const char *const blocks[] = {"", blocks_of(sequence, 1), blocks_of(sequence, 45)};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            const char *options = text_of("--backend %s %s", *backend, blocks[i]);
            ck_assert_msg(strcmp(digest_of(sequence, options), expected) == 0, "%s differs with %s", sequence,
                          options);
        }
    }
}
END_TEST

START_TEST(the_block_sizes_do_reach_the_kernels)
{
    ASSERT_CONTAINS(winnow("--sequence pv --print-config %s", blocks_of("pv", 45)).out,
                    "velo_search:block_dim = 45");
}
END_TEST

void add_tests(TCase *tests)
{
    if (!have_data() || (n_test_backends() == 1 && strcmp(test_backends()[0], "cpu") == 0))
        return;
    tcase_add_test(tests, the_block_sizes_do_reach_the_kernels);
    for (int i = 0; BUILT_IN_SEQUENCES[i].name; i++) {
        /* Validators add nothing that runs on a device. */
        if (!sequence_is_part(&BUILT_IN_SEQUENCES[i]) && !strstr(BUILT_IN_SEQUENCES[i].name, "_validation"))
            tcase_add_loop_test(tests, a_sequence_has_one_digest, i, i + 1);
    }
}
