/* Each loop, atomic and block primitive of the dialect against plain serial code, on every backend, for
 * blocks that are and are not whole warps, and for counts around their sizes. */
#include "tests/conformance/bench.h"

#include <stdlib.h>

static const uint32_t BLOCK_SIZES[] = {1, 7, 32, 33, 64, 100, 256, MAX_BLOCK_SIZE};
static const uint32_t COUNTS[] = {0, 1, 2, 9, 32, 63, 64, 65, 257, MAX_ITEMS};
enum { N_BLOCKS = 3 };

/* Writes what a block should, into zeroed words, and gives how many they are. */
typedef uint32_t Model(const uint32_t *in, uint32_t count, uint32_t *out);

static uint32_t model_loops(const uint32_t *in, uint32_t n, uint32_t *out)
{
    for (uint32_t i = 0; i < n; i++) {
        out[i] = i >= 2 ? in[i] : 0;
        out[n + i] = i >= 3 ? in[i] + 1 : 0;
        out[2 * n + i] = in[i] + 2;
        out[3 * n + i] = in[i] + 3;
    }
    return 4 * n + 1;
}

static uint32_t model_lowest_key(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t best = NO_INDEX;
        for (uint32_t j = i; j < i + i % 20 && j < count; j++)
            if (best == NO_INDEX || in[j] % 16 < in[best] % 16)
                best = j;
        out[2 * i] = best;
        out[2 * i + 1] = best == NO_INDEX ? NO_KEY : float_bits((float)(in[best] % 16));
    }
    return 2 * count;
}

static uint32_t model_short_ranges(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = NO_KEY, second = NO_KEY;
        for (uint32_t j = i; j < i + i % 20 && j < count; j++) {
            const uint32_t key = (in[j] % 16) << KEY_INDEX_BITS | j;
            second = key < first ? first : min_u32(second, key);
            first = min_u32(first, key);
            if (in[j] % 2)
                out[2 * i + 1] = 31 * out[2 * i + 1] + j;
        }
        out[2 * i] = second;
    }
    return 2 * count;
}

static uint32_t model_atomics(const uint32_t *in, uint32_t count, uint32_t *out)
{
    out[ATOMIC_LOWEST] = NO_KEY;
    for (uint32_t i = 0; i < count; i++) {
        out[ATOMIC_TICKETS] += 3 * i;
        out[ATOMIC_SUM] += 3;
        out[ATOMIC_LOWEST] = min_u32(out[ATOMIC_LOWEST], in[i]);
        out[ATOMIC_HIGHEST] = max_u32(out[ATOMIC_HIGHEST], in[i]);
        out[ATOMIC_BITS] |= 1U << in[i] % 29;
    }
    const uint32_t chain[] = {5, 0, 12, 13};
    memcpy(out + N_ATOMICS, out, N_ATOMICS * sizeof *out);
    memcpy(out + 2 * N_ATOMICS, chain, sizeof chain);
    return 2 * N_ATOMICS + COUNT_OF(chain);
}

static uint32_t model_barrier(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++)
        out[count - 1 - i] = in[i];
    return count;
}

static uint32_t model_reductions(const uint32_t *in, uint32_t count, uint32_t *out)
{
    uint32_t sum = 0, lowest = NO_KEY;
    for (uint32_t i = 0; i < count; i++) {
        sum += in[i];
        lowest = min_u32(lowest, in[i]);
    }
    for (uint32_t i = 0; i < 2 * count; i++)
        out[i] = i % 2 ? lowest : sum;
    return 2 * count;
}

static uint32_t model_append(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t copy = 0; copy < in[i] % 3; copy++)
            out[++out[0]] = i;
    return 2 * count + 2;
}

static uint32_t model_scan(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++)
        out[i + 1] = out[i] + in[i];
    return count + 1;
}

static uint32_t model_bucket_sort(const uint32_t *in, uint32_t count, uint32_t *out)
{
    uint32_t *offsets = out + 1, *order = offsets + N_BUCKETS + 1;
    for (uint32_t bucket = 0; bucket < N_BUCKETS; bucket++) {
        for (uint32_t i = 0; i < count; i++)
            if (in[i] == bucket)
                order[out[0]++] = i;
        offsets[bucket + 1] = out[0];
    }
    return N_BUCKETS + count + 3;
}

