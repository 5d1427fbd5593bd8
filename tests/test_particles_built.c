/* ECAL clusters and muon stubs, in events that are built cell by cell and pad by pad. */
#include "algorithms/calo/clusters.h"
#include "algorithms/muon/muons.h"
#include "tests/support/decoders.h"
#include "tests/support/trigger.h"

#define PARAMETERS(X) CALO_CLUSTERS(X, HOST_INPUT) MUON_STUBS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static struct {
    uint32_t n_clusters, n_stubs;
    CaloCluster clusters[CALO_CELLS];
    MuonStub stubs[1000];
} found;

static Status keep(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        found.n_clusters = a->n_ecal_clusters[event];
        found.n_stubs = a->n_muon_stubs[event];
        ck_assert_uint_le(found.n_stubs, COUNT_OF(found.stubs));
        memcpy(found.clusters, SHARE(a->ecal_clusters, event), found.n_clusters * sizeof(CaloCluster));
        memcpy(found.stubs, SHARE(a->muon_stubs, event), found.n_stubs * sizeof(MuonStub));
    }
    return STATUS_OK;
}

ALGORITHM(keep_found, PARAMETERS, .description = "Keeps one event's clusters and stubs", .run = keep)

static const char SEQUENCE[] =
    "{\"version\": 1, \"run\": [\"keep_found\"], \"algorithms\": {\"calo_decode\": {}, "
    "\"muon_decode\": {}, \"calo_find_clusters\": {}, \"muon_find_stubs\": {}, \"keep_found\": {}}}";

/* Frees the body. */
static void reconstruct(Bytes *body)
{
    RunSettings settings = trigger_settings(SEQUENCE, scratch_mdf("built.mdf", body, 1));
    bytes_free(body);
    settings.geometry = scratch_path("geometry");
    settings.engine = MULTI_ALLOC;
    ck_assert_int_eq(winnow("geometry '%s'", settings.geometry).status, 0);
    memset(&found, 0xFF, sizeof found);
    ck_assert(summary_number(trigger_run(&settings), "events/marked") == 0);
}

static const CaloGeometry *ecal(void)
{
    return &nominal_detectors(DETECTOR_ECAL, CALO_PACKED_VERSION)->calo;
}

static void reconstruct_cells(const CaloGeometry *geometry, const int16_t *adc)
{
    Bytes body = {0};
    calo_encode(&body, geometry, CALO_PACKED_VERSION, adc);
    reconstruct(&body);
    ck_assert_uint_eq(found.n_stubs, 0);
}

enum { CELL = 200, OUTER_ROW = 64 };

START_TEST(a_cluster_is_its_seed_and_the_neighbours_above_ten_counts)
{
    const CaloGeometry *geometry = ecal();
    int16_t adc[CALO_CELLS] = {[CELL] = 300,    [CELL + 1] = 100, [CELL - 1] = 10,
                               [CELL + 2] = 49, [1000] = 49,      [3000] = 50};
    reconstruct_cells(geometry, adc);
    ck_assert_uint_eq(found.n_clusters, 2);
    ck_assert_uint_eq(found.clusters[0].seed_cell, CELL);
    ck_assert_uint_eq(found.clusters[1].seed_cell, 3000);
    const float seed = geometry->gain[CELL] * (300 - geometry->pedestal),
                next = geometry->gain[CELL + 1] * (100 - geometry->pedestal);
    const CaloCluster *cluster = found.clusters;
    ck_assert_float_eq_tol(cluster->energy, seed + next, 0.01f);
    ck_assert_float_eq_tol(cluster->seed_fraction, seed / (seed + next), 1e-5f);
    ck_assert_float_eq_tol(cluster->x, geometry->x[CELL] + geometry->module_size * next / (seed + next),
                           0.01f);
    ck_assert_float_eq_tol(cluster->y, geometry->y[CELL], 0.01f);
    ck_assert_float_eq_tol(cluster->et, cluster->energy * sinf(atanf(hypotf(cluster->x, cluster->y) / 12650)),
                           0.01f);
}
END_TEST

START_TEST(a_shower_that_saturates_two_cells_is_one_cluster)
{
    int16_t adc[CALO_CELLS] = {[CELL] = CALO_MAX_ADC, [CELL + OUTER_ROW] = CALO_MAX_ADC};
    reconstruct_cells(ecal(), adc);
    ck_assert_uint_eq(found.n_clusters, 1);
    ck_assert_float_eq_tol(found.clusters[0].seed_fraction, 0.5f, 0.02f);
}
END_TEST

