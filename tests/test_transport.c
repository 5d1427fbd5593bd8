/* Single particles through the field, the material and the nominal detector. */
#include "simulation/field.h"
#include "simulation/interactions.h"
#include "simulation/nominal.h"
#include "simulation/simulator.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const Substance SILICON = {22, 0.2f};
static FieldMap map;

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(share * (double)count)];
}

START_TEST(steps_through_the_map_follow_the_field)
{
    field_map_build(&map, -1);
    Random random = {1};
    double squares = 0;
    for (int i = 0; i < 200; i++) {
        const double q_over_p = (i % 2 ? 1 : -1) / random_in(&random, 3e3, 20e3);
        const double length = i % 3 ? FIELD_MAP_LONGEST_STEP : 70;
        const TrackState start = {.tx = random_in(&random, -0.15, 0.15), .ty = random_in(&random, -0.2, 0.2)};
        Ray ray = {{0}, vector_unit((Vector){start.tx, start.ty, 1}), field_map_at(&map, (Vector){0})};
        while (ray.position.z < 7800)
            field_map_step(&map, q_over_p, length, &ray);
        TrackState exact = start;
        field_propagate(-1, q_over_p, ray.position.z, &exact);
        const double deflection = fabs(exact.x - start.tx * exact.z);
        squares += pow(hypot(ray.position.x - exact.x, ray.position.y - exact.y) / deflection, 2);
        ck_assert_double_lt(fabs(ray.direction.x / ray.direction.z - exact.tx),
                            1e-3 * fabs(exact.tx - start.tx));
    }
    ck_assert_double_lt(sqrt(squares / 200), 5e-4);
}

/* Sends a particle along z through one plate; the secondaries stay in `event`. */
static Flight cross_plate(int32_t pid, double p, double thickness, SimEvent *event, Random *random)
{
    event_clear(event);
    ITEMS_ADD(Vector, event->collisions, (Vector){0});
    const Particle particle = particle_make(pid, random);
    Flight flight = {{.direction = {0, 0, 1}},           p,     particle.mass, pid, particle.charge,
                     event_add_primary(event, particle), event, random};
    flight_cross(&flight, (Matter){&SILICON, thickness}, 1);
    return flight;
}

START_TEST(scattering_has_highlands_width_and_a_tail)
{
    enum { N = 100000 };
    static double angles[N];
    Random random = {2};
    SimEvent event = {0};
    for (int i = 0; i < N; i++)
        angles[i] = fabs(cross_plate(PID_MUON, 5000, 0.02, &event, &random).ray.direction.x);
    const double highland = 13.6 / 5000 * sqrt(0.02) * (1 + 0.038 * log(0.02));
    ck_assert_double_eq_tol(quantile(angles, N, 0.683), highland, 0.05 * highland);
    ck_assert_double_gt(quantile(angles, N, 0.998), 4.5 * highland); /* a Gaussian has 3.1 */
    event_free(&event);
}

START_TEST(a_radiation_length_means_what_it_says)
{
    enum { N = 40000 };
    Random random = {3};
    SimEvent event = {0};
    double kept = 0, n_converted = 0, n_absorbed = 0;
    for (int i = 0; i < N; i++) {
        kept += cross_plate(PID_ELECTRON, 10e3, 0.1, &event, &random).p / 10e3;
        n_absorbed += cross_plate(PID_PION, 10e3, 0.1, &event, &random).p == 0;
        if (cross_plate(PID_PHOTON, 10e3, 0.1, &event, &random).p > 0 ||
            N_ITEMS(Particle, event.particles) != 3)
            continue;
        const Particle *pair = ITEMS(Particle, event.particles) + 1;
        ck_assert_int_eq(pair[0].pid, -pair[1].pid);
        ck_assert_double_eq_tol(pair[0].momentum.z + pair[1].momentum.z, 10e3, 10);
        n_converted++;
    }
    ck_assert_double_eq_tol(kept / N, exp(-0.1), 0.005);
    ck_assert_double_eq_tol(n_converted / N, 1 - exp(-0.1 * 7 / 9), 0.005);
    ck_assert_double_eq_tol(n_absorbed / N, 0.1 * SILICON.hadronic, 0.003);
    event_free(&event);
}

typedef struct {
    Simulator *simulator;
    Workbench *bench;
    Bytes records;
} Firing;

static Firing firing_begin(Gun gun, float polarity)
{
    Error err;
    SimulationSettings settings = {.generator.gun = gun, .seed = 7, .with_truth = true};
    DetectorSettings detector = nominal_defaults();
    detector.polarity = polarity;
    Geometry geometry;
    Firing firing = {.bench = calloc(1, sizeof(Workbench))};
    ASSERT_OK(process_named("gun", &settings.generator.process, &err));
    ASSERT_OK(nominal_geometry(&detector, &geometry, &err));
    ASSERT_OK(simulator_create(&settings, &geometry, &detector.versions, &firing.simulator, &err));
    geometry_free(&geometry);
    return firing;
}