static uint32_t model_sort(const uint32_t *in, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = 0;
        for (uint32_t j = 0; j < count; j++)
            rank += in[j] < in[i] || (in[j] == in[i] && j < i);
        out[rank] = i;
    }
    return count;
}

static void draw_input(uint32_t *in, uint32_t count, uint32_t limit)
{
    uint64_t seed = count;
    for (uint32_t i = 0; i < count; i++)
        in[i] = random_u32(&seed) % limit;
}

static void expect_model(Bench bench, const char *kernel, Model *model, uint32_t limit, bool flag)
{
    for (size_t c = 0; c < COUNT_OF(COUNTS); c++) {
        uint32_t in[MAX_ITEMS], expected[4 * MAX_ITEMS + 1] = {0};
        Parameters a = {.in = in, .count = COUNTS[c], .flag = flag};
        draw_input(in, a.count, limit);
        a.stride = model(in, a.count, expected);
        for (size_t b = 0; b < COUNT_OF(BLOCK_SIZES); b++)
            bench_expect(bench, kernel, (Grid){N_BLOCKS, BLOCK_SIZES[b]}, a, a.count, expected);
    }
}

START_TEST(each_primitive_equals_serial_code)
{
    const Bench bench = bench_open(_i);
    expect_model(bench, "try_loops", model_loops, UINT32_MAX, false);
    expect_model(bench, "try_lowest_key", model_lowest_key, UINT32_MAX, false);
    expect_model(bench, "try_short_ranges", model_short_ranges, UINT32_MAX, false);
    expect_model(bench, "try_atomics", model_atomics, UINT32_MAX, false);
    expect_model(bench, "try_barrier", model_barrier, UINT32_MAX, false);
    expect_model(bench, "try_reductions", model_reductions, UINT32_MAX, false);
    expect_model(bench, "try_append", model_append, UINT32_MAX, false);
    expect_model(bench, "try_scan", model_scan, UINT32_MAX, false);
    expect_model(bench, "try_scan", model_scan, UINT32_MAX, true);
    bench_close(bench);
}
END_TEST

START_TEST(sorts_are_stable_and_leave_out_what_has_no_bucket)
{
    const Bench bench = bench_open(_i);
    expect_model(bench, "try_bucket_sort", model_bucket_sort, N_BUCKETS + 5, false);
    expect_model(bench, "try_bucket_sort", model_bucket_sort, 1, false);
    expect_model(bench, "try_sort", model_sort, UINT32_MAX, false);
    expect_model(bench, "try_sort", model_sort, 5, false);
    bench_close(bench);
}
END_TEST

/* In any order, so it crosses off each item that it finds. */
static void expect_kept_items(const uint32_t *in, uint32_t count, const uint32_t *out)
{
    bool listed[MAX_ITEMS] = {false};
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < min_u32(out[0], count); i++)
        listed[out[1 + i] % MAX_ITEMS] = true;
    for (uint32_t i = 0; i < count; i++) {
        n_kept += listed[i];
        if (listed[i] != ((in[i] & 4) != 0))
            ck_abort_msg("item %u of %u is wrongly listed or left out", i, count);
    }
    ck_assert_uint_eq(out[0], n_kept);
}

START_TEST(append_if_lists_each_kept_item_once)
{
    const Bench bench = bench_open(_i);
    for (size_t c = 0; c < COUNT_OF(COUNTS); c++) {
        uint32_t in[MAX_ITEMS];
        const Parameters a = {.in = in, .count = COUNTS[c], .stride = COUNTS[c] + 2};
        draw_input(in, a.count, UINT32_MAX);
        for (size_t b = 0; b < COUNT_OF(BLOCK_SIZES); b++) {
            uint32_t *out = bench_run(bench, "try_append_if", (Grid){1, BLOCK_SIZES[b]}, a, a.count);
            expect_kept_items(in, a.count, out);
            free(out);
        }
    }
    bench_close(bench);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_primitive_equals_serial_code, 0, n_targets());
    tcase_add_loop_test(tests, sorts_are_stable_and_leave_out_what_has_no_bucket, 0, n_targets());
    tcase_add_loop_test(tests, append_if_lists_each_kept_item_once, 0, n_targets());
}
