/* Random numbers, the tables of particles, decays and collisions. */
#include "simulation/decay.h"
#include "simulation/generator.h"
#include "tests/support/support.h"

#include <stdlib.h>

typedef struct {
    double n, sum, squares;
} Moments;

static void add(Moments *moments, double value)
{
    moments->n++;
    moments->sum += value;
    moments->squares += value * value;
}

/* The mean within 4 standard errors, and the width within `tolerance` of itself. */
static void assert_moments(Moments moments, double mean, double width, double tolerance)
{
    const double found = moments.sum / moments.n;
    ck_assert_double_eq_tol(found, mean, 4 * width / sqrt(moments.n));
    ck_assert_double_eq_tol(sqrt(moments.squares / moments.n - found * found), width, tolerance * width);
}

START_TEST(distributions_have_their_means_widths_and_tails)
{
    Random random = {1};
    Moments gaussian = {0}, far_tail = {0}, few = {0}, many = {0}, gamma = {0}, direction = {0};
    for (int i = 0; i < 1000000; i++) {
        const double x = random_gaussian(&random);
        add(&gaussian, x);
        add(&far_tail, fabs(x) > 3.6);
        add(&few, random_poisson(&random, 0.3));
        if (i % 50 == 0) {
            add(&many, random_poisson(&random, 900));
            add(&gamma, random_gamma(&random, 1.3));
            add(&direction, random_direction(&random).x);
        }
    }
    assert_moments(gaussian, 0, 1, 0.003);
    assert_moments(far_tail, 3.18e-4, sqrt(3.18e-4), 0.12);
    assert_moments(few, 0.3, sqrt(0.3), 0.01);
    assert_moments(many, 900, 30, 0.02);
    assert_moments(gamma, 1.3, sqrt(1.3), 0.04);
    assert_moments(direction, 0, sqrt(1. / 3), 0.02);
}

static void assert_allowed(const Decay *decay)
{
    int charge = 0;
    double mass = 0;
    for (int i = 0; i < MAX_DAUGHTERS && decay->daughters[i]; i++) {
        charge += species_charge(decay->daughters[i]);
        mass += species_of(decay->daughters[i])->mass;
    }
    ck_assert_msg(charge == species_charge(decay->parent), "a decay of %d changes its charge", decay->parent);
    ck_assert_double_lt(mass, species_of(decay->parent)->mass);
}

START_TEST(each_unstable_species_has_allowed_decays_that_add_up)
{
    for (const Species *species = SPECIES; species < SPECIES + N_SPECIES; species++) {
        double total = 0;
        for (const Decay *decay = DECAYS; decay < DECAYS + N_DECAYS; decay++)
            if (decay->parent == species->pid) {
                assert_allowed(decay);
                total += decay->share;
            }
        ck_assert_msg(fabs(total - (isfinite(species->c_tau) ? 1 : 0)) < 1e-4, "%s: %g", species->name,
                      total);
    }
}

/* Of the particles from `first` to before `end`. */
static double joint_mass(const Particle *first, const Particle *end, Vector *momentum)
{
    double energy = 0;
    *momentum = (Vector){0};
    for (; first < end; first++) {
        energy += energy_of(vector_length(first->momentum), first->mass);
        *momentum = vector_add(*momentum, 1, first->momentum);
    }
    return sqrt(energy * energy - vector_dot(*momentum, *momentum));
}

static const Particle *decay_alone(SimEvent *event, int32_t pid, const Decay *decay, Vector momentum,
                                   Random *random)
{
    event_clear(event);
    ITEMS_ADD(Vector, event->collisions, (Vector){0});
    event_add_primary(event, particle_make(pid, random));
    decay_particle(event, 0, decay, (Vector){0}, momentum, random);
    return ITEMS(Particle, event->particles);
}

START_TEST(every_decay_keeps_energy_momentum_and_charge)
{
    Random random = {2};
    SimEvent event = {0};
    for (size_t i = 0; i < 20 * N_DECAYS; i++) {
        const Decay *decay = &DECAYS[i / 20];
        const Vector momentum = vector_scale(30e3, random_direction(&random));
        const Particle *all =
            decay_alone(&event, species_conjugate(decay->parent, i % 2 ? 1 : -1), decay, momentum, &random);
        const Particle *end = all + N_ITEMS(Particle, event.particles);
        Vector total;
        ck_assert_double_eq_tol(joint_mass(all + 1, end, &total), all->mass, 1e-3);
        ck_assert_double_lt(vector_length(vector_add(total, -1, momentum)), 1e-3);
        int charge = 0;
        for (const Particle *daughter = all + 1; daughter < end; daughter++)
            charge += daughter->charge;
        ck_assert_int_eq(charge, all->charge);
    }
    event_free(&event);
}

