/* Banks written byte by byte, with hits worked out by hand, on the nominal detector. */
#include "algorithms/muon/hits.h"
#include "tests/support/decoders.h"

#define BYTES_OF(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define ASSERT_NEAR(value, expected) ck_assert_double_eq_tol(value, expected, 0.005)

static Decoded decode_bank(Detector detector, uint8_t type, uint8_t version, uint32_t source,
                           const void *payload, size_t size)
{
    Bytes body = {0};
    bank_append(&body, type, version, (uint16_t)source, payload, size);
    return decode_event(detector, &body);
}

START_TEST(a_ut_cluster_is_placed_by_its_quarters)
{
    nominal_detectors(DETECTOR_UT, 3);
    const Decoded hits =
        decode_bank(DETECTOR_UT, BANK_UT, 3, 0, BYTES_OF(1, 0, 0x80, 0, 0xEA, 0x93, 0, 0, 4, 0x13, 0x92));
    ck_assert(hits.count == 1 && hits.faults == 0 && hits.rows->at[UT_ROW_ID] == 0x3041E4FA);
    ASSERT_NEAR(hits.rows->at[UT_ROW_X], -722.915);
    ASSERT_NEAR(hits.rows->at[UT_ROW_Z], 2334.718);
    ASSERT_NEAR(hits.rows->at[UT_ROW_Y_BEGIN], -481.00);
    ASSERT_NEAR(hits.rows->at[UT_ROW_Y_END], -383.72);
}
END_TEST

/* Lane 2 of board 0 has strips 250 and 251 with ADC 1 and 3, and 300 to 304 with 2 each. */
static Decoded decode_ut_strips(void)
{
    uint16_t rows[4][16] = {{0, 0, 0, 7}};
    const uint16_t words[] = {250 << 5 | 1, 251 << 5 | 3, 300 << 5 | 2, 301 << 5 | 2,
                              302 << 5 | 2, 303 << 5 | 2, 304 << 5 | 2};
    for (size_t k = 0; k < COUNT_OF(words); k++)
        rows[k / 2][10 + k % 2] = words[k];
    const Decoded hits = decode_bank(DETECTOR_UT, BANK_UT, 4, 6 << 11 | 1, rows, sizeof rows);
    ck_assert(hits.count == 2 && hits.faults == 0);
    ck_assert(hits.rows[0].at[UT_ROW_ID] == 0x3041E400 + 251 &&
              hits.rows[1].at[UT_ROW_ID] == 0x3041E400 + 302);
    return hits;
}

START_TEST(ut_strips_make_a_cluster_of_their_first_four)
{
    nominal_detectors(DETECTOR_UT, 4);
    const Decoded hits = decode_ut_strips();
    ASSERT_NEAR(hits.rows[0].at[UT_ROW_X], -770.51 + 250.75 * 0.19);
    ASSERT_NEAR(hits.rows[1].at[UT_ROW_X], -770.51 + 301.5 * 0.19);
}
END_TEST

START_TEST(a_ut_geometry_can_flip_a_sector_and_give_its_slope)
{
    Bytes *file = &nominal_detectors(DETECTOR_UT, 4)->files.files[GEOMETRY_UT];
    file->data[2] = 1;
    ((float *)file->data)[1 + 8 * UT_SECTORS + 2] *= -1;
    for (size_t i = 0; i < UT_SECTORS; i++)
        BYTES_PUT(file, float, 0.25f);
    const Decoded hits = decode_ut_strips();
    ASSERT_NEAR(hits.rows[0].at[UT_ROW_X], -770.51 + (512 - 250.75) * 0.19);
    ASSERT_NEAR(hits.rows[0].at[UT_ROW_Z], 2334.718);
    ASSERT_NEAR(hits.rows[0].at[UT_ROW_DXDY], 0.25);
}
END_TEST

/* In the first bank of the geometry, whose link 0 is channel 0x40000. */
static Decoded decode_scifi_words(uint8_t version, const uint16_t *words, size_t count)
{
    uint16_t payload[16] = {0};
    memcpy(payload + 2, words, count * sizeof *words);
    return decode_bank(DETECTOR_SCIFI, BANK_SCIFI, version, version < 7 ? 0 : 8 << 11, payload,
                       4 + pad4(2 * count));
}

