#include "tests/support/decoders.h"

#include "configuration/sequence_json.h"
#include "formats/bank_kinds.h"
#include "framework/stream.h"

#include <stdlib.h>

static const char SEQUENCE[] =
    "{\"version\": 1, \"include\": [\"decode\"], \"algorithms\": {\"tabulate_hits\": {}},"
    " \"run\": [\"tabulate_hits\"]}";

int rows_compare(const void *one, const void *other)
{
    const double *a = ((const Row *)one)->at, *b = ((const Row *)other)->at;
    size_t column = 0;
    while (column + 1 < MAX_COLUMNS && a[column] == b[column])
        column++;
    return (a[column] > b[column]) - (a[column] < b[column]);
}

static int first_compare(const void *first, const void *row)
{
    const double a = *(const double *)first, b = ((const Row *)row)->at[0];
    return (a > b) - (a < b);
}

const Row *find_row(Decoded decoded, double first)
{
    return decoded.count ? bsearch(&first, decoded.rows, decoded.count, sizeof(Row), first_compare) : NULL;
}

/* Adds to each event an ODIN bank that holds its number, in place of its own. */
static Slice make_slice(const Bytes *bodies, uint32_t n_events, Bytes *words,
                        uint32_t (*offsets)[MAX_DECODED_EVENTS + 1])
{
    Error err;
    SortedBanks sorted = {0};
    Slice slice = {n_events};
    for (uint32_t event = 0; event < n_events; event++) {
        Bytes body = {0};
        bank_append(&body, BANK_ODIN, 0, 0, &event, sizeof event);
        bytes_append(&body, bodies[event].data, bodies[event].size);
        ASSERT_OK(banks_sort(&sorted, cursor_over(body.data, body.size), ~0U, &err));
        for (BankKind kind = 0; kind < N_BANK_KINDS; kind++) {
            banks_pack(&sorted, kind, bytes_extend(&words[kind], 4 * banks_packed_words(&sorted, kind)));
            offsets[kind][event + 1] = (uint32_t)(words[kind].size / 4);
            slice.words[kind] = (const uint32_t *)words[kind].data;
            slice.offsets[kind] = offsets[kind];
        }
        bytes_free(&body);
    }
    banks_free(&sorted);
    return slice;
}

/* With guards after every share, and junk in new memory. */
static void run_slice(const Plan *plan, const Slice *slice, const char *backend, int junk,
                      SliceResults *results)
{
    Error err;
    Device *device;
    Program program;
    Stream *stream;
    const StreamOptions options = {MULTI_ALLOC, 1 << 30, 1 << 30, .junk = junk};
    ASSERT_OK(wn_device_open(backend, "0", &device, &err));
    ASSERT_OK(program_load(&program, plan, device, &current_detectors()->files, &err));
    ASSERT_OK(stream_create(&program, &options, &stream, &err));
    ASSERT_OK(stream_run(stream, slice, results, &err));
    stream_destroy(stream);
    program_free(&program);
    wn_device_close(device);
}

static void run_everywhere(const Slice *slice, const char *setting, uint32_t (*results)[RESULT_DECISIONS])
{
    Error err;
    Sequence sequence = {0};
    Plan plan;
    ASSERT_OK(sequence_load(&sequence, scratch_text("tabulate.json", SEQUENCE), BUILT_IN_SEQUENCES, &err));
    if (setting)
        ASSERT_OK(sequence_override(&sequence, setting, &err));
    ASSERT_OK(plan_make(&plan, &sequence, (PlanOptions){BANK_KIND_NAMES, .digest = true}, &err));
    ck_assert(plan.result_words == RESULT_DECISIONS && plan.n_counters == 0);

    uint64_t digests[MAX_DECODED_EVENTS], other_digests[MAX_DECODED_EVENTS], no_counters[1];
    uint32_t other_results[MAX_DECODED_EVENTS][RESULT_DECISIONS];
    run_slice(&plan, slice, "cpu", 0xA5, &(SliceResults){*results, digests, no_counters});
    for (const char *const *backend = test_backends(); *backend; backend++) {
        run_slice(&plan, slice, *backend, 0x7F, &(SliceResults){*other_results, other_digests, no_counters});
        ck_assert_msg(memcmp(digests, other_digests, slice->n_events * sizeof *digests) == 0 &&
                          memcmp(results, other_results, slice->n_events * sizeof *results) == 0,
                      "%s gives other hits or marks", *backend);
    }
    plan_free(&plan);
    sequence_free(&sequence);
}

const Decoded *decode_events(Detector detector, const Bytes *bodies, size_t n_events, const char *setting)
{
    static Decoded decoded[MAX_DECODED_EVENTS];
    Bytes words[N_BANK_KINDS] = {0};
    uint32_t offsets[N_BANK_KINDS][MAX_DECODED_EVENTS + 1] = {{0}},
                                                        results[MAX_DECODED_EVENTS][RESULT_DECISIONS];
    ck_assert_uint_le(n_events, MAX_DECODED_EVENTS);
    const Slice slice = make_slice(bodies, (uint32_t)n_events, words, offsets);
    hit_tables.detector = detector;
    run_everywhere(&slice, setting, results);
    ck_assert_uint_eq(hit_tables.n_misplaced, 0);
    for (size_t event = 0; event < n_events; event++) {
        const uint64_t marks =
            (uint64_t)results[event][RESULT_MARKS + 1] << 32 | results[event][RESULT_MARKS];
        const Bytes *rows = &hit_tables.rows[event];
        ck_assert(marks >> MARK_NO_MEMORY == 0);
        decoded[event] = (Decoded){(const Row *)rows->data, rows->size / sizeof(Row),
                                   (marks >> fault_mark(detector, 0)) % (1U << N_FAULTS)};
        if (rows->size)
            qsort(rows->data, decoded[event].count, sizeof(Row), rows_compare);
    }
    for (BankKind kind = 0; kind < N_BANK_KINDS; kind++)
        bytes_free(&words[kind]);
    return decoded;
}

Decoded decode_event(Detector detector, Bytes *body)
{
    const Decoded decoded = *decode_events(detector, body, 1, NULL);
    bytes_free(body);
    return decoded;
}
