/* VELO tracks and primary vertices: known answers, and floors on simulated and on LHCb's events. */
#include "tests/support/built_events.h"

static const char KEEPING[] =
    "{'include': ['pv'], 'algorithms': {'odin_decode': {}, 'keep_velo': {}}, 'run': ['keep_velo']}";

static Bytes event_of(uint32_t number, const Ray *rays, size_t count)
{
    Bytes body = {0};
    append_odin(&body, (Odin){.event_low = number});
    append_rays(&body, rays, count);
    return body;
}

static void reconstruct(const char *backend, Bytes *bodies, size_t count)
{
    RunSettings settings = nominal_settings(KEEPING, file_of_events("in.mdf", bodies, count));
    settings.backend = backend;
    ck_assert_double_eq(summary_number(trigger_run(&settings), "events/marked"), 0);
}

static size_t n_tracks_of(size_t event)
{
    return kept_velo[event].tracks.size / sizeof(VeloTrack);
}

static const VeloTrack *track_along(size_t event, const Ray *ray)
{
    const VeloTrack *tracks = (const VeloTrack *)kept_velo[event].tracks.data;
    for (const VeloTrack *track = tracks; track < tracks + n_tracks_of(event); track++)
        if (hypotf(track->tx - ray->tx, track->ty - ray->ty) < 4e-4f &&
            hypotf(track->x + track->tx * (ray->z - track->z) - ray->x,
                   track->y + track->ty * (ray->z - track->z) - ray->y) < 0.04f)
            return track;
    return NULL;
}

START_TEST(a_straight_track_is_found_whole_and_placed_nearest_the_beam)
{
    /* In each quadrant, across the seam of the azimuth, backwards, from far upstream and far from the beam.
     */
    static const Ray rays[] = {
        {0, 0, 0, 0.05f, 0.03f},    {0, 0, 20, -0.1f, 0.02f}, {0, 0, -30, -0.02f, -0.015f},
        {0, 0, 5, 0.2f, -0.1f},     {0, 0, 0, 0, -0.06f},     {0, 0, 60, 0.08f, 0.05f, true},
        {0, 0, -400, 0.02f, 0.01f}, {0, 2, 10, 0.07f, 0},     {0, 25, 0, 0.03f, 0}};
    Bytes bodies[COUNT_OF(rays)];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++)
        bodies[i] = event_of(i, &rays[i], 1);
    reconstruct(test_backends()[_i], bodies, COUNT_OF(rays));
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        const VeloTrack *track = track_along(i, &rays[i]);
        ck_assert_msg(track && n_tracks_of(i) == 1, "ray %zu gives %zu tracks", i, n_tracks_of(i));
        ck_assert_uint_eq(track->n_hits, kept_velo[i].hits.size / sizeof(KeptHit));
        ck_assert_uint_eq(track->is_backward, rays[i].is_backward);
        ck_assert_float_eq_tol(track->z, rays[i].z, 3);
        ck_assert(track->position_variance > 0 && track->slope_variance > 0);
        ck_assert_uint_eq(kept_velo[i].pvs.size, 0);
    }
}
END_TEST

START_TEST(vertices_are_found_where_their_tracks_meet)
{
    enum { N_VERTICES = 4, N_EACH = 20, N_RAYS = N_VERTICES * N_EACH };
    static const float z[N_VERTICES] = {-70, -1.5f, 1.5f, 55};
    Ray rays[N_RAYS];
    for (size_t i = 0; i < N_VERTICES; i++)
        rays_from(rays + i * N_EACH, N_EACH, 0.04f, -0.03f, z[i]);
    Bytes bodies[] = {event_of(0, rays, 0), event_of(1, rays, N_RAYS)};
    reconstruct(test_backends()[_i], bodies, 2);
    ck_assert(n_tracks_of(0) == 0 && kept_velo[0].pvs.size == 0);
    ck_assert_uint_eq(n_tracks_of(1), N_RAYS);
    for (size_t i = 0; i < N_RAYS; i++)
        ck_assert_msg(track_along(1, &rays[i]), "ray %zu", i);
    ck_assert_uint_eq(kept_velo[1].pvs.size, N_VERTICES * sizeof(Pv));
    for (size_t i = 0; i < N_VERTICES; i++) {
        const Pv *pv = (const Pv *)kept_velo[1].pvs.data + i;
        ck_assert(hypotf(pv->x - 0.04f, pv->y + 0.03f) < 0.01f && fabsf(pv->z - z[i]) < 0.05f);
        ck_assert_float_eq_tol(pv->n_tracks, N_EACH, 1);
    }
}
END_TEST