START_TEST(a_scifi_word_is_placed_in_its_mat_and_by_its_shift)
{
    Bytes *file = &nominal_detectors(DETECTOR_SCIFI, 5)->files.files[GEOMETRY_SCIFI];
    const uint16_t word = 0x006A;
    for (int step = 0; step < 3; step++) {
        const Decoded hits = decode_scifi_words(5, &word, 1);
        ck_assert(hits.count == 1 && hits.faults == 0 && hits.rows->at[SCIFI_ROW_ID] == 0x5004001A);
        ASSERT_NEAR(hits.rows->at[SCIFI_ROW_X], step < 2 ? -519.61 : -519.11);
        ASSERT_NEAR(hits.rows->at[SCIFI_ROW_Z], 7826.099);
        ck_assert_double_eq_tol(hits.rows->at[SCIFI_ROW_Y_MIN], -2425.1, 0.05);
        /* File version 2 adds 24 means, and then may add the shifts. */
        ((uint32_t *)file->data)[56] = 2;
        for (size_t i = 0; i < (step == 0 ? 24 : step == 1 ? SCIFI_MAT_SLOTS * SCIFI_MAT_CELLS : 0); i++)
            BYTES_PUT(file, float, i == 26 ? 0.5f : 0);
    }
}
END_TEST

#define WIDE(cell, fraction) ((cell) << 2 | (fraction) << 1 | 1)
#define NARROW(cell) ((cell) << 2)

static const struct {
    uint8_t version;
    uint16_t words[3];
    double cells[3]; /* of the hits, then 0 */
    uint32_t size;
    bool faulty;
} PAIRS[] = {
    {4, {0x013F, 0x014B}, {79.5, 82.5}, 0},
    {5, {0x013F, 0x014B}, {80.5}, 6},
    {5, {WIDE(21, 1), WIDE(28, 0)}, {21.5, 25.5, 28}, 0},
    {5, {WIDE(21, 1), NARROW(28)}, {21.5, 28}, 4},
    {6, {WIDE(21, 1), WIDE(24, 0)}, {22}, 5},
    {8, {WIDE(21, 1), WIDE(27, 0)}, {23.5}, 8},
    {8, {WIDE(21, 1), WIDE(28, 0)}, {21.5, 25.5, 28}, 0},
    {7, {WIDE(21, 0), WIDE(28, 1)}, {21.5, 25.5, 28}, 0},
    /* Half a pair: at the end; with a second word that is not further on, or does not close; with no opening.
     */
    {8, {WIDE(21, 1)}, {21.5}, 0, true},
    {8, {WIDE(21, 1), WIDE(21, 0), NARROW(40)}, {40}, 4, true},
    {8, {WIDE(21, 1), WIDE(28, 1), NARROW(40)}, {40}, 4, true},
    {7, {WIDE(21, 0), NARROW(28), NARROW(40)}, {40}, 4, true},
    {7, {WIDE(21, 1), NARROW(28)}, {28}, 4, true},
    {5, {NARROW(28), NARROW(21), NARROW(40)}, {28, 40}, 4, true},
};

START_TEST(wide_scifi_clusters_are_read_as_their_version_says)
{
    nominal_detectors(DETECTOR_SCIFI, PAIRS[_i].version);
    const uint16_t *words = PAIRS[_i].words;
    const double *cells = PAIRS[_i].cells;
    const Decoded hits = decode_scifi_words(PAIRS[_i].version, words, 1U + (words[1] > 0) + (words[2] > 0));
    ck_assert_uint_eq(hits.faults, PAIRS[_i].faulty << FAULT_WORD);
    ck_assert_uint_eq(hits.count, 1 + (cells[1] > 0) + (cells[2] > 0));
    for (size_t k = 0; k < hits.count; k++) {
        const double *at = hits.rows[k].at;
        ck_assert_double_eq(at[SCIFI_ROW_ID] - 0x50040000 + at[SCIFI_ROW_FRACTION] / 2, cells[k]);
        ck_assert_double_eq(at[SCIFI_ROW_SIZE], PAIRS[_i].size);
    }
}
END_TEST

START_TEST(muon_strips_cross_into_pads)
{
    const Detectors *nominal = nominal_detectors(DETECTOR_MUON, 2);
    /* An x strip and a y strip of M5 R4 that cross, and an x strip of R2 that crosses nothing. */
    FiredChannel strips[] = {{0x0233C043, 12}, {0x080BC00E, 9}, {0x023350A3, 8}};
    Bytes body = {0};
    muon_encode(&body, &nominal->muon, strips, COUNT_OF(strips));
    const Decoded hits = decode_event(DETECTOR_MUON, &body);
    const Row *pad = find_row(hits, 0x0833C04E), *lone = find_row(hits, 0x023350A3);
    ck_assert(hits.count == 2 && hits.faults == 0 && pad && lone);
    ck_assert(pad->at[MUON_ROW_ID] == 0xA673C04E && pad->at[MUON_ROW_KIND] == MUON_CROSSING);
    ck_assert(pad->at[MUON_ROW_TIME] == 12 && pad->at[MUON_ROW_DELTA_TIME] == 3);
    ASSERT_NEAR(pad->at[MUON_ROW_X], 2.5 * 8 * 378 / 12);
    ASSERT_NEAR(pad->at[MUON_ROW_DY], 8 * 312 / 16.0);
    ck_assert(lone->at[MUON_ROW_KIND] == MUON_LONE_X_STRIP && lone->at[MUON_ROW_TIME] == 8);
    ASSERT_NEAR(lone->at[MUON_ROW_Y], -3.5 * 2 * 312 / 2);
}
END_TEST

