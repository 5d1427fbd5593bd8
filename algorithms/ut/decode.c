/* UT banks to hits. A thread reads a bank into codes, each a sector and a place in it; the block then sorts
 * the codes by layer and x, and works out their columns. */
#include "algorithms/decoding.h"
#include "algorithms/ut/hits.h"
#include "backend/dialect/bins.h"

#define PARAMETERS(X)                                           \
    X(DEVICE_INPUT, uint32_t, ut_banks, "raw banks")            \
    UT_HITS(X, DEVICE_OUTPUT)                                   \
    X(DEVICE_SCRATCH, uint32_t, ut_code_bins, "each hit's bin") \
    X(DEVICE_SCRATCH, uint32_t, ut_sorting, "room to sort in")  \
    X(CONSTANT, UtGeometry, geometry, "boards and sectors")
DECLARE_PARAMETERS(PARAMETERS);

enum { CODE_SECTOR = BITS(31, 21), CODE_CENTRE = BITS(20, 0), STRIP_STEPS = 4096 };

typedef struct {
    uint32_t n_hits, bins[UT_BINS + 1];
} Shared;

/* These give the faults that they met. */
INLINE uint32_t read_clusters(EventBank bank, const uint16_t *lane_sectors, CodeList codes)
{
    const uint32_t count = bank.n_bytes < 4 ? 0 : bits_get(bank.words[0], UT_HEADER_COUNT);
    if (bank.n_bytes > 0 && (4 + 2 * count > bank.n_bytes || count > UT_LANES * UT_STRIPS))
        return fault_bit(FAULT_LENGTH);
    uint32_t faults = 0, previous = NO_KEY;
    NO_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = event_bank_u16(bank, 2 + i), lane = bits_get(word, UT_CLUSTER_LANE);
        const uint32_t sector = lane < UT_LANES ? (uint32_t)lane_sectors[lane] : (uint32_t)UT_NOT_CONNECTED;
        const uint32_t code =
            bits_put(sector, CODE_SECTOR) | bits_get(word, UT_CLUSTER_QUARTERS) * (STRIP_STEPS / 4);
        if (sector == UT_NOT_CONNECTED)
            faults |= fault_bit(FAULT_CHANNEL);
        else if (code == previous)
            faults |= fault_bit(FAULT_DUPLICATE);
        else
            code_list_add(codes, code);
        previous = code;
    }
    return faults;
}

/* A cluster is added at its last strip, which is told by looking ahead: the CPU then needs no branch. The
 * list always has room, as a strip takes half a word. */
INLINE uint32_t read_lane(EventBank bank, uint32_t lane, uint32_t count, uint32_t sector, CodeList codes)
{
    const uint16_t *words = (const uint16_t *)bank.words;
    uint32_t faults = 0, lowest_strip = 0, width = 0, moment = 0, adc_sum = 0;
    uint32_t word = words[ut_lane_word(lane, 0)];
    NO_UNROLL
    for (uint32_t k = 1, next; k <= count; k++, word = next) {
        const uint32_t strip = bits_get(word, UT_STRIP_NUMBER);
        next = words[ut_lane_word(lane, min_u32(k, count - 1))];
        if (bits_get(word, UT_STRIP_RESERVED) != 0 || strip < lowest_strip) {
            faults |= fault_bit(FAULT_WORD);
            continue;
        }
        lowest_strip = strip + 1;
        const uint32_t adc = width < UT_CLUSTER_STRIPS ? bits_get(word, UT_STRIP_ADC) : 0;
        const uint32_t goes_on = next / (UT_MAX_ADC + 1) == strip + 1; /* so also no reserved bit */
        moment += strip * adc;
        adc_sum += adc;
        const uint32_t centre = ut_cluster_centre(moment, max_u32(adc_sum, 1), STRIP_STEPS);
        APPEND_IF((1 - goes_on) * adc_sum, codes.items, codes.length, bits_put(sector, CODE_SECTOR) | centre);
        width = (width + 1) * goes_on;
        moment *= goes_on;
        adc_sum *= goes_on;
    }
    return faults;
}

INLINE uint32_t read_strips(EventBank bank, const uint16_t *lane_sectors, CodeList codes)
{
    if (bank.n_bytes < UT_COUNT_BYTES)
        return 0;
    uint32_t lanes = 0, most = 0, last_word = 0, faults = 0;
    for (uint32_t lane = 0; lane < UT_LANES; lane++) {
        const uint32_t count = event_bank_u8(bank, ut_lane_count_byte(lane)), has_strips = count > 0;
        lanes |= has_strips << lane;
        most = max_u32(most, count);
        last_word = max_u32(last_word, has_strips * ut_lane_word(lane, count - 1));
    }
    if (most == UT_COUNT_OVERFLOW)
        return fault_bit(FAULT_ERROR_BANK);
    if (last_word >= bank.n_bytes / 2 || (bank.n_bytes < UT_MIN_STRIP_BYTES && lanes != 0))
        return fault_bit(FAULT_LENGTH);
    NO_UNROLL
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint32_t lane = lowest_one(lanes), sector = lane_sectors[lane];
        faults |= sector == UT_NOT_CONNECTED
                      ? fault_bit(FAULT_CHANNEL)
                      : read_lane(bank, lane, event_bank_u8(bank, ut_lane_count_byte(lane)), sector, codes);
    }
    return faults;
}

