/* The magnet's field against the check values of its fit. */
#include "simulation/field.h"
#include "tests/support/support.h"

START_TEST(field_has_its_check_values_and_reverses_with_the_polarity)
{
    static const Vector CASES[][2] = {
        {{0, 0, 0}, {0, -0.0084, 0}},
        {{0, 0, 1000}, {0, -0.0339, 0}},
        {{0, 0, 2500}, {0, -0.1625, 0}},
        {{0, 0, 5000}, {0, -1.0513, 0}},
        {{0, 0, 7826}, {0, -0.3001, 0}},
        {{0, 0, 9400}, {0, -0.0763, 0}},
        {{500, 300, 4000}, {0.0046, -0.8874, -0.1175}},
        {{-1500, -900, 7000}, {0.0219, -0.4967, -0.3144}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        ck_assert_double_lt(vector_length(vector_add(field_at(-1, CASES[i][0]), -1, CASES[i][1])), 1e-4);
        ck_assert_double_lt(vector_length(vector_add(field_at(1, CASES[i][0]), 1, CASES[i][1])), 1e-4);
    }
}

START_TEST(field_integral_on_the_axis_is_4_153_tesla_metres)
{
    double integral = 0;
    for (int z = 0; z < 9405; z++)
        integral -= 1e-3 * field_at(-1, (Vector){0, 0, z + 0.5}).y;
    ck_assert_double_eq_tol(integral, 4.153, 1e-3);
}

START_TEST(a_particle_reaches_its_known_point_and_comes_back)
{
    TrackState state = {.tx = 0.05, .ty = 0.1};
    field_propagate(-1, 1 / 5000., 9400, &state);
    ck_assert_double_eq_tol(state.x, 1559.33, 0.02);
    ck_assert_double_eq_tol(state.y, 946.76, 0.02);
    ck_assert_double_eq_tol(state.tx, 0.3163, 1e-4);
    ck_assert_double_eq_tol(state.ty, 0.0973, 1e-4);
    field_propagate(-1, 1 / 5000., 0, &state);
    ck_assert_double_lt(hypot(state.x, state.y), 0.02);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, field_has_its_check_values_and_reverses_with_the_polarity);
    tcase_add_test(tests, field_integral_on_the_axis_is_4_153_tesla_metres);
    tcase_add_test(tests, a_particle_reaches_its_known_point_and_comes_back);
}