START_TEST(every_local_maximum_of_a_full_ecal_is_a_cluster)
{
    const CaloGeometry *geometry = ecal();
    int16_t adc[CALO_CELLS];
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++)
        adc[cell] = (int16_t)(50 + cell * 1237 % 3001);
    reconstruct_cells(geometry, adc);
    uint32_t n_maxima = 0;
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++) {
        bool is_maximum = true;
        for (int i = 0; i < CALO_NEIGHBOURS && geometry->neighbours[cell][i] != CALO_NONE; i++)
            is_maximum = is_maximum && adc[cell] > adc[geometry->neighbours[cell][i]];
        if (is_maximum)
            ck_assert_uint_eq(found.clusters[n_maxima++].seed_cell, cell);
    }
    ck_assert_uint_eq(found.n_clusters, n_maxima);
    ck_assert_uint_gt(n_maxima, 500); /* more than the room of a first pass */
}
END_TEST

/* Fires the pads on a line from the origin, in the stations that have their bit set. */
static void add_muon(Bytes *pads, float tx, float ty, uint32_t stations)
{
    const MuonGeometry *muon = &current_detectors()->muon;
    for (uint32_t station = 0; station < MUON_STATIONS; station++) {
        const float z = muon->station_z[station];
        const FiredChannel pad = {muon_pad_crossed(muon, station, tx * z, ty * z, tx, ty), 7};
        ck_assert_uint_ne(pad.channel, 0);
        if (stations >> station & 1)
            bytes_append(pads, &pad, sizeof pad);
    }
}

static void reconstruct_pads(Bytes *pads)
{
    Bytes body = {0};
    muon_encode(&body, &current_detectors()->muon, (FiredChannel *)pads->data,
                pads->size / sizeof(FiredChannel));
    reconstruct(&body);
    ck_assert_uint_eq(found.n_clusters, 0);
}

START_TEST(a_stub_needs_all_four_stations)
{
    Bytes pads = {0};
    nominal_detectors(DETECTOR_MUON, MUON_ADDRESS_VERSION);
    add_muon(&pads, -0.05f, 0.03f, 0xF);
    for (uint32_t missing = 0; missing < MUON_STATIONS; missing++)
        add_muon(&pads, 0.04f + 0.07f * (float)missing, missing % 2 ? 0.1f : -0.1f, 0xF ^ 1U << missing);
    reconstruct_pads(&pads);
    ck_assert_uint_eq(found.n_stubs, 1);
    const MuonStub *stub = found.stubs;
    ck_assert_float_eq_tol(stub->x, -0.05f * stub->z, 10);
    ck_assert_float_eq_tol(stub->y, 0.03f * stub->z, 35);
    ck_assert_float_eq_tol(stub->tx, -0.05f, 0.015f);
    ck_assert_float_eq_tol(stub->ty, 0.03f, 0.02f);
    ck_assert(stub->chi2_x < 0.3f && stub->chi2_y < 0.3f);
    for (uint32_t station = 0; station < MUON_STATIONS; station++)
        ck_assert_uint_eq(stub->hit_ids[station], ((const FiredChannel *)pads.data)[station].lhcb_id);
    bytes_free(&pads);
}
END_TEST

START_TEST(of_stubs_that_share_hits_the_straightest_stays)
{
    Bytes pads = {0};
    nominal_detectors(DETECTOR_MUON, MUON_ADDRESS_VERSION);
    add_muon(&pads, 0.04f, 0.03f, 0x8);
    add_muon(&pads, 0.05f, 0.03f, 0xF);
    reconstruct_pads(&pads);
    ck_assert_uint_eq(found.n_stubs, 1);
    ck_assert_uint_eq(found.stubs[0].hit_ids[3], ((const FiredChannel *)pads.data)[4].lhcb_id);
    bytes_free(&pads);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_cluster_is_its_seed_and_the_neighbours_above_ten_counts);
    tcase_add_test(tests, a_shower_that_saturates_two_cells_is_one_cluster);
    tcase_add_test(tests, every_local_maximum_of_a_full_ecal_is_a_cluster);
    tcase_add_test(tests, a_stub_needs_all_four_stations);
    tcase_add_test(tests, of_stubs_that_share_hits_the_straightest_stays);
}
