/* MDF's checksum, compression and lists of files, and the ODIN bank. */
#include "formats/checksum.h"
#include "tests/support/built_events.h"

#include <lz4.h>
#include <lzma.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

static uint32_t checksum_of(const void *data, size_t size)
{
    ChecksumJob job = {data, size};
    checksum_many(&job, 1);
    return job.checksum;
}

START_TEST(the_checksum_has_its_known_values)
{
    ck_assert_uint_eq(checksum_of("", 0), 0);
    ck_assert_uint_eq(checksum_of("a", 1), 0xCA2E9442);
    ck_assert_uint_eq(checksum_of("123456789", 9), 0xC66B58C5);
    ck_assert_uint_eq(checksum_of("\x80\xFF\x00\x7F", 4), 0x1C6B90AD);
}
END_TEST

START_TEST(a_checksum_does_not_depend_on_its_batch)
{
    uint64_t seed = 1;
    uint8_t data[4096];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)random_u32(&seed);
    for (size_t count = 0; count <= 50; count++) {
        ChecksumJob jobs[50];
        for (size_t i = 0; i < count; i++)
            jobs[i] = (ChecksumJob){data + random_u32(&seed) % 1000,
                                    i % 3 ? random_u32(&seed) % 3000 : 64 * (random_u32(&seed) % 3)};
        checksum_many(jobs, count);
        for (size_t i = 0; i < count; i++)
            ck_assert_uint_eq(jobs[i].checksum, checksum_of(jobs[i].data, jobs[i].size));
    }
}
END_TEST

enum { ZLIB, XZ, ZSTD, LZ4, N_CODECS };
enum { MAX_STORED = 1 << 17, BLOCK_STATED_SIZE = 6, BLOCK_DATA = 9 };

/* One of ROOT's compression blocks. */
static void append_block(Bytes *out, int codec, const void *data, size_t size)
{
    static const char *const tags[] = {"ZL\x08", "XZ", "ZS\x01", "L4\x01"};
    static uint8_t stored[MAX_STORED];
    size_t n_stored = 0;
    if (codec == ZLIB) {
        n_stored = sizeof stored;
        ck_assert_int_eq(compress(stored, &n_stored, data, size), Z_OK);
    } else if (codec == XZ) {
        ck_assert(lzma_easy_buffer_encode(1, LZMA_CHECK_CRC32, NULL, data, size, stored, &n_stored,
                                          sizeof stored) == LZMA_OK);
    } else if (codec == ZSTD) {
        n_stored = ZSTD_compress(stored, sizeof stored, data, size, 1);
    } else {
        n_stored = (size_t)LZ4_compress_default(data, (char *)stored + 8, (int)size, MAX_STORED - 8);
        XXH64_canonicalFromHash((XXH64_canonical_t *)stored, XXH64(stored + 8, n_stored, 0));
        n_stored += 8;
    }
    bytes_append(out, tags[codec], 3);
    bytes_append(out, &n_stored, 3);
    bytes_append(out, &size, 3);
    bytes_append(out, stored, n_stored);
}

/* Empties `blocks`. */
static void append_compressed_record(Bytes *file, Bytes *blocks)
{
    const size_t start = mdf_record_begin(file, &(MdfIdentity){{0}, 1});
    file->data[start + MDF_CHECKSUM_FROM] = 1;
    bytes_append(file, blocks->data, blocks->size);
    mdf_record_end(file, start);
    bytes_free(blocks);
}

static Bytes padded_event(uint32_t number)
{
    static const uint8_t filler[3001] = {1, 2, 3};
    Bytes body = {0};
    append_odin(&body, (Odin){.event_low = number});
    bank_append(&body, BANK_TEST, 0, 0, filler, sizeof filler);
    return body;
}

/* Frees the file. */
static const cJSON *pass_through(Bytes *file, const char *output)
{
    mdf_records_seal(file);
    RunSettings settings = trigger_settings("passthrough", scratch_file("in.mdf", file->data, file->size));
    settings.output_file = output;
    bytes_free(file);
    return trigger_run(&settings);
}

