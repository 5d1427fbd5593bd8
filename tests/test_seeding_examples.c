/* Seeds and matched tracks of particles that cross the field and never scatter. */
#include "algorithms/seeding/seeds.h"
#include "simulation/field.h"
#include "tests/algorithms/keep_seeds.h"
#include "tests/support/built_events.h"
#include "tests/support/decoders.h"

/* From the origin, with the magnet down. */
typedef struct {
    float tx, ty, q_over_p;
    uint32_t missing_layers; /* a bit for each SciFi layer that does not see it */
} Particle;

static TrackState state_at(const Particle *particle, double z)
{
    TrackState state = {0, 0, 0, particle->tx, particle->ty};
    field_propagate(-1, particle->q_over_p, z, &state);
    return state;
}

static void fire_cell(const ScifiGeometry *scifi, const Particle *particle, uint32_t layer, Bytes *cells)
{
    const double y = state_at(particle, scifi->layer_z[layer]).y;
    const TrackState state = state_at(particle, scifi->layer_z[layer] + scifi->layer_dzdy[layer] * y);
    for (uint32_t slot = 0; slot < SCIFI_MAT_SLOTS; slot++) {
        const uint32_t channel = scifi_mat_channel(slot);
        if (!scifi_channel_exists(channel) || scifi_zone(channel) != 2 * layer + (y > 0))
            continue;
        const ScifiMat *mat = &scifi->mats[slot];
        const uint32_t cell = scifi_cell_at(mat, scifi_point_u(mat, (float)state.x, (float)state.y));
        const FiredChannel fired = {channel + cell, 100};
        if (cell != NO_INDEX)
            bytes_append(cells, &fired, sizeof fired);
    }
}

/* One event, whose VELO sees the first `n_in_velo`. Gives the number of SciFi hits. */
static size_t reconstruct(const Particle *particles, size_t count, size_t n_in_velo)
{
    const ScifiGeometry *scifi = &nominal_detectors(DETECTOR_SCIFI, SCIFI_PAIR_VERSION)->scifi;
    Bytes body = {0}, cells = {0};
    Ray rays[8];
    for (size_t i = 0; i < count; i++) {
        rays[i] = (Ray){0, 0, 0, particles[i].tx, particles[i].ty};
        for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
            if (!(particles[i].missing_layers >> layer & 1))
                fire_cell(scifi, &particles[i], layer, &cells);
    }
    const size_t n_cells = cells.size / sizeof(FiredChannel);
    append_rays(&body, rays, n_in_velo);
    scifi_encode(&body, scifi, SCIFI_PAIR_VERSION, (FiredChannel *)cells.data, n_cells);
    bytes_free(&cells);
    const RunSettings settings = nominal_settings(
        json_of("{'include': ['matching'], 'algorithms': {'keep_seeds': {}}, 'run': ['keep_seeds']}"),
        file_of_events("event.mdf", &body, 1));
    trigger_run(&settings);
    return n_cells;
}

static size_t n_seeds(void)
{
    return kept_seeds.size / sizeof(Seed);
}

static size_t n_tracks(void)
{
    return kept_matched_tracks.size / sizeof(LongTrack);
}

static const Particle EXAMPLES[] = {
    {0.03f, 0.05f, 1 / 20000.0f}, {-0.03f, -0.05f, -1 / 20000.0f}, {0.1f, -0.08f, -1 / 5000.0f},
    {-0.05f, 0.1f, 1 / 2500.0f},  {0.02f, 0.2f, 1 / 15000.0f},     {0.04f, 0.03f, -1 / 150000.0f},
};

START_TEST(a_particle_gives_its_path_its_charge_and_its_momentum)
{
    const Particle *particle = &EXAMPLES[_i];
    const size_t n_hits = reconstruct(particle, 1, 1);
    ck_assert_int_eq(n_seeds(), 1);
    ck_assert_int_eq(n_tracks(), 1);
    const Seed *seed = (const Seed *)kept_seeds.data;
    const TrackState middle = state_at(particle, SEED_Z), end = state_at(particle, LONG_STATE_Z);
    ck_assert_int_eq(seed->quality.n_hits, n_hits);
    ck_assert_double_eq_tol(seed->path.x, middle.x, 0.3);
    ck_assert_double_eq_tol(seed->path.y, middle.y, 3);
    ck_assert_double_eq_tol(seed->path.tx, middle.tx, 1e-3);
    const LongTrack *track = (const LongTrack *)kept_matched_tracks.data;
    ck_assert_double_eq_tol(track->x, end.x, 0.3);
    ck_assert_double_eq_tol(track->y, end.y, 4);
    ck_assert_double_eq_tol(track->ty, end.ty, 4e-3);
    /* The momentum allows for an energy loss that these particles do not have. */
    ck_assert_double_eq_tol(track->q_over_p / particle->q_over_p, 1, 0.015);
    ck_assert_mem_eq(track->scifi_ids, seed->ids, sizeof seed->ids);
}
END_TEST

START_TEST(any_one_layer_may_be_empty)
{
    const Particle particle = {0.037f, 0.05f, 1 / 4000.0f, 1U << _i};
    ck_assert_int_eq(reconstruct(&particle, 1, 1), SCIFI_LAYERS - 1);
    ck_assert_int_eq(n_tracks(), 1);
    ck_assert_int_eq(((const Seed *)kept_seeds.data)->ids[_i], 0);
}
END_TEST

START_TEST(a_stiff_track_needs_nine_hits_and_all_three_stations)
{
    Particle particle = EXAMPLES[0];
    particle.missing_layers = 1U << 0 | 1U << 5 | 1U << 11;
    ck_assert_int_eq(reconstruct(&particle, 1, 1), 9);
    ck_assert_int_eq(n_seeds(), 1);
    particle.missing_layers |= 1U << 9;
    reconstruct(&particle, 1, 1);
    ck_assert_int_eq(n_seeds(), 0);
    particle.missing_layers = 1U << 0 | 1U << 3;
    reconstruct(&particle, 1, 1);
    ck_assert_int_eq(n_seeds(), 0);
}
END_TEST

START_TEST(only_what_both_detectors_see_becomes_a_long_track)
{
    for (size_t n_in_velo = 0; n_in_velo <= COUNT_OF(EXAMPLES); n_in_velo += 3) {
        reconstruct(EXAMPLES, COUNT_OF(EXAMPLES), n_in_velo);
        ck_assert_int_eq(n_seeds(), COUNT_OF(EXAMPLES));
        ck_assert_int_eq(n_tracks(), n_in_velo);
    }
    const Particle stopped = {0.03f, 0.05f, 1 / 20000.0f, (1U << SCIFI_LAYERS) - 1};
    ck_assert_int_eq(reconstruct(&stopped, 1, 1), 0);
    ck_assert_int_eq(n_seeds() + n_tracks(), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_particle_gives_its_path_its_charge_and_its_momentum, 0, COUNT_OF(EXAMPLES));
    tcase_add_loop_test(tests, any_one_layer_may_be_empty, 0, SCIFI_LAYERS);
    tcase_add_test(tests, a_stiff_track_needs_nine_hits_and_all_three_stations);
    tcase_add_test(tests, only_what_both_detectors_see_becomes_a_long_track);
}
