/* The parts of forward tracking, each against an answer that is known without it. */
#include "algorithms/tracks/forward_windows.h"
#include "algorithms/tracks/linear_fit.h"
#include "simulation/field.h"
#include "tests/support/support.h"

/* A track of 5 to 100 GeV, from near the origin, that stays clear of the SciFi's edges. */
static TrackLine random_line(uint64_t *seed, float *bend)
{
    *bend = random_between(seed, 0.01f, 0.2f) * (random_u32(seed) % 2 ? 1.0f : -1.0f);
    const float z = random_between(seed, -100, 100), tx = random_between(seed, -0.15f, 0.15f);
    return line_through(0, 0, z, tx, random_between(seed, -0.15f, 0.15f));
}

/* In vacuum, so with the momentum that is left in the magnet: 16 MeV less. */
static TrackState follow(TrackLine line, float bend, float polarity, double z)
{
    TrackState state = {line_x(line, 300), line_y(line, 300), 300, line.tx, line.ty};
    field_propagate(polarity, bend_q_over_p(bend / (1 - 0.016f * fabsf(bend)), polarity), z, &state);
    return state;
}

START_TEST(the_magnet_model_follows_the_field)
{
    const float polarity = _i ? 1.0f : -1.0f;
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        float bend;
        const TrackLine line = random_line(&seed, &bend);
        const TrackState middle = follow(line, bend, polarity, SCIFI_MIDDLE_Z);
        const TrackState end = follow(line, bend, polarity, 9400), ut = follow(line, bend, polarity, 2600);
        const ScifiPath path = magnet_cross(line, (float)middle.tx - line.tx);
        /* Scattering is about 45 mm and 8 mrad times the bend in the SciFi, and 10 mm in the UT. The model
         * may miss by a third of that. */
        const double size = fabsf(bend);
        ck_assert_double_eq_tol(path_x(path, 9400), end.x, 15 * size);
        ck_assert_double_eq_tol(path_y(path, 9400), end.y, 15 * size);
        ck_assert_double_eq_tol(path_tx(path, 9400), end.tx, 3e-3 * size);
        ck_assert_double_eq_tol(path_ty(path, 9400), end.ty, 3e-3 * size);
        ck_assert_double_eq_tol(magnet_bend(line, (float)middle.x, (float)middle.tx), bend, 0.004 * size);
        ck_assert_double_eq_tol(line_x(line, 2600) + bend * fringe_shift(line, 2600), ut.x, 0.5 * size);
        ck_assert_double_eq_tol(line.tx + bend * fringe_turn(line, 2600), ut.tx, 1e-3 * size);
    }
}
END_TEST

START_TEST(a_straight_track_still_has_a_momentum)
{
    const TrackLine line = {0, 0, 0.1f, 0.1f};
    ck_assert_float_eq_tol(bend_q_over_p(magnet_cross(line, 0).bend, -1), 1e-7f, 1e-12f);
}
END_TEST

/* The points (-1, 1), (0, 2) and (1, 6) give 3 + 2.5 z, with variances of 1/3 and 1/2. Item k of the chunk
 * has k times that. A fourth point has no weight. */
START_TEST(a_linear_fit_is_least_squares_in_any_order)
{
    static const float z[] = {-1, 0, 1, 2}, x[] = {1, 2, 6, 1000};
    LinearFit fit;
    linear_fit_clear(&fit, 2);
    for (uint32_t k = 0; k < CHUNK; k++)
        fit.covariance[0][0][k] = fit.covariance[1][1][k] = 1e3f;
    for (int step = 0; step < 4; step++) {
        const int i = (step + _i) % 4;
        Expectation e;
        float misses[CHUNK], weights[CHUNK];
        for (uint32_t k = 0; k < CHUNK; k++) {
            e.slopes[0][k] = e.noise[k] = 1;
            e.slopes[1][k] = z[i];
        }
        linear_fit_expect(&fit, 2, &e);
        for (uint32_t k = 0; k < CHUNK; k++) {
            misses[k] = (float)k * x[i] - e.value[k];
            weights[k] = i < 3 ? 1 / e.variance[k] : 0;
        }
        linear_fit_add(&fit, 2, &e, misses, weights);
    }
    for (uint32_t k = 0; k < CHUNK; k++) {
        ck_assert_float_eq_tol(fit.value[0][k], 3.0f * (float)k, 0.02f);
        ck_assert_float_eq_tol(fit.value[1][k], 2.5f * (float)k, 0.02f);
        ck_assert_float_eq_tol(fit.covariance[0][0][k], 1.0f / 3, 0.002f);
        ck_assert_float_eq_tol(fit.covariance[1][1][k], 1.0f / 2, 0.002f);
    }
}
END_TEST

START_TEST(cost_keys_order_by_cost_and_then_by_index)
{
    ck_assert_uint_lt(cost_key(-20, 1000), cost_key(-19.9f, 0));
    ck_assert_uint_lt(cost_key(5, 7), cost_key(5, 8));
    ck_assert_uint_lt(cost_key(1e30f, (1 << 20) - 1), NO_KEY);
}
END_TEST

START_TEST(the_occupancy_tells_whether_a_hit_is_near)
{
    enum { N_HITS = 1001 };
    static Occupancy occupancy;
    static uint32_t ids[N_HITS + VECTOR_SLACK];
    static float x[N_HITS + VECTOR_SLACK];
    uint64_t seed = 2;
    for (uint32_t hit = 0; hit < N_HITS; hit++) {
        ids[hit] = scifi_id(SCIFI_FIRST_CHANNEL) | bits_put(hit % 2, SCIFI_ID_UPPER);
        x[hit] = random_between(&seed, -3190, 3190);
    }
    memset(&occupancy, 0xFF, sizeof occupancy);
    occupancy_fill(&occupancy, (ScifiHits){.count = N_HITS, .id = ids, .x = x});
    for (uint32_t i = 0; i < 3000; i++) {
        const uint32_t zone = i % 3;
        const float at = random_between(&seed, -3180, 3180), reach = random_between(&seed, 0.4f, 14);
        float nearest = HUGE_F;
        for (uint32_t hit = 0; hit < N_HITS; hit++)
            nearest = hit % 2 == zone ? min_f32(nearest, fabsf(x[hit] - at)) : nearest;
        const int32_t n_cells = stretch_cells(reach);
        const uint32_t has_hit = stretch_has_hit(&occupancy, stretch_start(zone, at, n_cells), n_cells);
        ck_assert(has_hit ? nearest < reach + 1.26f : nearest > reach - 0.26f);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_magnet_model_follows_the_field, 0, 2);
    tcase_add_test(tests, a_straight_track_still_has_a_momentum);
    tcase_add_loop_test(tests, a_linear_fit_is_least_squares_in_any_order, 0, 4);
    tcase_add_test(tests, cost_keys_order_by_cost_and_then_by_index);
    tcase_add_test(tests, the_occupancy_tells_whether_a_hit_is_near);
}
