/* Arithmetic gives the same bits on every backend, and our functions keep the bounds that math.h states. */
#include "tests/conformance/bench.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_PAIRS = 1 << 16 };
static const float EDGES[] = {0.0f,  1e-45f, 1e-39f, FLT_MIN, 1e-20f, 0.5f, 1.0f,    1.0000001f, 2.0f,
                              87.0f, 88.5f,  99.9f,  100.0f,  2e9f,   5e9f, FLT_MAX, INFINITY,   NAN};

static uint32_t edge(size_t index)
{
    return float_bits(EDGES[index / 2]) | (uint32_t)(index % 2) << 31;
}

/* Every pair of edge cases, and then by turns any bits, moderate numbers, and a square that nearly cancels.
 */
static void draw_pairs(uint32_t *first, uint32_t *second)
{
    const size_t n_edges = 2 * COUNT_OF(EDGES);
    uint64_t seed = 1;
    for (size_t i = 0; i < N_PAIRS; i++) {
        const float x = random_between(&seed, -90, 90),
                    y = i % 3 == 1 ? random_between(&seed, -90, 90) : x * x;
        const bool is_edge = i < n_edges * n_edges;
        first[i] = is_edge ? edge(i / n_edges) : i % 3 ? float_bits(x) : random_u32(&seed);
        second[i] = is_edge ? edge(i % n_edges) : i % 3 ? float_bits(y) : random_u32(&seed);
    }
}

START_TEST(every_backend_gives_the_hosts_bits)
{
    static uint32_t in[2 * N_PAIRS], expected[N_MATH * N_PAIRS];
    draw_pairs(in, in + N_PAIRS);
    for (size_t i = 0; i < N_PAIRS; i++)
        math_columns(in[i], in[N_PAIRS + i], expected + i, N_PAIRS);
    const Bench bench = bench_open(_i);
    const Parameters a = {.in = in, .count = N_PAIRS, .stride = COUNT_OF(expected)};
    uint32_t *out = bench_run(bench, "try_math", (Grid){1, 64}, a, COUNT_OF(in));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        if (out[i] != expected[i])
            ck_abort_msg("%s: column %zu of (%a, %a) is %#x, not %#x", wn_device_info(bench.device)->name,
                         i / N_PAIRS, bits_float(in[i % N_PAIRS]), bits_float(in[N_PAIRS + i % N_PAIRS]),
                         out[i], expected[i]);
    free(out);
    bench_close(bench);
}
END_TEST

START_TEST(what_devices_disagree_on_is_settled)
{
    const struct {
        MathColumn column;
        float x, y;
        uint32_t expected;
    } cases[] = {
        {MATH_MULTIPLY, FLT_MIN, 0.5f, 0x00400000},
        {MATH_UNFUSED, 0x1.001p0f, 0x1.002p0f, 0},
        {MATH_FMA, 0x1.001p0f, 0x1.002p0f, float_bits(0x1p-24f)},
        {MATH_MIN, NAN, 1, float_bits(1)},
        {MATH_MIN, 1, NAN, NO_KEY},
        {MATH_MIN, -0.0f, 0.0f, 0},
        {MATH_MAX, 0.0f, -0.0f, float_bits(-0.0f)},
        {MATH_CLAMP, NAN, 0, 0},
        {MATH_TO_I32, -2.9f, 0, (uint32_t)-2},
        {MATH_TO_I32, INFINITY, 0, 1U << 30},
        {MATH_TO_I32, NAN, 0, -(1U << 30)},
        {MATH_TO_BIN, 1e30f, 0, 99},
        {MATH_TO_BIN, NAN, 0, 0},
        {MATH_ATAN2, 0, 0, 0},
        {MATH_LOG, 1, 0, 0},
        {MATH_LOG, -1, 0, float_bits(log_f32(FLT_MIN))},
        {MATH_EXP, 0, 0, float_bits(1)},
        {MATH_EXP, NAN, 0, float_bits(exp_f32(-87))},
        {MATH_COUNT_ONES, 1, 0, 7},
        {MATH_LOWEST_ONE, 1, 0, 23},
        {MATH_HIGHEST_ONE, 1, 0, 29},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t out[N_MATH];
        math_columns(float_bits(cases[i].x), float_bits(cases[i].y), out, 1);
        ck_assert_msg(out[cases[i].column] == cases[i].expected, "case %zu gives %#x", i,
                      out[cases[i].column]);
    }
}
END_TEST

static double log_error(float x)
{
    const double exact = log((double)x);
    return x >= FLT_MIN ? fabs(log_f32(x) - exact) / fmax(1, fabs(exact)) : 0;
}

static double exp_error(float x)
{
    return x >= -87 && x <= 88 ? fabs(exp_f32(x) / exp((double)x) - 1) : 0;
}

/* The other coordinate makes the quotient round, and its two signs take every branch. */
static double atan2_error(float x)
{
    const float other = bits_float(0x3F800000U | (float_bits(x) * 2654435761U >> 9));
    const float points[][2] = {{x, other}, {x, -other}};
    double worst = 0;
    for (size_t i = 0; i < COUNT_OF(points) && x != 0; i++) {
        const double exact = atan2((double)points[i][0], (double)points[i][1]);
        worst = fmax(worst, fabs(atan2_f32(points[i][0], points[i][1]) - exact));
    }
    return worst;
}

static const struct {
    const char *name;
    double (*error)(float x);
    double bound;
} FUNCTIONS[] = {
    {"log_f32", log_error, 1.1e-7}, {"exp_f32", exp_error, 8e-8}, {"atan2_f32", atan2_error, 3e-7}};

START_TEST(functions_keep_their_stated_bounds)
{
    const uint64_t step = want_full() ? 1 : 1009;
    double worst = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += step) {
        const float x = bits_float((uint32_t)bits);
        const double error = isfinite(x) ? FUNCTIONS[_i].error(x) : 0;
        if (!(error <= FUNCTIONS[_i].bound))
            ck_abort_msg("%s is off by %g at %a", FUNCTIONS[_i].name, error, x);
        worst = error > worst ? error : worst;
    }
    printf("%s: the largest error is %.3g\n", FUNCTIONS[_i].name, worst);
    fflush(stdout);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_backend_gives_the_hosts_bits, 0, n_targets());
    tcase_add_test(tests, what_devices_disagree_on_is_settled);
    tcase_add_loop_test(tests, functions_keep_their_stated_bounds, 0, (int)COUNT_OF(FUNCTIONS));
}
