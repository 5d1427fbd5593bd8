/* Every version of the UT, SciFi, muon and ECAL banks: round trips, and banks that are broken. */
#include "tests/support/decoders.h"

#include <stdlib.h>

/* Fired channels in a usual event. */
static const size_t USUAL[N_DETECTORS] = {
    [DETECTOR_UT] = 2000, [DETECTOR_SCIFI] = 15000, [DETECTOR_MUON] = 200};

/* The encoder names every hit that the decoder finds, and no other. */
static void assert_same_ids(Decoded hits, const FiredChannel *fired, size_t count)
{
    bool *named = calloc(hits.count + 1, sizeof *named);
    size_t n_named = 0, n_written = 0;
    for (size_t i = 0; i < count; i++) {
        if (fired[i].lhcb_id == 0)
            continue;
        const Row *hit = find_row(hits, fired[i].lhcb_id);
        if (!hit)
            ck_abort_msg("channel 0x%X: no hit 0x%X", fired[i].channel, fired[i].lhcb_id);
        n_named += !named[hit - hits.rows];
        named[hit - hits.rows] = true;
        n_written++;
    }
    free(named);
    ck_assert_uint_eq(n_named, hits.count);
    /* A third of the SciFi's channel numbers do not exist. */
    ck_assert_uint_ge(n_written, count / 2);
}

/* Each pad is found; so may be others, where its strips cross those of another pad. */
static void assert_pads_found(Decoded hits, const FiredChannel *fired, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Row *hit = find_row(hits, fired[i].channel);
        if (!hit || hit->at[MUON_ROW_ID] != fired[i].lhcb_id || hit->at[MUON_ROW_TIME] > fired[i].value)
            ck_abort_msg("pad 0x%X is missing, or has another LHCbID or a later time", fired[i].channel);
    }
    ck_assert(count > 200 || hits.count <= 2 * count);
}

static void assert_round_trip(Detector detector, Decoded decoded, const Bytes *list)
{
    const FiredChannel *fired = (const FiredChannel *)list->data;
    const size_t count = list->size / sizeof *fired;
    ck_assert_uint_eq(decoded.faults, 0);
    if (detector == DETECTOR_MUON) {
        assert_pads_found(decoded, fired, count);
    } else if (detector == DETECTOR_ECAL) {
        size_t n_equal = 0;
        for (size_t i = 0; i < decoded.count; i++)
            n_equal += decoded.rows[i].at[CALO_ROW_ADC] == (int32_t)fired[i].value;
        ck_assert_uint_eq(n_equal, CALO_CELLS);
    } else {
        assert_same_ids(decoded, fired, count);
    }
}

static void free_all(Bytes *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_free(&list[i]);
}

START_TEST(empty_usual_and_ten_times_busier_events_survive_encoding)
{
    const Detector detector = FORMATS[_i].detector;
    const size_t sizes[] = {USUAL[detector], 0, 10 * USUAL[detector], USUAL[detector] / 10};
    Bytes fired[COUNT_OF(sizes)] = {0}, bodies[COUNT_OF(sizes)] = {0};
    uint64_t seed = _i;
    nominal_detectors(detector, FORMATS[_i].version);
    for (size_t event = 0; event < COUNT_OF(sizes); event++)
        encode_random_event(detector, sizes[event], &seed, &fired[event], &bodies[event]);
    const Decoded *decoded = decode_events(detector, bodies, COUNT_OF(sizes), NULL);
    for (size_t event = 0; event < COUNT_OF(sizes); event++)
        assert_round_trip(detector, decoded[event], &fired[event]);
    free_all(fired, COUNT_OF(sizes));
    free_all(bodies, COUNT_OF(sizes));
}
END_TEST