/* Link 1 has channels 0, 13 and 47, with times 5, 9 and 2. */
#define MUON_FRAME 0x78, 0, 0, 0, 2, 0, 0x15, 0x92

static void assert_muon_frame(Decoded hits, const MuonGeometry *muon, uint32_t faults)
{
    const uint32_t channels[] = {0, 13, 47}, times[] = {5, 9, 2};
    ck_assert(hits.count == 3 && hits.faults == faults);
    for (size_t k = 0; k < 3; k++) {
        const Row *hit = find_row(hits, muon->address_tiles[MUON_LINK_CHANNELS + channels[k]]);
        ck_assert(hit && hit->at[MUON_ROW_TIME] == times[k]);
    }
}

START_TEST(a_muon_frame_is_read_with_and_without_a_link_mask)
{
    const MuonGeometry *muon = &nominal_detectors(DETECTOR_MUON, 3)->muon;
    const uint32_t source = 13 << 11;
    const uint8_t all_links[1 + 23 + 8] = {0, 0, MUON_FRAME};
    assert_muon_frame(decode_bank(DETECTOR_MUON, BANK_MUON, 3, source, all_links, sizeof all_links), muon, 0);
    assert_muon_frame(
        decode_bank(DETECTOR_MUON, BANK_MUON, 3, source, BYTES_OF(0x20, 0, 0, 6, MUON_FRAME, 0)), muon, 0);
    assert_muon_frame(
        decode_bank(DETECTOR_MUON, BANK_MUON_ERROR, 3, source, BYTES_OF(0x20, 0, 0, 2, 1, 2, 3, MUON_FRAME)),
        muon, 1 << FAULT_ERROR_BANK);

    Decoded none = decode_bank(DETECTOR_MUON, BANK_MUON, 3, source, BYTES_OF(0x30, 0, 0, 2, MUON_FRAME));
    ck_assert(none.count == 0 && none.faults == 0);
    none = decode_bank(DETECTOR_MUON, BANK_MUON, 3, source, BYTES_OF(0x20, 0, 0, 6, MUON_FRAME, 0x10, 0));
    ck_assert(none.count == 0 && none.faults == 1 << FAULT_LENGTH);
}
END_TEST

static void assert_adc(Decoded digits, const int *expected, size_t count)
{
    ck_assert_uint_eq(digits.faults, 0);
    for (size_t cell = 0; cell < count; cell++)
        ck_assert(digits.rows[cell].at[CALO_ROW_CELL] == cell &&
                  digits.rows[cell].at[CALO_ROW_ADC] == expected[cell]);
}

START_TEST(a_packed_ecal_card_has_narrow_and_wide_values)
{
    nominal_detectors(DETECTOR_ECAL, 2);
    const int adc[] = {-1, 0, 0,  0, -1, 2, 0, 0,  1,  1, 1, 0, -1, 2,  0, 1,
                       23, 1, -2, 1, 0,  0, 3, -1, 14, 6, 1, 1, 0,  -4, 1, 0};
    static const char card[] =
        "\x08\x4C\x20\x00"
        "\x00\x00\x01\x03\x03\x02\x01\x00"
        "\x00\x00\x01\x01"
        "\x87\x88\xA7\x88\x99\x89\xA7\x98\x17\x91\x96\x88\x7B\x0E\xE1\x99\x48\x89\x00\x00";
    const Decoded digits = decode_bank(DETECTOR_ECAL, BANK_ECAL_PACKED, 2, 0, card, sizeof card - 1);
    ck_assert_uint_eq(digits.count, 32);
    assert_adc(digits, adc, COUNT_OF(adc));
}
END_TEST

