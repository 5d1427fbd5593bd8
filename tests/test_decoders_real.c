/* The decoders on LHCb's own events and geometry, against tables of the right hits. */
#include "tests/support/decoders.h"
#include "tests/support/trigger.h"

#include <stdlib.h>

enum { N_EVENTS = 10 };

static Bytes read_events(const char *name)
{
    const Bytes bodies = read_bodies(data_path(name));
    ck_assert_uint_eq(bodies.size, N_EVENTS * sizeof(Bytes));
    return bodies;
}

/* A table has a line of names, then rows that start with their event. */
static void read_golden(const char *name, Bytes rows[N_EVENTS])
{
    Bytes file = read_whole(data_path(name));
    bytes_append_zeros(&file, 1);
    for (char *text = strchr((char *)file.data, '\n'); text[1]; text += *text == '\r') {
        const long event = strtol(text + 1, &text, 10);
        Row row = {{0}};
        for (size_t column = 0; *text == ','; column++)
            row.at[column] = strtod(text + 1, &text);
        bytes_append(&rows[event], &row, sizeof row);
    }
    bytes_free(&file);
    for (size_t event = 0; event < N_EVENTS; event++)
        if (rows[event].data)
            qsort(rows[event].data, rows[event].size / sizeof(Row), sizeof(Row), rows_compare);
}

static const struct {
    Detector detector;
    const char *table, *setting;
    double tolerance; /* the ECAL's table has two decimals */
} GOLDEN[] = {{DETECTOR_UT, "golden/ut_hits.csv", NULL, 0.002},
              {DETECTOR_SCIFI, "golden/scifi_paired_hits.csv", NULL, 0.002},
              {DETECTOR_SCIFI, "golden/scifi_hits.csv", "scifi_decode.word_by_word=true", 0.002},
              {DETECTOR_MUON, "golden/muon_hits.csv", NULL, 0.002},
              {DETECTOR_ECAL, "golden/ecal_digits.csv", NULL, 0.02}};

START_TEST(real_events_give_the_golden_hits)
{
    Bytes golden[N_EVENTS] = {0};
    real_detectors();
    Bytes events = read_events("data/events/reference.mdf");
    const Bytes *bodies = (const Bytes *)events.data;
    read_golden(GOLDEN[_i].table, golden);
    const Decoded *decoded = decode_events(GOLDEN[_i].detector, bodies, N_EVENTS, GOLDEN[_i].setting);
    for (size_t event = 0; event < N_EVENTS; event++) {
        const Row *rows = decoded[event].rows, *expected = (const Row *)golden[event].data;
        ck_assert_uint_eq(decoded[event].faults, 0);
        ck_assert_uint_eq(decoded[event].count, golden[event].size / sizeof(Row));
        for (size_t i = 0; i < decoded[event].count; i++)
            for (size_t column = 0; column < MAX_COLUMNS; column++)
                if (!(fabs(rows[i].at[column] - expected[i].at[column]) <= GOLDEN[_i].tolerance))
                    ck_abort_msg("%s, event %zu, hit %.0f, column %zu: %f, expected %f", GOLDEN[_i].table,
                                 event, expected[i].at[0], column, rows[i].at[column],
                                 expected[i].at[column]);
        bytes_free(&golden[event]);
    }
    bodies_free(&events);
}
END_TEST

START_TEST(real_events_with_scifi_version_4_have_no_faults)
{
    real_detectors();
    Bytes events = read_events("data/events/tracking_only.mdf");
    const Bytes *bodies = (const Bytes *)events.data;
    for (Detector detector = DETECTOR_UT; detector <= DETECTOR_SCIFI; detector++) {
        const Decoded *decoded = decode_events(detector, bodies, N_EVENTS, NULL);
        for (size_t event = 0; event < N_EVENTS; event++) {
            ck_assert_uint_eq(decoded[event].faults, 0);
            ck_assert_uint_gt(decoded[event].count, 100);
        }
    }
    bodies_free(&events);
}
END_TEST

/* The real cabling is far less regular than the nominal one. */
START_TEST(real_muon_pads_and_ecal_cells_survive_encoding)
{
    Bytes body = {0};
    const Detectors *real = real_detectors();
    Bytes events = read_events("data/events/reference_raw.mdf");
    const Bytes *bodies = (const Bytes *)events.data;

    int16_t adc[CALO_CELLS];
    Decoded decoded = *decode_events(DETECTOR_ECAL, bodies, 1, NULL);
    for (size_t cell = 0; cell < CALO_CELLS; cell++)
        adc[cell] = (int16_t)decoded.rows[cell].at[CALO_ROW_ADC];
    calo_encode(&body, &real->calo, CALO_PACKED_VERSION, adc);
    decoded = decode_event(DETECTOR_ECAL, &body);
    ck_assert_uint_eq(decoded.count, CALO_CELLS);
    for (size_t cell = 0; cell < CALO_CELLS; cell++)
        ck_assert(decoded.rows[cell].at[CALO_ROW_ADC] == adc[cell]);

    FiredChannel tiles[1000];
    decoded = *decode_events(DETECTOR_MUON, bodies, 1, NULL);
    const size_t count = decoded.count;
    ck_assert(count > 100 && count < COUNT_OF(tiles));
    for (size_t i = 0; i < count; i++)
        tiles[i] = (FiredChannel){(uint32_t)decoded.rows[i].at[MUON_ROW_TILE]};
    muon_encode(&body, &real->muon, tiles, count);
    decoded = decode_event(DETECTOR_MUON, &body);
    ck_assert_uint_eq(decoded.count, count);
    for (size_t i = 0; i < count; i++)
        ck_assert(decoded.rows[i].at[MUON_ROW_TILE] == tiles[i].channel);
    bodies_free(&events);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!have_data())
        return;
    tcase_add_loop_test(tests, real_events_give_the_golden_hits, 0, COUNT_OF(GOLDEN));
    tcase_add_test(tests, real_events_with_scifi_version_4_have_no_faults);
    tcase_add_test(tests, real_muon_pads_and_ecal_cells_survive_encoding);
}
