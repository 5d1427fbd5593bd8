/* Two-track vertices: known answers, the network, and the simulated signals with their mass peaks. */
#include "algorithms/vertices/two_track_network.h"
#include "algorithms/vertices/vertex_variables.h"
#include "tests/support/built_events.h"

#include <stdlib.h>

/* Through the point, and described 50 mm before it. */
static ChargedParticle particle_through(float x, float y, float z, float tx, float ty, float p)
{
    return (ChargedParticle){{x - 50 * tx, y - 50 * ty, z - 50, tx, ty, 1 / p, .position_variance = 1e-4f},
                             p};
}

START_TEST(two_tracks_give_their_vertex_mass_and_flight)
{
    /* They cross in x at z = 20, and pass 0.02 mm apart in y. */
    const ChargedParticle one = particle_through(0.3f, 0.41f, 20, 0.05f, 0, 10000);
    const ChargedParticle other = particle_through(0.3f, 0.39f, 20, -0.05f, 0, 10000);
    const Pv pvs[] = {{5, 0, 0}, {0, 0, 8, 1e-4f, 0, 1e-4f, 0, 0, 0.01f}};
    Vertex vertex;
    vertex_fit(&vertex, &one, &other);
    vertex_add_momenta(&vertex, &one, &other);
    vertex_add_flight(&vertex, pvs, 2);
    const float pairs[][2] = {{vertex.x, 0.3f},
                              {vertex.y, 0.4f},
                              {vertex.z, 20},
                              {vertex.doca, 0.02f},
                              {vertex.chi2, 2},
                              {vertex.p, 19975.05f},
                              {vertex.pv_z, 8},
                              {vertex.ip, 0.5f},
                              {vertex.dz, 12},
                              {vertex.drho, 0.5f},
                              {vertex.fd, 12.0104f},
                              {vertex.dira, 0.999133f},
                              {vertex.p_across, 831.57f},
                              {vertex.fd_chi2, 0.25f / 1.5e-4f + 144 / 0.03f},
                              {pair_mass(1e4f, PION_MASS, 1e4f, PION_MASS, vertex.chord2), 1037.03f}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        ck_assert_msg(fabsf(pairs[i][0] / pairs[i][1] - 1) < 1e-4f, "%zu: %g, expected %g", i, pairs[i][0],
                      pairs[i][1]);
    vertex_add_flight(&vertex, pvs, 0);
    ck_assert(vertex.pv_z == NO_PV_Z && vertex.ip == -1 && vertex.fd == 0);
    ck_assert_float_eq(particle_approach(&one, &one).distance, -1);
    /* Two electrons of 50 GeV, 0.2 mrad apart. */
    ck_assert_float_eq_tol(pair_mass(5e4f, ELECTRON_MASS, 5e4f, ELECTRON_MASS, 4e-8f), 10.052f, 0.001f);
}
END_TEST

START_TEST(the_flight_chi2_inverts_the_whole_covariance)
{
    const Vertex vertex = {1, -2, 30, .tx = 0.04f, .ty = -0.07f, .variance = 2e-4f, .zz = 0.3f};
    const Pv pv = {0.1f, 0.05f, 3, 2e-4f, 4e-5f, 3e-4f, 5e-4f, -3e-4f, 0.01f};
    const double slopes[] = {vertex.tx, vertex.ty, 1};
    double flight[] = {vertex.x - pv.x, vertex.y - pv.y, vertex.z - pv.z}, expected = 0;
    double sum[3][3] = {{pv.xx + vertex.variance, pv.xy, pv.xz},
                        {pv.xy, pv.yy + vertex.variance, pv.yz},
                        {pv.xz, pv.yz, pv.zz}};
    for (int i = 0; i < 9; i++)
        sum[i / 3][i % 3] += vertex.zz * slopes[i / 3] * slopes[i % 3];
    for (int i = 0; i < 3; i++) {
        expected += flight[i] * flight[i] / sum[i][i];
        for (int j = i + 1; j < 3; j++) {
            const double factor = sum[j][i] / sum[i][i];
            flight[j] -= factor * flight[i];
            for (int k = 0; k < 3; k++)
                sum[j][k] -= factor * sum[i][k];
        }
    }
    ck_assert_double_eq_tol(flight_chi2(&vertex, &pv) / expected, 1, 1e-4);
}
END_TEST

START_TEST(every_pair_comes_once)
{
    for (uint32_t count = 0; count < 12; count++) {
        bool seen[12][12] = {0};
        for (uint32_t i = 0; i < pair_count(count); i++) {
            const IndexPair pair = pair_at(i, count);
            ck_assert(pair.low < pair.high && pair.high < count && !seen[pair.low][pair.high]);
            seen[pair.low][pair.high] = true;
        }
    }
}
END_TEST

START_TEST(allens_model_gives_its_known_responses)
{
    static const float rows[][5] = {{1000, 5000, 1, 100, 0.993916f},
                                    {300, 3000, 1, 30, 0.966213f},
                                    {100, 2500, 2, 20, 0.910760f},
                                    {30, 1500, 5, 6, 0.131339f}};
    Error err;
    TwoTrackNetwork network;
    Bytes file = read_whole(data_path("data/parameters/two_track_mva_model.json")), weights = {0};
    ASSERT_OK(two_track_network_read(&file, &network, &weights, &err));
    float values[TWO_TRACK_MAX_WIDTH][CHUNK] = {0}, responses[CHUNK];
    for (uint32_t k = 0; k < COUNT_OF(rows); k++)
        two_track_inputs(values, k, rows[k][0], rows[k][1], rows[k][2], rows[k][3]);
    two_track_responses(&network, (const float *)weights.data, values, responses);
    for (uint32_t k = 0; k < COUNT_OF(rows); k++)
        ck_assert_float_eq_tol(responses[k], rows[k][4], 1e-5f);
    ck_assert_float_eq_tol(network.threshold, 0.92385f, 1e-5f);
    bytes_free(&file);
    bytes_free(&weights);
}
END_TEST

START_TEST(a_model_under_params_is_used_and_a_wrong_one_refused)
{
    static const char model[] =
        "{'sigmanet.sigma': [0], 'nominal_cut': 0.5, 'n.0.bias': [-9], 'n.0.weight': [[%s]]}";
    const char *command = text_of("--sequence hlt1_pp_default --backend cpu --mdf %s --params %s",
                                  simulate_file("--process b2kpi --pileup 0 -n 20"), scratch_path(""));
    scratch_text("two_track_mva_model.json", json_of(text_of(model, "0, 0, 0, 0")));
    const char *row = strstr(winnow("%s", command).out, "Hlt1TwoTrackMVA:");
    ck_assert(row && strtol(strchr(row, ':') + 1, NULL, 10) == 0);
    scratch_text("two_track_mva_model.json", json_of(text_of(model, "9, 0, 0, 0")));
    row = strstr(winnow("%s", command).out, "Hlt1TwoTrackMVA:");
    ck_assert(row && strtol(strchr(row, ':') + 1, NULL, 10) > 3);
    scratch_text("two_track_mva_model.json", json_of(text_of(model, "0, 0, 0")));
    ASSERT_CONTAINS(winnow("%s", command).err,
                    "two_track_mva_model.json: n.0.weight: row 1: expected 4 weights");
}
END_TEST

static const struct {
    const char *process, *line;
    double least; /* of the decays inside the acceptance; of all of them for photons */
    const char *list, *variable;
    float mass;
    int n_events;
} SIGNALS[] = {
    {"ks2pipi", "KsToPiPi", 0.1, "v0", "m_pipi", 497.611f, 1000},
    {"lambda2ppi", "L02PPi", 0.05, "v0", "m_ppi", 1115.683f, 1000},
    {"d2kpi", "D2KPi", 0.03, "hadron", "m_kpi", 1864.83f, 500},
    {"jpsi2mumu", "DiMuonHighMass", 0.3, "lepton", "m_mumu", 3096.9f, 200},
    {"b2kpi", "TwoTrackMVA", 0.3, "hadron", "m_kpi", 5279.66f, 200},
    {"bs2phiphi", "TwoTrackMVA", 0.2},
    {"bs2mumu", "DiMuonHighMass", 0.4},
    {"z2mumu", "SingleHighPtMuon", 0.5},
    {"b2kstee", "TrackElectronMVA", 0.1},
    {"bs2gammagamma", "Bs2GammaGamma", 0.05},
};
enum { N_PEAKS = 5, USUAL_EVENTS = 120 };

START_TEST(a_signal_fires_its_line)
{
    const int count = SIGNALS[_i].n_events ? SIGNALS[_i].n_events / 2 : USUAL_EVENTS;
    RunSettings settings = nominal_settings(
        "hlt1_pp_validation",
        simulate_file(text_of("--process %s --pileup 0 --no-superpixels -n %d", SIGNALS[_i].process, count)));
    const cJSON *summary = trigger_run(&settings);
    const char *line = text_of("lines/Hlt1%s", SIGNALS[_i].line);
    const bool is_neutral = strstr(SIGNALS[_i].process, "gamma");
    const double n_decays = is_neutral ? count : summary_number(summary, "signal_decays");
    const double n_accepted =
        summary_number(summary, text_of(is_neutral ? "%s/accepted" : "%s/signal_accepted", line));
    ck_assert_msg(n_decays > 10 && n_accepted > SIGNALS[_i].least * n_decays, "%s: %g of %g", line,
                  n_accepted, n_decays);
    ck_assert_double_le(summary_number(summary, text_of("%s/exclusive", line)),
                        summary_number(summary, text_of("%s/accepted", line)));
}
END_TEST

/* A line for each side of a window of 0.2 % about the mass: if the peak's median is inside, fewer than half
 * of its events are beyond either. */
START_TEST(a_mass_peak_is_within_two_per_mille)
{
    const int signal = _i / 2;
    const double mass = SIGNALS[signal].mass;
    const char *polarity = _i % 2 ? "up" : "down", *variable = SIGNALS[signal].variable;
    const char *sequence = text_of(
        "{'include': ['hlt1_pp_default'], 'lines': {"
        "'Peak': {'candidates': '%s_vertex', 'cuts': {'charge': 'charge == 0', 'mass': '%g < %s < %g'}},"
        "'Low': {'like': 'Peak', 'cuts': {'side': '%s < %g'}}, 'High': {'like': 'Peak', 'cuts': {'side': '%s "
        "> %g'}}}}",
        SIGNALS[signal].list, 0.98 * mass, variable, 1.02 * mass, variable, 0.998 * mass, variable,
        1.002 * mass);
    RunSettings settings = nominal_settings(
        json_of(sequence),
        simulate_file(text_of("--process %s --polarity %s --pileup 0 --no-superpixels --no-truth -n %d",
                              SIGNALS[signal].process, polarity, 3 * SIGNALS[signal].n_events)));
    settings.geometry = NULL;
    const cJSON *summary = trigger_run(&settings);
    const double n_peak = summary_number(summary, "lines/Peak/accepted");
    const double n_low = summary_number(summary, "lines/Low/accepted"),
                 n_high = summary_number(summary, "lines/High/accepted");
    ck_assert_msg(n_peak > 50 && n_low < n_peak / 2 && n_high < n_peak / 2,
                  "%s, %s: %g below and %g above, of %g", SIGNALS[signal].process, polarity, n_low, n_high,
                  n_peak);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_tracks_give_their_vertex_mass_and_flight);
    tcase_add_test(tests, the_flight_chi2_inverts_the_whole_covariance);
    tcase_add_test(tests, every_pair_comes_once);
    tcase_add_test(tests, a_model_under_params_is_used_and_a_wrong_one_refused);
    tcase_add_loop_test(tests, a_signal_fires_its_line, 0, COUNT_OF(SIGNALS));
    /* The quick run has the J/psi's. */
    tcase_add_loop_test(tests, a_mass_peak_is_within_two_per_mille, want_full() ? 0 : 6,
                        want_full() ? 2 * N_PEAKS : 8);
    if (have_data())
        tcase_add_test(tests, allens_model_gives_its_known_responses);
}