START_TEST(the_manual_s_example_is_the_one_compiled_and_it_filters)
{
    const Ray steep[] = {{0, 0, 0, 0.15f, 0.02f}, {0, 0, 0, 0.05f, 0.03f}, {0, 0, 0, -0.1f, 0.1f}};
    Bytes bodies[] = {event_of(0, steep, 2), event_of(1, steep, 3), event_of(2, steep, 0)};
    const char *manual = text_of("%s/docs/algorithms.md", WINNOW_SOURCE_DIR);
    const char *first_block = "awk '/^```/ && on {exit} on; /^```%s$/ {on = 1}' %s";
    ck_assert_int_eq(shell(text_of("%s | cmp - %s/tests/algorithms/steep_tracks.c",
                                   text_of(first_block, "c", manual), WINNOW_SOURCE_DIR))
                         .status,
                     0);
    RunSettings settings = nominal_settings(shell(text_of(first_block, "json", manual)).out,
                                            file_of_events("in.mdf", bodies, 3));
    settings.backend = test_backends()[_i];
    settings.output_file = scratch_path("out.mdf");
    trigger_run(&settings);
    ck_assert_str_eq(event_numbers(settings.output_file), "1");
}
END_TEST

static double velo_number(const cJSON *summary, const char *path)
{
    return summary_number(summary, text_of("validators/velo_validator/%s", path));
}

static double pv_number(const cJSON *summary, const char *path)
{
    return summary_number(summary, text_of("validators/pv_validator/%s", path));
}

/* Allen, on the same 19 events: 1866 of 1891 VELO and 1062 of 1065 long particles, 43 clones, 32 ghosts among
 * 4586 tracks, 91 of 98 vertices and none false. */
START_TEST(lhcb_s_events_are_reconstructed_at_least_as_well_as_by_allen)
{
    RunSettings settings = trigger_settings("pv", text_of("%s,%s", data_path("data/events/reference.mdf"),
                                                          data_path("data/events/tracking_only.mdf")));
    settings.validate = true;
    if (_i)
        settings_override(&settings, "velo_decode.type=velo_superpixel_decode");
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(velo_number(summary, "categories/01_velo/particles"), 1891);
    ck_assert_double_eq(velo_number(summary, "categories/02_long/particles"), 1065);
    ck_assert_double_eq(pv_number(summary, "all/of"), 98);
    ck_assert_double_ge(velo_number(summary, "categories/01_velo/found"), 1866);
    ck_assert_double_ge(velo_number(summary, "categories/02_long/found"), 1062);
    ck_assert_double_le(velo_number(summary, "categories/01_velo/clones"), 43.0 / 2);
    ck_assert_double_le(velo_number(summary, "ghosts") / velo_number(summary, "tracks"), 32.0 / 4586);
    ck_assert_double_ge(pv_number(summary, "all/count"), 91 - 2);
    ck_assert_double_le(pv_number(summary, "false/count"), 1);
    for (int axis = 0; axis < 3; axis++)
        ck_assert_double_eq_tol(pv_number(summary, text_of("pull_widths/%d", axis)), 1, 0.3);
}
END_TEST

static const cJSON *validate_simulated(const char *simulation)
{
    RunSettings settings = trigger_settings("hlt1_velo", simulate_file(simulation));
    settings.geometry = NULL;
    settings.validate = true;
    settings_override(&settings, "gec.max_scifi_clusters=1000000");
    settings_override(&settings, "gec.max_ut_clusters=1000000");
    settings_override(&settings, "Hlt1VeloMicroBias.cuts.prompt=beam_distance < 0.1");
    settings_override(&settings, "Hlt1VeloMicroBias.min_candidates=60");
    settings_override(&settings, "Hlt1VeloMicroBias.post_scaler=1");
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 0);
    return summary;
}

static double long_efficiency(const cJSON *summary)
{
    return velo_number(summary, "categories/02_long/found") /
           velo_number(summary, "categories/02_long/particles");
}