START_TEST(compressed_and_chained_records_give_what_plain_ones_do)
{
    Bytes bodies[] = {padded_event(0), padded_event(1)}, file = {0}, blocks = {0};
    append_block(&blocks, _i, bodies[0].data, bodies[0].size);
    append_compressed_record(&file, &blocks);
    append_block(&blocks, _i, bodies[1].data, 21);
    append_block(&blocks, (_i + 1) % N_CODECS, bodies[1].data + 21, bodies[1].size - 21);
    append_compressed_record(&file, &blocks);
    ck_assert_double_eq(summary_number(pass_through(&file, scratch_path("expanded.mdf")), "events/selected"),
                        2);

    RunSettings plain = trigger_settings("passthrough", file_of_events("plain.mdf", bodies, 2));
    plain.output_file = scratch_path("plain_out.mdf");
    trigger_run(&plain);
    ck_assert(files_are_equal(plain.output_file, scratch_path("expanded.mdf")));
}
END_TEST

START_TEST(a_wrong_compression_block_costs_its_record_alone)
{
    static const struct {
        size_t byte;
        int change;
        const char *cause;
    } faults[] = {{0, 1, "unknown compression"},
                  {4, 9, "longer than the record"},
                  {BLOCK_STATED_SIZE, 1, "do not expand to the stated"},
                  {BLOCK_STATED_SIZE, -1, "do not expand to the stated"},
                  {BLOCK_DATA, 1, "do not expand to the stated"}};
    Bytes body = padded_event(7), file = {0}, blocks = {0};
    for (size_t i = 0; i <= COUNT_OF(faults); i++) {
        append_block(&blocks, _i, body.data, body.size);
        if (i < COUNT_OF(faults))
            blocks.data[faults[i].byte] += faults[i].change;
        append_compressed_record(&file, &blocks);
    }
    const cJSON *summary = pass_through(&file, scratch_path("out.mdf"));
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        ASSERT_CONTAINS(summary_text(summary, text_of("faults/damaged_records/%zu/cause", i)),
                        faults[i].cause);
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), "7");
    bytes_free(&body);
}
END_TEST

START_TEST(a_record_that_expands_to_gigabytes_is_stopped_at_the_limit)
{
    Bytes zeros = {0}, block = {0}, blocks = {0}, file = {0};
    bytes_append_zeros(&zeros, (1 << 24) - 1);
    append_block(&block, ZSTD, zeros.data, zeros.size);
    for (int i = 0; i < 1000; i++)
        bytes_append(&blocks, block.data, block.size);
    append_compressed_record(&file, &blocks);
    ASSERT_CONTAINS(summary_text(pass_through(&file, NULL), "faults/damaged_records/0/cause"),
                    "beyond the limit of 32 MiB");
    bytes_free(&zeros);
    bytes_free(&block);
}
END_TEST

START_TEST(older_record_headers_are_read)
{
    static const uint8_t header_bytes[] = {40, 48, 20};
    Bytes body = padded_event(5), file = {0};
    bytes_append_zeros(&file, header_bytes[_i]);
    file.data[17] = (uint8_t)(_i << 4 | (header_bytes[_i] - MDF_PREFIX_BYTES) / 4);
    bytes_append(&file, body.data, body.size);
    mdf_record_end(&file, 0);
    pass_through(&file, scratch_path("out.mdf"));
    ck_assert_str_eq(event_numbers(scratch_path("out.mdf")), "5");
    bytes_free(&body);
}
END_TEST

START_TEST(files_and_lists_are_read_in_the_order_given)
{
    const char *one = numbered_events("one.mdf", 1), *two = numbered_events("two events.raw", 2);
    const char *three = numbered_events("three.MDF", 3);
    const char *list = scratch_text("list", text_of("\xEF\xBB\xBF# a comment\r\n %s \r\n\r\n%s", two, one));
    RunSettings settings = trigger_settings("passthrough", text_of("%s,%s, %s,", three, list, two));
    settings.output_file = scratch_path("out.mdf");
    settings.slice_events = 4;
    trigger_run(&settings);
    ck_assert_str_eq(event_numbers(settings.output_file), "0 1 2 0 1 0 0 1");
    settings.max_events = 5;
    trigger_run(&settings);
    ck_assert_str_eq(event_numbers(settings.output_file), "0 1 2 0 1");
}
END_TEST

