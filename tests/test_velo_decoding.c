/* The VELO's two decoders: every bank version, real events, and banks that are broken. */
#include "formats/velo_encode.h"
#include "tests/support/built_events.h"

#include <stdlib.h>

enum { RETINA, SUPERPIXELS };

/* Fills kept_velo. The other backends must give the same hits and marks, and the same tracks from them. */
static const cJSON *decode(int decoder, const char *path, const char *geometry)
{
    RunSettings settings = nominal_settings(
        "{'include': ['pv'], 'algorithms': {'odin_decode': {}, 'keep_velo': {}}, 'run': ['keep_velo']}",
        path);
    if (decoder == SUPERPIXELS)
        settings_override(&settings, "velo_decode.type=velo_superpixel_decode");
    settings.geometry = geometry ? geometry : settings.geometry;
    settings.engine = MULTI_ALLOC;
    const cJSON *summary = trigger_run(&settings);
    const char *digest = summary_text(summary, "digest");
    Bytes hits[N_KEPT] = {0};
    for (size_t event = 0; event < N_KEPT; event++)
        bytes_append(&hits[event], kept_velo[event].hits.data, kept_velo[event].hits.size);
    settings.junk = 0x7F;
    for (const char *const *backend = test_backends(); *backend; backend++) {
        settings.backend = *backend;
        summary = trigger_run(&settings);
        ck_assert_str_eq(summary_text(summary, "digest"), digest);
        for (size_t event = 0; event < N_KEPT; event++)
            ck_assert(hits[event].size == kept_velo[event].hits.size &&
                      (!hits[event].size ||
                       !memcmp(hits[event].data, kept_velo[event].hits.data, hits[event].size)));
    }
    for (size_t event = 0; event < N_KEPT; event++)
        bytes_free(&hits[event]);
    return summary;
}

static size_t n_hits_of(size_t event)
{
    return kept_velo[event].hits.size / sizeof(KeptHit);
}

static bool has_hit(size_t event, KeptHit expected, float tolerance)
{
    const KeptHit *hits = (const KeptHit *)kept_velo[event].hits.data;
    for (size_t i = 0; i < n_hits_of(event); i++)
        if (hits[i].id == expected.id && fabsf(hits[i].x - expected.x) <= tolerance &&
            fabsf(hits[i].y - expected.y) <= tolerance && fabsf(hits[i].z - expected.z) <= tolerance)
            return true;
    return false;
}

START_TEST(real_events_give_the_golden_hits)
{
    const cJSON *summary = decode(_i, data_path("data/events/reference.mdf"), data_path("data/geometry"));
    ck_assert_double_eq(summary_number(summary, "events/marked"), 0);
    Bytes file =
        read_whole(data_path(_i ? "golden/velo_superpixel_hits.csv" : "golden/velo_retina_hits.csv"));
    bytes_append_zeros(&file, 1);
    size_t counts[N_KEPT] = {0};
    for (char *text = strchr((char *)file.data, '\n'); text[1]; text += *text == '\r') {
        const size_t event = strtoul(text + 1, &text, 10) + 1; /* they are numbered from 6001 */
        KeptHit hit = {(uint32_t)strtoul(text + 1, &text, 10)};
        hit.x = strtof(text + 1, &text);
        hit.y = strtof(text + 1, &text);
        hit.z = strtof(text + 1, &text);
        counts[event]++;
        if (!has_hit(event, hit, 1e-4f))
            ck_abort_msg("event %zu lacks hit %u", event, hit.id);
    }
    for (size_t event = 1; event <= 10; event++)
        ck_assert(counts[event] > 0 && counts[event] == n_hits_of(event));
    bytes_free(&file);
}
END_TEST

