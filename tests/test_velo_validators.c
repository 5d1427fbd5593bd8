/* The validators' definitions, on truth, tracks and vertices whose counts are known. */
#include "algorithms/validation/track_checker.h"
#include "formats/bank_kinds.h"
#include "tests/support/built_events.h"

static Truth truth;

/* Particle p has the VELO hits 10 p .. 10 p + 9, and so in the other detectors. */
static uint32_t hit_id(TruthDetector detector, uint32_t hit)
{
    if (detector == TRUTH_VELO)
        return velo_id(hit, 100, 100);
    return bits_put(detector == TRUTH_UT ? LHCB_ID_UT : LHCB_ID_SCIFI, LHCB_ID_DETECTOR) | hit;
}

static void add_particle(TruthParticle particle)
{
    particle.key = (uint32_t)(truth.particles.size / sizeof particle) + 1;
    particle.p = 10000;
    particle.pt = 500;
    for (TruthDetector detector = 0; detector < N_TRUTH_DETECTORS; detector++) {
        particle.first_hit[detector] = (uint32_t)(truth.hit_ids.size / sizeof(uint32_t));
        particle.n_hits[detector] = 10;
        for (uint32_t i = 0; i < 10; i++)
            BYTES_PUT(&truth.hit_ids, uint32_t, hit_id(detector, 10 * (particle.key - 1) + i));
    }
    bytes_append(&truth.particles, &particle, sizeof particle);
}

/* Empties the truth. */
static void begin_event(TrackChecker *checker)
{
    Error err;
    Bytes body = {0};
    SortedBanks sorted = {0};
    uint32_t banks[1000], results[RESULT_DECISIONS] = {0};
    bool has_truth;
    truth_write(&truth, &body);
    ASSERT_OK(banks_sort(&sorted, cursor_over(body.data, body.size), ~0U, &err));
    ck_assert_uint_le(banks_packed_words(&sorted, KIND_TRUTH_PARTICLES), COUNT_OF(banks));
    banks_pack(&sorted, KIND_TRUTH_PARTICLES, banks);
    ASSERT_OK(track_checker_begin(checker, banks, (Events){.results = results}, 0, &has_truth, &err));
    ck_assert(has_truth);
    truth.particles.size = truth.hit_ids.size = 0;
    banks_free(&sorted);
    bytes_free(&body);
}

/* Has `count` hits from `first` on in each detector, and gives how many particles it matches. */
static uint32_t add_track(TrackChecker *checker, const uint32_t spans[N_TRUTH_DETECTORS][2])
{
    uint32_t ids[64], n_ids = 0;
    Match matches[MAX_MATCHES];
    for (TruthDetector detector = 0; detector < N_TRUTH_DETECTORS; detector++)
        for (uint32_t i = 0; i < spans[detector][1]; i++)
            ids[n_ids++] = hit_id(detector, spans[detector][0] + i);
    return track_checker_add(checker, ids, n_ids, matches);
}

static const Category VELO = {"01_velo", IS_VELO, IS_ELECTRON};
static const TrackCheck CHECK = {&VELO, 1, TRUTH_VELO};
static const TruthParticle PION = {.pid = 211, .eta = 3, .has_velo = 1};

START_TEST(a_track_matches_by_seven_hits_in_ten)
{
    static const struct {
        uint32_t spans[N_TRUTH_DETECTORS][2], n_matches;
    } cases[] = {
        {{{3, 10}}, 1},                   /* 7 of 10 */
        {{{4, 10}}, 0},                   /* 6 of 10 */
        {{{8, 3}}, 0},                    /* 2 of 3 */
        {{{0, 5}, {7, 4}}, 1},            /* one foreign UT hit */
        {{{0, 5}, {8, 4}}, 0},            /* two */
        {{{0, 5}, {8, 4}, {3, 10}}, 1},   /* which a long track is allowed */
        {{{0, 5}, {0, 4}, {4, 10}}, 0},   /* but not too few in the SciFi */
        {{{0, 5}, {0, 0}, {10, 10}}, 0},  /* two strangers */
        {{{10, 5}, {0, 0}, {20, 10}}, 2}, /* a mother and her daughter */
    };
    uint64_t counters[TRACK_CHECK_COUNTERS(1)] = {0};
    TrackChecker checker = {&CHECK, counters};
    add_particle(PION);
    add_particle(PION);
    add_particle((TruthParticle){.mother_key = 2});
    begin_event(&checker);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(add_track(&checker, cases[i].spans) == cases[i].n_matches, "case %zu", i);
    track_checker_free(&checker);
}
END_TEST

