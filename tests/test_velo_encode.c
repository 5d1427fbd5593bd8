/* The VELO's encoders, and the boards' clustering. */
#include "formats/mdf.h"
#include "simulation/event.h"
#include "simulation/retina.h"
#include "tests/support/support.h"

static RetinaGrid grid;

static Bank bank_number(const Bytes *body, int number)
{
    Cursor cursor = cursor_over(body->data, body->size);
    Bank bank = {0};
    for (int i = 0; i <= number; i++)
        ck_assert(bank_next(&cursor, &bank));
    return bank;
}

static uint32_t word_number(Bank bank, size_t number)
{
    uint32_t word;
    ck_assert_uint_le(4 * number + 4, bank.size);
    memcpy(&word, bank.payload + 4 * number, sizeof word);
    return word;
}

/* The first cluster of LHCb's sample: pixels (722, 214), (723, 213) and (723, 214). */
START_TEST(a_known_cluster_gives_its_known_words)
{
    Superpixel superpixel = {.sensor = 0, .row = 53, .column = 361, .pattern = 0x64};
    Bytes finds = {0}, body = {0};
    retina_find(&grid, &superpixel, 1, &finds);
    ck_assert_uint_eq(N_ITEMS(RetinaFind, finds), 1);
    const RetinaCluster *cluster = &ITEMS(RetinaFind, finds)->cluster;
    ck_assert_uint_eq(velo_retina_id(cluster, 3), 0x2C02D2D5);
    ck_assert_uint_eq(velo_retina_id(cluster, 2), 0x2002D2D5);

    velo_encode_superpixels(&body, 2, &superpixel, 1);
    velo_encode_retina(&body, 3, cluster, 1);
    velo_encode_retina(&body, 2, cluster, 1);
    ck_assert_uint_eq(word_number(bank_number(&body, 0), 0), 1);
    ck_assert_uint_eq(word_number(bank_number(&body, 0), 1), 0x805A7564);
    ck_assert_uint_eq(word_number(bank_number(&body, VELO_SENSORS), 1), 0x602D2F57); /* but for its shape */
    ck_assert_uint_eq(word_number(bank_number(&body, 2 * VELO_SENSORS), 1), 0x60000000 | 5781 << 11 | 1709);
    ck_assert_uint_eq(body.size, 3 * (VELO_SENSORS * 12 + 4));
    bytes_free(&finds);
    bytes_free(&body);
}

START_TEST(version_4_has_a_bank_for_two_sensors_and_no_filler_at_the_origin)
{
    const RetinaCluster clusters[] = {{0, 0, 1, .sensor = 6}, {0, 0, 1, .sensor = 7}};
    Bytes body = {0};
    velo_encode_retina(&body, 4, clusters, 2);
    ck_assert_uint_eq(body.size, VELO_SENSORS / 2 * BANK_HEADER_BYTES + 8);
    const Bank bank = bank_number(&body, 3);
    ck_assert_uint_eq(bank.source, SYSTEM_VELO_A << 11 | 3);
    ck_assert_uint_eq(word_number(bank, 0), 0x20000000);
    ck_assert_uint_eq(word_number(bank, 1), 0x20400000);
    bytes_free(&body);
}

static uint32_t count_finds(Superpixel *superpixels, size_t count)
{
    Bytes finds = {0};
    retina_find(&grid, superpixels, count, &finds);
    const uint32_t n = N_ITEMS(RetinaFind, finds);
    bytes_free(&finds);
    return n;
}

START_TEST(a_long_cluster_is_found_once_for_each_matrix)
{
    /* Six pixels in a row. */
    ck_assert_uint_eq(count_finds((Superpixel[]){{0, 1, 2, 0x11}, {0, 1, 1, 0x11}, {0, 1, 3, 0x11}}, 3), 1);
    ck_assert_uint_eq(count_finds((Superpixel[]){{0, 1, 1, 0x11}, {0, 1, 2, 0x11}, {0, 1, 3, 0x11}}, 3), 2);
}

START_TEST(an_empty_row_parts_a_superpixel_even_in_the_sensors_corner)
{
    ck_assert_uint_eq(count_finds(&(Superpixel){5, 63, 383, 0x41}, 1), 2);
    ck_assert_uint_eq(count_finds(&(Superpixel){5, 0, 0, 0x21}, 1), 1);
}

typedef struct {
    uint32_t n_real, n_ours, n_same;
} Agreement;

static void compare_sensor(Bank pixels, Bank real, Agreement *agreement)
{
    Superpixel superpixels[256];
    const uint32_t count = word_number(pixels, 0);
    ck_assert_uint_le(count, COUNT_OF(superpixels));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = word_number(pixels, 1 + i);
        superpixels[i] = (Superpixel){(uint8_t)pixels.source, (uint8_t)bits_get(word, SUPERPIXEL_ROW),
                                      (uint16_t)bits_get(word, SUPERPIXEL_COLUMN), (uint8_t)word};
    }
    Bytes finds = {0}, body = {0};
    retina_find(&grid, superpixels, count, &finds);
    for (uint32_t i = 0; i < count; i++)
        ck_assert_uint_eq(superpixels[i].isolated, bits_get(word_number(pixels, 1 + i), SUPERPIXEL_ISOLATED));
    for (uint32_t i = 0; i < N_ITEMS(RetinaFind, finds); i++) {
        RetinaCluster cluster = ITEMS(RetinaFind, finds)[i].cluster;
        cluster.sensor = 0;
        body.size = 0;
        velo_encode_retina(&body, 3, &cluster, 1);
        const uint32_t ours = word_number(bank_number(&body, 0), 1), place = BITS(21, 0);
        bool found = false;
        for (size_t k = 4; k < real.size; k += 4) {
            uint32_t word;
            memcpy(&word, real.payload + k, sizeof word);
            found |= bits_get(word, place) == bits_get(ours, place);
        }
        agreement->n_same += found;
        agreement->n_ours++;
    }
    agreement->n_real += word_number(real, 0);
    bytes_free(&finds);
    bytes_free(&body);
}

START_TEST(real_superpixels_give_the_real_boards_clusters)
{
    Bytes file = read_whole(data_path("data/events/reference.mdf"));
    Agreement agreement = {0};
    MdfHeader header;
    for (size_t offset = 0; offset < file.size; offset += header.size) {
        ck_assert(mdf_header_read(file.data + offset, &header));
        Cursor body = cursor_over(file.data + offset + header.header_size, header.size - header.header_size);
        Bank pixels[VELO_SENSORS] = {0};
        for (Bank bank; bank_next(&body, &bank);)
            if (bank.type == BANK_VELO_SUPERPIXEL)
                pixels[bank.source] = bank;
            else if (bank.type == BANK_VELO_RETINA)
                compare_sensor(pixels[bank.source], bank, &agreement);
    }

    ck_assert_uint_eq(agreement.n_real, 20652);
    ck_assert_double_gt(agreement.n_same, 0.999 * agreement.n_real);
    ck_assert_double_gt(agreement.n_same, 0.999 * agreement.n_ours);
    bytes_free(&file);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_known_cluster_gives_its_known_words);
    tcase_add_test(tests, version_4_has_a_bank_for_two_sensors_and_no_filler_at_the_origin);
    tcase_add_test(tests, a_long_cluster_is_found_once_for_each_matrix);
    tcase_add_test(tests, an_empty_row_parts_a_superpixel_even_in_the_sensors_corner);
    if (have_data())
        tcase_add_test(tests, real_superpixels_give_the_real_boards_clusters);
}