START_TEST(one_cluster_has_its_known_id_and_place_in_every_version)
{
    const uint32_t version = 2 + _i / 2;
    const int decoder = _i % 2;
    Bytes body = {0};
    append_odin(&body, (Odin){0});
    /* The pixels (722, 214), (723, 213) and (723, 214), in the first sensor and in the last. */
    const Superpixel superpixels[] = {{0, 53, 361, 0x64, true}, {207, 53, 361, 0x64, true}};
    const RetinaCluster clusters[] = {{2891, 855, 4, 0}, {2891, 855, 4, 207}};
    velo_encode_superpixels(&body, version, superpixels, 2);
    velo_encode_retina(&body, version, clusters, 2);
    decode(decoder, file_of_events("in.mdf", &body, 1), NULL);
    const uint32_t id = decoder == RETINA && version > 2 ? 0x2C02D2D5 : 0x2002D2D5;
    ck_assert_uint_eq(n_hits_of(0), 2);
    ck_assert(has_hit(0, (KeptHit){id, -7.0958f, decoder == RETINA ? -3.3641f : -3.3705f, -288.081f}, 2e-4f));
    ck_assert_uint_eq(((const KeptHit *)kept_velo[0].hits.data)[1].id, id | 207U << 18);
}
END_TEST

static bool pixels[VELO_COLUMNS][VELO_ROWS];

static bool is_fired(int column, int row)
{
    return column >= 0 && column < VELO_COLUMNS && row >= 0 && row < VELO_ROWS && pixels[column][row];
}

/* In random order, as a board may send them. */
static void append_superpixels(uint8_t sensor, Bytes *list, uint64_t *seed)
{
    const size_t first = list->size / sizeof(Superpixel);
    for (int column = 0; column < VELO_COLUMNS / 2; column++) {
        for (int row = 0; row < VELO_ROWS / 4; row++) {
            Superpixel superpixel = {sensor, (uint8_t)row, (uint16_t)column};
            uint32_t n_around = 0;
            for (int k = 0; k < 8; k++)
                superpixel.pattern |= is_fired(2 * column + k / 4, 4 * row + k % 4) << k;
            if (!superpixel.pattern)
                continue;
            for (int k = 0; k < 6 * 12; k++)
                n_around += is_fired(2 * column - 2 + k / 12, 4 * row - 4 + k % 12);
            superpixel.isolated = n_around == count_ones(superpixel.pattern);
            bytes_append(list, &superpixel, sizeof superpixel);
            Superpixel *all = (Superpixel *)list->data + first;
            const size_t last = list->size / sizeof superpixel - first - 1,
                         other = random_u32(seed) % (last + 1);
            all[last] = all[other];
            all[other] = superpixel;
        }
    }
}

static void flood(int column, int row, RetinaCluster *cluster)
{
    if (!is_fired(column, row))
        return;
    pixels[column][row] = false;
    cluster->column_sum += (uint32_t)column;
    cluster->row_sum += (uint32_t)row;
    cluster->n_pixels++;
    for (int k = 0; k < 9; k++)
        flood(column + k / 3 - 1, row + k % 3 - 1, cluster);
}

/* Clears the pixels. */
static void append_flooded(const VeloGeometry *velo, uint8_t index, Bytes *hits)
{
    const VeloSensor *sensor = &velo->sensors[index];
    for (int pixel = 0; pixel < VELO_COLUMNS * VELO_ROWS; pixel++) {
        RetinaCluster sums = {0};
        flood(pixel / VELO_ROWS, pixel % VELO_ROWS, &sums);
        if (!sums.n_pixels)
            continue;
        const uint32_t column = sums.column_sum / sums.n_pixels;
        const double count = sums.n_pixels, v = 0.055 * (sums.row_sum / count + 0.5);
        const double u =
            velo->column_u[column] + (sums.column_sum / count - column) * velo->column_pitch[column];
        float at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (float)(sensor->origin[axis] + u * sensor->along_u[axis] + v * sensor->along_v[axis]);
        const KeptHit hit = {velo_id(index, column, sums.row_sum / sums.n_pixels), at[0], at[1], at[2]};
        bytes_append(hits, &hit, sizeof hit);
    }
}