/* With massless daughters, each pair's squared mass is spread as the side of a flat triangle. */
START_TEST(three_body_decays_fill_phase_space_evenly)
{
    const Decay decay = {PID_PI0, 1, {PID_PHOTON, PID_PHOTON, PID_PHOTON}};
    Random random = {3};
    SimEvent event = {0};
    Moments pairs[2] = {0};
    for (int i = 0; i < 20000; i++) {
        const Particle *all = decay_alone(&event, PID_PI0, &decay, (Vector){0, 0, 500}, &random);
        Vector total;
        for (int k = 0; k < 2; k++)
            add(&pairs[k], pow(joint_mass(all + 1 + k, all + 3 + k, &total) / all->mass, 2));
    }
    assert_moments(pairs[0], 1. / 3, sqrt(1. / 18), 0.02);
    assert_moments(pairs[1], 1. / 3, sqrt(1. / 18), 0.02);
    event_free(&event);
}

START_TEST(collisions_follow_the_pileup_and_the_beam)
{
    const Generator generator = {PROCESSES, 2.5};
    SimEvent event = {0};
    Moments count = {0}, x = {0}, y = {0}, z = {0}, charge = {0}, pion_pt = {0};
    for (uint64_t number = 0; number < 2000; number++) {
        generator_fill(&generator, (Beamline){1, -0.5f}, random_branch((Random){4}, number), &event);
        add(&count, N_ITEMS(Vector, event.collisions));
        for (uint32_t i = 0; i < N_ITEMS(Vector, event.collisions); i++) {
            add(&x, ITEMS(Vector, event.collisions)[i].x);
            add(&y, ITEMS(Vector, event.collisions)[i].y);
            add(&z, ITEMS(Vector, event.collisions)[i].z);
        }
        for (uint32_t i = 0; i < N_ITEMS(Particle, event.particles); i++) {
            const Particle *particle = ITEMS(Particle, event.particles) + i;
            if (abs(particle->pid) == PID_PION) {
                add(&charge, particle->charge);
                add(&pion_pt, vector_transverse(particle->momentum));
            }
        }
    }
    assert_moments(count, 2.5, sqrt(2.5), 0.06);
    assert_moments(x, 1, 0.027, 0.04);
    assert_moments(y, -0.5, 0.027, 0.04);
    assert_moments(z, 0, 62, 0.04);
    assert_moments(charge, 0, 1, 0.01);
    ck_assert_double_eq_tol(pion_pt.sum / pion_pt.n, 457, 5);
    event_free(&event);
}

START_TEST(a_signal_ends_in_the_acceptance_with_its_parents_mass)
{
    const Generator generator = {&PROCESSES[_i], 0};
    const Decay *chain = generator.process->chain;

    assert_allowed(chain);
    SimEvent event = {0};
    Moments sign = {0};
    for (uint64_t number = 0; number < 200; number++) {
        generator_fill(&generator, (Beamline){0}, random_branch((Random){5}, number), &event);
        const Particle *all = ITEMS(Particle, event.particles);
        Particle ends[MAX_DAUGHTERS];
        int n = 0;
        for (uint32_t i = 0; i < N_ITEMS(Particle, event.particles); i++)
            if (all[i].signal && !all[i].decayed) {
                const double slope = vector_transverse(all[i].momentum) / all[i].momentum.z;
                ck_assert(slope >= 0.01 && slope <= tan(0.4) && n < MAX_DAUGHTERS);
                ends[n++] = all[i];
            }
        Vector total;
        ck_assert_int_eq(abs(all->pid), chain->parent);
        ck_assert_double_eq_tol(joint_mass(ends, ends + n, &total), all->mass, 0.01);
        ck_assert_double_eq_tol(vector_length(vector_add(ends->position, -1, all->position)),
                                all->c_t * vector_length(total) / all->mass, 1e-3);
        add(&sign, all->pid > 0 ? 1 : -1);
    }
    if (species_of(chain->parent)->antiname)
        assert_moments(sign, 0, 1, 0.05);
    event_free(&event);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, distributions_have_their_means_widths_and_tails);
    tcase_add_test(tests, each_unstable_species_has_allowed_decays_that_add_up);
    tcase_add_test(tests, every_decay_keeps_energy_momentum_and_charge);
    tcase_add_test(tests, three_body_decays_fill_phase_space_evenly);
    tcase_add_test(tests, collisions_follow_the_pileup_and_the_beam);
    /* All but the first and the last are signals. */
    tcase_add_loop_test(tests, a_signal_ends_in_the_acceptance_with_its_parents_mass, 1,
                        (int)N_PROCESSES - 1);
}