START_TEST(efficiency_ghosts_clones_and_purity_are_printed_as_allen_does)
{
    uint64_t counters[TRACK_CHECK_COUNTERS(1)] = {0};
    TrackChecker checker = {&CHECK, counters};
    /* Two particles count; the first is found twice. The electron's track is no ghost. */
    add_particle(PION);
    add_particle(PION);
    add_particle((TruthParticle){.pid = -11, .eta = 3, .has_velo = 1});
    add_particle((TruthParticle){.pid = 211, .eta = 5, .has_velo = 1});
    add_particle((TruthParticle){.pid = 211, .eta = 3});
    begin_event(&checker);
    static const uint32_t tracks[][N_TRUTH_DETECTORS][2] = {
        {{0, 4}}, {{6, 5}}, {{20, 10}}, {{15, 10}}, {{0, 10}}};
    for (size_t i = 0; i < 4; i++)
        add_track(&checker, tracks[i]);
    track_checker_end(&checker);
    add_particle(PION);
    begin_event(&checker);
    add_track(&checker, tracks[4]);
    track_checker_end(&checker);
    track_checker_free(&checker);

    char printed[400] = "";
    FILE *text = fmemopen(printed, sizeof printed, "w");
    cJSON *summary = cJSON_CreateObject();
    track_check_report(&CHECK, counters, text, summary);
    fclose(text);
    cJSON_Delete(summary);
    ck_assert_str_eq(
        printed, "TrackChecker output                               :         1/        5  20.00% ghosts\n"
                 "01_velo                                           :         2/        3  66.67% ( 75.00%), "
                 "        1 ( 33.33%) clones, pur  93.33%, hit eff  60.00%\n");
}
END_TEST

START_TEST(vertices_are_counted_as_allen_does)
{
    /* Found: one isolated, one close, and one with too few tracks to count as reconstructible. */
    static const TruthPv true_pvs[] = {
        {20, 0, 0, -60}, {20, 0, 0, 0}, {4, 0, 0, 9}, {3, 0, 0, 40}, {20, 0, 0, 100}};
    static const float made_at[] = {-60, 0, 40, 70};
    Ray rays[COUNT_OF(made_at)][20];
    for (size_t i = 0; i < COUNT_OF(made_at); i++)
        rays_from(rays[i], 20, 0, 0, made_at[i]);
    Bytes bodies[2] = {0};
    append_rays(&bodies[0], (const Ray *)rays, sizeof rays / sizeof(Ray));
    bytes_append(&truth.pvs, true_pvs, sizeof true_pvs);
    truth_write(&truth, &bodies[0]);
    /* Truth that is cut short counts for nothing, and marks its event. */
    append_rays(&bodies[1], rays[0], 20);
    bank_append(&bodies[1], BANK_TRUTH_PVS, 1, 0, (uint32_t[]){1000000000, 7}, 8);
    const Outcome outcome = winnow("--sequence pv --backend cpu --validate -g %s --mdf %s", nominal_folder(),
                                   file_of_events("in.mdf", bodies, 2));
    ASSERT_CONTAINS(outcome.out, "\npv_validator validation:\n"
                                 "All                  :  0.750 (     3/     4)\n"
                                 "Isolated             :  1.000 (     2/     2)\n"
                                 "Close                :  0.500 (     1/     2)\n"
                                 "False rate           :  0.250 (     1/     4)\n"
                                 "Real false rate      :  0.250 (     1/     4)\n"
                                 "Clones               :  0.000 (     0/     3)\n");
    ASSERT_CONTAINS(outcome.out, "marked truth.bad_length: 1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_track_matches_by_seven_hits_in_ten);
    tcase_add_test(tests, efficiency_ghosts_clones_and_purity_are_printed_as_allen_does);
    tcase_add_test(tests, vertices_are_counted_as_allen_does);
}