START_TEST(superpixels_cluster_as_a_flood_fill_does)
{
    static const uint8_t sensors[] = {0, 1, 102, 207};
    static const int corners[][2] = {{0, 0}, {230, 100}, {VELO_COLUMNS - 60, VELO_ROWS - 40}};
    enum { N_EVENTS = 6 };
    Error err;
    VeloGeometry velo;
    Geometry geometry = {.folder = nominal_folder()};
    ASSERT_OK(geometry_read_velo(&geometry, &velo, &err));
    geometry_free(&geometry);
    uint64_t seed = (uint64_t)_i;
    Bytes bodies[N_EVENTS] = {0}, expected[N_EVENTS] = {0};
    for (uint32_t event = 0; event < N_EVENTS; event++) {
        Bytes superpixels = {0};
        for (size_t s = 0; s < COUNT_OF(sensors); s++) {
            /* From lone pixels to clusters that fill a patch. */
            for (int k = 0; k < 3 * 60 * 40; k++)
                pixels[corners[k % 3][0] + k / 3 / 40][corners[k % 3][1] + k / 3 % 40] =
                    random_u32(&seed) % 100 < 2 + 10 * event;
            append_superpixels(sensors[s], &superpixels, &seed);
            append_flooded(&velo, sensors[s], &expected[event]);
        }
        append_odin(&bodies[event], (Odin){.event_low = event});
        velo_encode_superpixels(&bodies[event], 2 + _i, (const Superpixel *)superpixels.data,
                                superpixels.size / sizeof(Superpixel));
        bytes_free(&superpixels);
    }
    const cJSON *summary = decode(SUPERPIXELS, file_of_events("in.mdf", bodies, N_EVENTS), NULL);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 0);
    for (size_t event = 0; event < N_EVENTS; event++) {
        ck_assert_uint_eq(n_hits_of(event), expected[event].size / sizeof(KeptHit));
        for (size_t i = 0; i < n_hits_of(event); i++)
            if (!has_hit(event, ((const KeptHit *)expected[event].data)[i], 1e-4f))
                ck_abort_msg("event %zu lacks cluster %zu", event, i);
        bytes_free(&expected[event]);
    }
}
END_TEST

/* Words that both decoders read alike. */
enum { SOUND = 0x00005001, OTHER = 0x00085001, BEYOND_COLUMNS = 0x007FC001 };

/* Each beside a sound bank of sensor 9 with one hit. */
static const struct {
    uint8_t version;
    uint16_t source, size;
    uint32_t words[3], n_hits;
    const char *mark;
} BANKS[] = {
    {3, 0, 0, {0}, 1, NULL},
    {3, 0, 4, {0}, 1, NULL},
    {4, 0, 0, {0}, 1, NULL},
    {3, 0, 12, {2, SOUND, OTHER}, 3, NULL},
    {3, 0, 4, {1000}, 1, "bad_length"},
    {3, 0, 12, {1, SOUND, OTHER}, 1, "bad_length"},
    {4, 0, 6, {SOUND, OTHER}, 1, "bad_length"},
    {5, 0, 8, {1, SOUND}, 1, "unknown_version"},
    {3, 208, 8, {1, SOUND}, 1, "unknown_source"},
    {4, 104, 4, {SOUND}, 1, "unknown_source"},
    {3, 0, 12, {2, BEYOND_COLUMNS, SOUND}, 2, "unknown_channel"},
    {3, 0, 12, {2, 0xC0000000 | OTHER, SOUND}, 2, "bad_word"},
    {3, 9, 8, {1, OTHER}, 1, "duplicate"},
};