static const SimEvent *shoot(Firing *firing, uint64_t number)
{
    Error err;
    firing->records.size = 0;
    ASSERT_OK(simulator_event(firing->simulator, number, firing->bench, &firing->records, &err));
    return &firing->bench->event;
}

static void firing_end(Firing *firing)
{
    simulator_destroy(firing->simulator);
    workbench_free(firing->bench);
    free(firing->bench);
    bytes_free(&firing->records);
}

/* Of the first particle; NULL if it has none. */
static const Crossing *first_crossing(const SimEvent *event, Part part)
{
    const Crossing *crossing = ITEMS(Crossing, event->crossings[part]);
    return event->crossings[part].size && crossing->particle == 0 ? crossing : NULL;
}

/* LHCb's full simulation scatters a track by about 45 mm GeV on its way to the SciFi, and takes 19 MeV. */
START_TEST(muons_of_either_charge_bend_scatter_and_slow_under_either_polarity)
{
    enum { N = 400 };
    const float polarity = _i % 2 ? 1 : -1;
    const int charge = _i / 2 ? 1 : -1;
    Firing firing =
        firing_begin((Gun){-charge * PID_MUON, 1, {10e3, 10e3}, {2.6, 3.4}, {-M_PI, M_PI}}, polarity);
    double misses[N], losses[N], n_long = 0, n_in_muon_system = 0;
    for (int i = 0; i < N; i++) {
        const SimEvent *event = shoot(&firing, (uint64_t)i);
        const Particle *muon = ITEMS(Particle, event->particles);
        const Crossing *at = first_crossing(event, PART_SCIFI);
        const Vector p = muon->momentum;
        TrackState vacuum = {muon->position.x, muon->position.y, muon->position.z, p.x / p.z, p.y / p.z};
        field_propagate(polarity, charge / 10e3, at ? at->position.z : 7826, &vacuum);
        ck_assert_double_gt((vacuum.tx - p.x / p.z) * charge * -polarity, 0.1);
        misses[i] = at ? at->position.x - vacuum.x : 0;
        losses[i] = at ? 10e3 - at->p : 0;
        n_long += ITEMS(TruthParticle, firing.bench->truth.particles)->is_long;
        n_in_muon_system += N_ITEMS(FiredChannel, firing.bench->response.fired) >= MUON_STATIONS;
    }
    ck_assert_double_eq_tol(quantile(misses, N, 0.5), 0, 1.2);
    ck_assert_double_eq_tol((quantile(misses, N, 0.84) - quantile(misses, N, 0.16)) / 2, 4.7, 0.9);
    ck_assert_double_eq_tol(quantile(losses, N, 0.5), 19, 4);
    ck_assert_double_gt(n_long / N, 0.93);
    ck_assert_double_gt(n_in_muon_system / N, 0.85);
    firing_end(&firing);
}

START_TEST(a_strange_particle_flies_for_its_lifetime_and_marks_its_daughters)
{
    enum { N = 1000 };
    Firing firing = firing_begin((Gun){PID_KS, 1, {5e3, 5e3}, {3, 3}, {0, 1}}, -1);
    double flight = 0, n_marked = 0;
    for (int i = 0; i < N; i++) {
        const Particle *all = ITEMS(Particle, shoot(&firing, (uint64_t)i)->particles);
        flight += vector_length(vector_add(all[1].position, -1, all[0].position));
        const Bytes *recorded = &firing.bench->truth.particles;
        for (uint32_t k = 0; k < N_ITEMS(TruthParticle, *recorded); k++) {
            const TruthParticle *particle = ITEMS(TruthParticle, *recorded) + k;
            ck_assert_int_eq(particle->from_strange, particle->mother_key == 0);
            n_marked += particle->from_strange;
        }
    }
    ck_assert_double_eq_tol(flight / N, 26.844 * 5e3 / 497.611, 30);
    ck_assert_double_eq_tol(n_marked / N, 2 * 0.693, 0.12);
    firing_end(&firing);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, steps_through_the_map_follow_the_field);
    tcase_add_test(tests, scattering_has_highlands_width_and_a_tail);
    tcase_add_test(tests, a_radiation_length_means_what_it_says);
    tcase_add_loop_test(tests, muons_of_either_charge_bend_scatter_and_slow_under_either_polarity, 0, 4);
    tcase_add_test(tests, a_strange_particle_flies_for_its_lifetime_and_marks_its_daughters);
}