START_TEST(odin_fields_lie_where_each_version_has_them)
{
    static const uint32_t words[2][ODIN_WORDS] = {{11, 0xC, 16, 13, 12, 15, 14, 0, 0x00450123, 18},
                                                  {11, 0xC, 14, 15, 18, 0, 0x02801123, 16, 12, 13}};
    const Odin expected = {.valid = 1,
                           .run = 11,
                           .event_low = 12,
                           .event_high = 13,
                           .time_low = 14,
                           .time_high = 15,
                           .orbit = 16,
                           .bunch = 0x123,
                           .tck = 18,
                           .event_type = ODIN_LUMI | ODIN_NO_BIAS,
                           .crossing_type = CROSSING_BEAM_1,
                           .trigger_type = 5};
    Odin odin = {0};
    uint32_t encoded[ODIN_WORDS] = {0};
    ck_assert(odin_decode(words[_i], 6 + _i, &odin) && odin_encode(&expected, 6 + _i, encoded));
    ck_assert(memcmp(&odin, &expected, sizeof odin) == 0);
    ck_assert_mem_eq(encoded, words[_i], sizeof encoded);
    ck_assert(!odin_decode(words[_i], _i ? 8 : 5, &odin) && !odin.valid);
}
END_TEST

START_TEST(a_time_alignment_record_is_decided_on_its_central_crossing)
{
    enum { CROSSING = NUMBERED_RECORD_BYTES - MDF_HEADER_BYTES };
    const int32_t crossings[] = {-1, 0, CROSSING, 0, CROSSING, CROSSING, 1, 2 * CROSSING, CROSSING};
    Bytes bodies[3] = {0};
    for (uint32_t record = 0; record < 3; record++) {
        bank_append(&bodies[record], BANK_TIME_ALIGNMENT, 0, 0, crossings, sizeof crossings);
        for (uint32_t i = 0; i < 3; i++)
            append_odin(&bodies[record],
                        (Odin){.event_low = record, .event_type = i == record ? ODIN_LUMI : 0});
    }
    RunSettings settings = nominal_settings("hlt1_velo", file_of_events("in.mdf", bodies, 3));
    settings.output_file = scratch_path("out.mdf");
    ck_assert_double_eq(summary_number(trigger_run(&settings), "events/marked"), 0);
    ck_assert_str_eq(event_numbers(settings.output_file), "1");
}
END_TEST

START_TEST(lhcb_s_own_checksums_and_zlib_records_are_sound)
{
    const RunSettings settings =
        trigger_settings("passthrough", text_of("%s,%s", data_path("data/events/reference.mdf"),
                                                data_path("data/events/reference_zlib.mdf")));
    const cJSON *summary = trigger_run(&settings);
    ck_assert_double_eq(summary_number(summary, "events/selected"), 20);
    ck_assert_double_eq(summary_number(summary, "events/damaged") + summary_number(summary, "events/marked"),
                        0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_checksum_has_its_known_values);
    tcase_add_test(tests, a_checksum_does_not_depend_on_its_batch);
    tcase_add_loop_test(tests, compressed_and_chained_records_give_what_plain_ones_do, 0, N_CODECS);
    tcase_add_loop_test(tests, a_wrong_compression_block_costs_its_record_alone, 0, N_CODECS);
    tcase_add_test(tests, a_record_that_expands_to_gigabytes_is_stopped_at_the_limit);
    tcase_add_loop_test(tests, older_record_headers_are_read, 0, 3);
    tcase_add_test(tests, files_and_lists_are_read_in_the_order_given);
    tcase_add_loop_test(tests, odin_fields_lie_where_each_version_has_them, 0, 2);
    tcase_add_test(tests, a_time_alignment_record_is_decided_on_its_central_crossing);
    if (have_data())
        tcase_add_test(tests, lhcb_s_own_checksums_and_zlib_records_are_sound);
}