START_TEST(a_faulty_bank_or_word_is_skipped_and_marked_with_its_cause)
{
    const uint8_t type = _i == RETINA ? BANK_VELO_RETINA : BANK_VELO_SUPERPIXEL;
    Bytes bodies[COUNT_OF(BANKS) + 1] = {0};
    for (uint32_t i = 0; i <= COUNT_OF(BANKS); i++) {
        append_odin(&bodies[i], (Odin){.event_low = i});
        bank_append(&bodies[i], type, 3, 9, (uint32_t[]){1, SOUND}, 8);
        if (i < COUNT_OF(BANKS))
            bank_append(&bodies[i], type, BANKS[i].version, BANKS[i].source, BANKS[i].words, BANKS[i].size);
        else
            bank_append(&bodies[i], BANK_VELO_ERROR, 0, 0, "", 0);
    }
    const cJSON *summary = decode(_i, file_of_events("in.mdf", bodies, COUNT_OF(bodies)), NULL);
    int n_marked = 1;
    for (size_t i = 0; i < COUNT_OF(BANKS); i++) {
        ck_assert_msg(n_hits_of(i) == BANKS[i].n_hits, "bank %zu gives %zu hits", i, n_hits_of(i));
        if (!BANKS[i].mark)
            continue;
        int n_alike = 0;
        for (size_t k = 0; k < COUNT_OF(BANKS); k++)
            n_alike += BANKS[k].mark && strcmp(BANKS[k].mark, BANKS[i].mark) == 0;
        ck_assert_double_eq(summary_number(summary, text_of("faults/marked_events/velo.%s", BANKS[i].mark)),
                            n_alike);
        n_marked++;
    }
    ck_assert_double_eq(summary_number(summary, "faults/marked_events/velo.error_bank"), 1);
    ck_assert_double_eq(summary_number(summary, "events/marked"), n_marked);
}
END_TEST

START_TEST(banks_of_random_words_and_of_one_word_repeated_leave_their_neighbours_alone)
{
    enum { N_EVENTS = 9, MAX_WORDS = 24 };
    const uint8_t type = _i == RETINA ? BANK_VELO_RETINA : BANK_VELO_SUPERPIXEL;
    uint64_t seed = 5;
    Bytes bodies[N_EVENTS] = {0};
    for (uint32_t event = 0; event < N_EVENTS; event++) {
        append_odin(&bodies[event], (Odin){.event_low = event});
        if (event % 3 == 0) {
            bank_append(&bodies[event], type, 3, 9, (uint32_t[]){2, SOUND, OTHER}, 12);
            continue;
        }
        for (uint16_t source = 0; source < 220; source++) {
            uint32_t words[MAX_WORDS + 1] = {random_u32(&seed) % MAX_WORDS};
            for (size_t i = 1; i <= MAX_WORDS; i++)
                words[i] = event % 3 == 1 ? random_u32(&seed) >> (source % 2 * 9) : SOUND;
            bank_append(&bodies[event], type, (uint8_t)(2 + event / 3), source, words, 4 + 4 * words[0]);
        }
    }
    const cJSON *summary = decode(_i, file_of_events("in.mdf", bodies, N_EVENTS), NULL);
    ck_assert_double_eq(summary_number(summary, "events/marked"), 6);
    for (size_t event = 0; event < N_EVENTS; event++)
        ck_assert(event % 3 ? n_hits_of(event) > 100 : n_hits_of(event) == 2);
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_data())
        tcase_add_loop_test(tests, real_events_give_the_golden_hits, 0, 2);
    tcase_add_loop_test(tests, one_cluster_has_its_known_id_and_place_in_every_version, 0, 6);
    tcase_add_loop_test(tests, superpixels_cluster_as_a_flood_fill_does, 0, 3);
    tcase_add_loop_test(tests, a_faulty_bank_or_word_is_skipped_and_marked_with_its_cause, 0, 2);
    tcase_add_loop_test(tests, banks_of_random_words_and_of_one_word_repeated_leave_their_neighbours_alone, 0,
                        2);
}