INLINE uint32_t read_bank(const UtGeometry *geometry, EventBank bank, CodeList codes)
{
    const uint32_t board = ut_source_board(bank.source);
    if (bank.version != geometry->bank_version)
        return fault_bit(FAULT_VERSION);
    if (board >= geometry->n_boards)
        return fault_bit(FAULT_SOURCE);
    const uint16_t *lane_sectors = geometry->lane_sectors + board * UT_LANES;
    return bank.version == UT_CLUSTER_VERSION ? read_clusters(bank, lane_sectors, codes)
                                              : read_strips(bank, lane_sectors, codes);
}

INLINE float code_coordinate(const UtSector *sector, uint32_t code)
{
    return ut_flip(sector, (float)(int32_t)bits_get(code, CODE_CENTRE) * (1.0f / (float)STRIP_STEPS));
}

INLINE void write_hits(const Parameters *a, uint32_t event, const uint32_t *codes, uint32_t n_hits)
{
    /* The LHCbID has the nearest strip in version 4, and the one below in version 3. */
    const uint32_t rounding = a->geometry->bank_version == UT_STRIP_VERSION ? STRIP_STEPS / 2 : 0;
    const UtSector *sectors = a->geometry->sectors;
    uint32_t *id = SHARE(a->ut_hit_ids, event);
    float *x = SHARE(a->ut_hit_x, event), *z = SHARE(a->ut_hit_z, event);
    float *y_begin = SHARE(a->ut_hit_y_begin, event), *y_end = SHARE(a->ut_hit_y_end, event);
    float *dxdy = SHARE(a->ut_hit_dxdy, event), *weight = SHARE(a->ut_hit_weight, event);
    FOR_EACH_IN_SIMD (hit, 0, n_hits) {
        const uint32_t code = codes[hit];
        const UtSector *sector = &sectors[(int32_t)bits_get(code, CODE_SECTOR)];
        const float q = code_coordinate(sector, code), y = ut_strip_y_begin(sector, q);
        id[hit] = sector->id + (bits_get(code, CODE_CENTRE) + rounding) / STRIP_STEPS;
        x[hit] = ut_strip_x(sector, q);
        z[hit] = ut_strip_z(sector, q);
        y_begin[hit] = y;
        y_end[hit] = y + sector->length_y;
        dxdy[hit] = sector->dxdy;
        weight[hit] = sector->weight;
    }
}

INLINE void ut_decode(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const uint32_t *banks = SHARE(a->ut_banks, event);
    /* The column of IDs holds the codes until they are sorted. */
    const CodeList codes =
        code_list_start(SHARE(a->ut_hit_ids, event), CAPACITY(a->ut_hit_ids, event), &shared->n_hits);
    uint32_t faults = 0;
    FOR_EACH_THREAD (i, 0, event_banks_count(banks))
        faults |= read_bank(a->geometry, event_bank(banks, i), codes);
    mark_faults(a->events, event, DETECTOR_UT, faults);
    block_barrier();

    const BinnedItems hits = {codes.items, SHARE(a->ut_code_bins, event), SHARE(a->ut_sorting, event),
                              shared->n_hits};
    const UtSector *sectors = a->geometry->sectors;
    FOR_EACH_IN_SIMD (i, 0, hits.count) {
        const UtSector *sector = &sectors[(int32_t)bits_get(hits.values[i], CODE_SECTOR)];
        hits.bins[i] = ut_bin(sector->layer, ut_strip_x(sector, code_coordinate(sector, hits.values[i])));
    }
    write_hits(a, event, block_sort_in_bins(block, hits, shared->bins, UT_BINS), hits.count);
    copy_words(SHARE(a->ut_hit_bins, event), shared->bins, UT_BINS + 1);
    if (thread_index() == 0)
        a->n_ut_hits[event] = hits.count;
}

EVENT_KERNEL(ut_decode, Shared)

#if HOST_SIDE
static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_ut_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_ut_hits);
    call_size_shares(call, ARG_ut_hit_bins, UT_BINS + 1);
    /* A hit takes at least half a word. */
    for (uint32_t column = ARG_ut_hit_ids; column <= ARG_ut_sorting; column++)
        call_size_like(call, column, ARG_ut_banks, 2, VECTOR_SLACK);
}

ALGORITHM(ut_decode, PARAMETERS, .description = "Makes UT hits, by layer and x", .block_dim = 256,
          .prepare = prepare, .set_sizes = set_sizes)
#endif