START_TEST(a_beam_displaced_by_a_millimetre_changes_no_efficiency_or_rate)
{
    double pvs[2], tracks[2], accepted[2];
    for (int i = 0; i < 2; i++) {
        const cJSON *summary =
            validate_simulated(text_of("-n 100 --pileup 4 --beam %s", i ? "0.8,-0.6" : "0,0"));
        pvs[i] = pv_number(summary, "all/count") / pv_number(summary, "all/of");
        tracks[i] = long_efficiency(summary);
        accepted[i] = summary_number(summary, "lines/Hlt1VeloMicroBias/accepted");
    }
    ck_assert(pvs[0] > 0.92 && tracks[0] > 0.99 && accepted[0] > 30 && accepted[0] < 90);
    ck_assert_double_eq_tol(pvs[1], pvs[0], 0.03);
    ck_assert_double_eq_tol(tracks[1], tracks[0], 0.005);
    ck_assert_double_eq_tol(accepted[1], accepted[0], 7);
}
END_TEST

START_TEST(an_event_ten_times_busier_is_reconstructed_in_full)
{
    const cJSON *summary = validate_simulated("-n 2 --pileup 76");
    ck_assert_double_gt(velo_number(summary, "tracks"), 4000);
    ck_assert_double_gt(long_efficiency(summary), 0.95);
    ck_assert_double_gt(pv_number(summary, "all/count"), 0.5 * pv_number(summary, "all/of"));
}
END_TEST

START_TEST(a_busy_event_that_does_not_fit_leaves_its_neighbours_unchanged)
{
    const char *usual = simulate_file("-n 3 --pileup 3"),
               *busy = simulate_file("-n 1 --first-event 50 --pileup 76");
    RunSettings settings = nominal_settings("hlt1_velo", text_of("%s,%s", usual, usual));
    settings.validate = true;
    settings_override(&settings, "gec.max_scifi_clusters=1000000");
    settings_override(&settings, "gec.max_ut_clusters=1000000");
    settings.slice_events = 1;
    const cJSON *summary = trigger_run(&settings);
    const double n_tracks = velo_number(summary, "tracks"),
                 n_selected = summary_number(summary, "events/selected");
    settings.device_megabytes = 1.5e-6 * summary_number(summary, "memory/device_peak_bytes");
    settings.mdf = text_of("%s,%s,%s", usual, busy, usual);
    settings.slice_events = 7;
    summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/no_memory"), 1);
    ck_assert_double_eq(summary_number(summary, "events/selected"), n_selected + 1);
    ck_assert_double_eq(velo_number(summary, "tracks"), n_tracks);
}
END_TEST

START_TEST(the_global_event_cut_may_reject_a_whole_slice)
{
    static const char *const cuts[] = {"gec.max_scifi_clusters=100", "gec.max_ut_clusters=10"};
    RunSettings settings = nominal_settings("hlt1_velo", simulate_file("-n 5"));
    settings.backend = test_backends()[_i / 2];
    settings.validate = true;
    settings.engine = MULTI_ALLOC;
    settings_override(&settings, cuts[_i % 2]);
    settings_override(&settings, "Hlt1Passthrough.pre_scaler=1");
    settings_override(&settings, "Hlt1GECPassthrough.pre_scaler=1");
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "lines/Hlt1Passthrough/accepted"), 5);
    ck_assert_double_eq(summary_number(summary, "lines/Hlt1GECPassthrough/accepted"), 0);
    ck_assert_double_eq(velo_number(summary, "tracks") + pv_number(summary, "all/of"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    const int n_backends = n_test_backends();
    tcase_add_loop_test(tests, a_straight_track_is_found_whole_and_placed_nearest_the_beam, 0, n_backends);
    tcase_add_loop_test(tests, vertices_are_found_where_their_tracks_meet, 0, n_backends);
    tcase_add_loop_test(tests, the_manual_s_example_is_the_one_compiled_and_it_filters, 0, n_backends);
    if (have_data())
        tcase_add_loop_test(tests, lhcb_s_events_are_reconstructed_at_least_as_well_as_by_allen, 0, 2);
    tcase_add_test(tests, a_beam_displaced_by_a_millimetre_changes_no_efficiency_or_rate);
    tcase_add_test(tests, an_event_ten_times_busier_is_reconstructed_in_full);
    tcase_add_test(tests, a_busy_event_that_does_not_fit_leaves_its_neighbours_unchanged);
    tcase_add_loop_test(tests, the_global_event_cut_may_reject_a_whole_slice, 0, 2 * n_backends);
}