START_TEST(every_muon_strip_fired_gives_every_pad)
{
    const MuonGeometry *muon = &nominal_detectors(DETECTOR_MUON, _i)->muon;
    static FiredChannel strips[MUON_ADDRESSES];
    for (size_t address = 0; address < MUON_ADDRESSES; address++)
        strips[address] = (FiredChannel){muon->address_tiles[address]};
    Bytes body = {0};
    muon_encode(&body, muon, strips, MUON_ADDRESSES);
    const Decoded hits = decode_event(DETECTOR_MUON, &body);
    ck_assert_uint_eq(hits.faults, 0);
    ck_assert_uint_eq(hits.count, _i == 2 ? 46080 : 50688);
}
END_TEST

START_TEST(scifi_clusters_of_a_whole_die_give_sixteen_hits_each)
{
    const Detectors *nominal = nominal_detectors(DETECTOR_SCIFI, 8);
    static FiredChannel cells[80 * SCIFI_SIPM_CELLS];
    for (uint32_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = (FiredChannel){SCIFI_FIRST_CHANNEL + i, 1};
    Bytes body = {0};
    scifi_encode(&body, &nominal->scifi, 8, cells, COUNT_OF(cells));
    const Decoded hits = decode_event(DETECTOR_SCIFI, &body);
    ck_assert_uint_eq(hits.count, COUNT_OF(cells) / 4);
    assert_same_ids(hits, cells, COUNT_OF(cells));
}
END_TEST

typedef enum {
    NO_PAYLOAD,
    HEADER_ONLY,
    RANDOM_PAYLOAD,
    FLIPPED_BITS,
    CUT_SHORT,
    OTHER_VERSION,
    OTHER_SOURCE
} Damage;

/* Copies a usual event, with its first `n_damaged` banks damaged. */
static Bytes damaged_event(const Bytes *sound, Damage damage, size_t n_damaged, uint64_t *seed)
{
    Bytes body = {0};
    Cursor cursor = cursor_over(sound->data, sound->size);
    Bank bank;
    for (size_t i = 0; bank_next(&cursor, &bank); i++) {
        uint8_t payload[4096];
        ck_assert(bank.size > 0 && bank.size <= sizeof payload);
        memcpy(payload, bank.payload, bank.size);
        if (i < n_damaged && damage == RANDOM_PAYLOAD) {
            bank.size = 1 + random_u32(seed) % (random_u32(seed) % 8 ? 200 : sizeof payload);
            for (size_t byte = 0; byte < bank.size; byte++)
                payload[byte] = (uint8_t)random_u32(seed);
        } else if (i < n_damaged && damage == FLIPPED_BITS) {
            const uint32_t bit = random_u32(seed) % (8U * bank.size);
            payload[bit / 8] ^= 1 << bit % 8;
        } else if (i < n_damaged) {
            const uint32_t sizes[] = {[NO_PAYLOAD] = 0,
                                      [HEADER_ONLY] = min_u32(4, bank.size),
                                      [CUT_SHORT] = random_u32(seed) % bank.size,
                                      [OTHER_VERSION] = bank.size,
                                      [OTHER_SOURCE] = bank.size};
            bank.size = sizes[damage];
            bank.version += damage == OTHER_VERSION ? 20 : 0;
            bank.source = damage == OTHER_SOURCE ? 1000 + i : bank.source;
        }
        bank_append(&body, bank.type, bank.version, bank.source, payload, bank.size);
    }
    return body;
}

static Bytes usual_event(Format format, uint64_t *seed)
{
    Bytes fired = {0}, body = {0};
    nominal_detectors(format.detector, format.version);
    encode_random_event(format.detector, USUAL[format.detector], seed, &fired, &body);
    bytes_free(&fired);
    return body;
}

START_TEST(banks_that_cannot_be_read_give_no_hits)
{
    uint64_t seed = _i;
    const Format format = FORMATS[_i];
    Bytes sound = usual_event(format, &seed);
    Bytes bodies[] = {{0},
                      damaged_event(&sound, NO_PAYLOAD, SIZE_MAX, &seed),
                      damaged_event(&sound, HEADER_ONLY, SIZE_MAX, &seed),
                      damaged_event(&sound, OTHER_VERSION, SIZE_MAX, &seed),
                      damaged_event(&sound, OTHER_SOURCE, SIZE_MAX, &seed)};
    /* Packed ECAL banks name their cards themselves, and their source IDs mean nothing. */
    const size_t count = COUNT_OF(bodies) - (format.detector == DETECTOR_ECAL && format.version == 2);
    const Decoded *decoded = decode_events(format.detector, bodies, count, NULL);
    const uint32_t faults[] = {0, 0, decoded[2].faults & 1 << FAULT_LENGTH, 1 << FAULT_VERSION,
                               1 << FAULT_SOURCE};
    for (size_t event = 0; event < count; event++) {
        ck_assert_uint_eq(decoded[event].count, 0);
        ck_assert_uint_eq(decoded[event].faults, faults[event]);
    }
    free_all(bodies, COUNT_OF(bodies));
    bytes_free(&sound);
}
END_TEST

START_TEST(a_bank_of_random_bytes_costs_no_other_its_hits)
{
    uint64_t seed = _i;
    const Detector detector = FORMATS[_i].detector;
    Bytes sound = usual_event(FORMATS[_i], &seed);
    Bytes bodies[] = {damaged_event(&sound, NO_PAYLOAD, 4, &seed),
                      damaged_event(&sound, RANDOM_PAYLOAD, 4, &seed)};
    const Decoded *decoded = decode_events(detector, bodies, 2, NULL);
    ck_assert(decoded[0].count > 0 && decoded[1].faults != 0);
    for (const Row *row = decoded[0].rows; row < decoded[0].rows + decoded[0].count; row++) {
        const Row *same = find_row(decoded[1], row->at[0]);
        if (!same || rows_compare(same, row) != 0)
            ck_abort_msg("hit %.0f is lost or changed", row->at[0]);
    }
    free_all(bodies, 2);
    bytes_free(&sound);
}
END_TEST

/* The sanitizers and the guards watch the decoder, and decode_events checks its layout on every backend. */
START_TEST(events_of_broken_banks_are_marked_and_leave_their_neighbours_alone)
{
    enum { N_EVENTS = 14 };
    uint64_t seed = _i;
    Bytes bodies[N_EVENTS] = {usual_event(FORMATS[_i], &seed)};
    for (size_t event = 1; event < N_EVENTS; event++)
        bodies[event] =
            damaged_event(bodies, RANDOM_PAYLOAD + event % 3, event + 1 < N_EVENTS ? SIZE_MAX : 0, &seed);
    const Decoded *decoded = decode_events(FORMATS[_i].detector, bodies, N_EVENTS, NULL),
                  *last = &decoded[N_EVENTS - 1];
    for (size_t event = 1; event + 1 < N_EVENTS; event++)
        ck_assert(decoded[event].faults != 0 || RANDOM_PAYLOAD + event % 3 == FLIPPED_BITS);
    ck_assert(decoded->faults == 0 && last->faults == 0 && last->count == decoded->count);
    ck_assert(memcmp(last->rows, decoded->rows, last->count * sizeof(Row)) == 0);
    free_all(bodies, N_EVENTS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, empty_usual_and_ten_times_busier_events_survive_encoding, 0, N_FORMATS);
    tcase_add_loop_test(tests, every_muon_strip_fired_gives_every_pad, 2, 4);
    tcase_add_test(tests, scifi_clusters_of_a_whole_die_give_sixteen_hits_each);
    tcase_add_loop_test(tests, banks_that_cannot_be_read_give_no_hits, 0, N_FORMATS);
    tcase_add_loop_test(tests, a_bank_of_random_bytes_costs_no_other_its_hits, 0, N_FORMATS);
    tcase_add_loop_test(tests, events_of_broken_banks_are_marked_and_leave_their_neighbours_alone, 0,
                        N_FORMATS);
}