START_TEST(an_ecal_fibre_has_eight_values_unless_it_is_off)
{
    Bytes *file = &nominal_detectors(DETECTOR_ECAL, _i)->files.files[GEOMETRY_ECAL];
    const int adc[] = {0, 0, 2, 0, 1, -2, 1, -1};
    const uint32_t fibres[] = {0x10010010, 0x21001010, 0xFE1010FF, 0xFFF000FF, 0xF000FFF0, 0x00FFF000};
    uint32_t words[39] = {0};
    for (size_t i = 0; i < COUNT_OF(fibres); i++)
        words[(_i < 6 ? 3 : 0) + i] = _i == 4 ? __builtin_bswap32(fibres[i]) : fibres[i];
    if (_i == 6) {
        file->data[0] = 5;
        BYTES_PUT(file, uint32_t, CALO_CELLS);
        bytes_append_zeros(file, CALO_CELLS * sizeof(float));
    }
    const Decoded digits = decode_bank(DETECTOR_ECAL, BANK_CALO, _i, 11 << 11, words, _i < 6 ? 156 : 144);
    ck_assert_uint_eq(digits.count, 96 - 8);
    assert_adc(digits, adc, COUNT_OF(adc));
    ck_assert(digits.rows[8].at[CALO_ROW_CELL] == 16 && digits.rows[8].at[CALO_ROW_ADC] == -256);
}
END_TEST

/* 16-bit words, with one fault and what is left of the bank. */
static const struct {
    Format format;
    uint8_t type;
    uint16_t n_words, words[16];
    Fault fault;
    size_t n_hits;
} FAULTY[] = {
    {{DETECTOR_UT, 3}, BANK_UT, 4, {2, 0, 40, 40}, FAULT_DUPLICATE, 1},
    {{DETECTOR_UT, 3}, BANK_UT, 4, {2, 0, 40, 6 << 11}, FAULT_CHANNEL, 1},
    {{DETECTOR_UT, 3}, BANK_UT, 4, {3, 0, 40, 80}, FAULT_LENGTH, 0},
    {{DETECTOR_UT, 4}, BANK_UT, 16, {0, 0, 2, [14] = 9 << 5 | 1, 1 << 15 | 10 << 5 | 1}, FAULT_WORD, 1},
    {{DETECTOR_UT, 4}, BANK_UT, 16, {255, 0, 1, [14] = 9 << 5 | 1}, FAULT_ERROR_BANK, 0},
    {{DETECTOR_SCIFI, 5}, BANK_SCIFI, 4, {0, 0, 16 << 9, NARROW(9)}, FAULT_CHANNEL, 1},
    {{DETECTOR_MUON, 2}, BANK_MUON, 8, {0, 0, 1, 7, 1, 7, 0, 0}, FAULT_DUPLICATE, 1},
    {{DETECTOR_MUON, 2}, BANK_MUON, 8, {0, 0, 2, 7, 4000, 0, 0, 0}, FAULT_CHANNEL, 1},
    {{DETECTOR_ECAL, 2}, BANK_ECAL_PACKED, 12, {1 << 14 | 20 << 7, 100}, FAULT_CHANNEL, 0},
};

START_TEST(a_fault_is_marked_with_its_cause_and_costs_no_more_than_it_must)
{
    const Format format = FAULTY[_i].format;
    nominal_detectors(format.detector, format.version);
    const Decoded hits = decode_bank(format.detector, FAULTY[_i].type, format.version, 0, FAULTY[_i].words,
                                     2 * FAULTY[_i].n_words);
    ck_assert_uint_eq(hits.faults, 1 << FAULTY[_i].fault);
    ck_assert_uint_eq(hits.count, FAULTY[_i].n_hits);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fault_is_marked_with_its_cause_and_costs_no_more_than_it_must, 0,
                        COUNT_OF(FAULTY));
    tcase_add_test(tests, a_ut_cluster_is_placed_by_its_quarters);
    tcase_add_test(tests, ut_strips_make_a_cluster_of_their_first_four);
    tcase_add_test(tests, a_ut_geometry_can_flip_a_sector_and_give_its_slope);
    tcase_add_test(tests, a_scifi_word_is_placed_in_its_mat_and_by_its_shift);
    tcase_add_loop_test(tests, wide_scifi_clusters_are_read_as_their_version_says, 0, COUNT_OF(PAIRS));
    tcase_add_test(tests, muon_strips_cross_into_pads);
    tcase_add_test(tests, a_muon_frame_is_read_with_and_without_a_link_mask);
    tcase_add_test(tests, a_packed_ecal_card_has_narrow_and_wide_values);
    tcase_add_loop_test(tests, an_ecal_fibre_has_eight_values_unless_it_is_off, 4, 7);
}
