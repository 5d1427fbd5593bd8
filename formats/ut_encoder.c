/* UT banks: clusters in version 3, single strips in version 4. */
#include "formats/readout.h"

#include <stdlib.h>

/* Enough for either version. */
typedef struct {
    uint16_t words[UT_LANES * UT_STRIPS];
    uint32_t n_clusters, n_strips[UT_LANES];
} Board;

static void add_strip(Board *board, uint32_t lane, uint32_t strip, uint32_t adc)
{
    board->words[ut_lane_word(lane, board->n_strips[lane]++)] =
        (uint16_t)(bits_put(strip, UT_STRIP_NUMBER) | bits_put(adc, UT_STRIP_ADC));
}

static bool lane_is_full(const Board *board, uint32_t lane)
{
    return board->n_strips[lane] + 1 == UT_COUNT_OVERFLOW;
}

/* Writes the run of neighbouring strips that starts at `begin`, and gives its end. */
static const Readout *add_run(Board *board, const UtGeometry *geometry, const Readout *begin)
{
    const uint32_t first = begin->address % UT_STRIPS, lane = begin->address / UT_STRIPS % UT_LANES;
    const bool as_strips = geometry->bank_version == UT_STRIP_VERSION;
    if (lane_is_full(board, lane))
        return begin + 1;
    const Readout *end = begin;
    uint32_t width = 0, moment = 0, adc_sum = 0;
    do {
        const uint32_t adc = readout_take_sum(&end, UT_MAX_ADC);
        if (as_strips)
            add_strip(board, lane, first + width, adc);
        if (width < UT_CLUSTER_STRIPS) {
            moment += (first + width) * adc;
            adc_sum += adc;
        }
        width++;
    } while (end->address == begin->address + width && first + width < UT_STRIPS &&
             !lane_is_full(board, lane));

    const uint32_t quarters = ut_cluster_centre(moment, adc_sum, 4);
    if (!as_strips)
        board->words[2 + board->n_clusters++] =
            (uint16_t)(bits_put(width > 2, UT_CLUSTER_WIDE) | bits_put(lane, UT_CLUSTER_LANE) |
                       bits_put(quarters, UT_CLUSTER_QUARTERS));
    const uint32_t id = geometry->sectors[begin->fired->channel / UT_STRIPS].id +
                        (as_strips ? ut_cluster_centre(moment, adc_sum, 1) : quarters / 4);
    for (const Readout *entry = begin; entry < end; entry++)
        entry->fired->lhcb_id = id;
    return end;
}

static void append_strip_bank(Bytes *body, Board *board, uint32_t number, const UtSector *sector)
{
    uint32_t n_rows = 1;
    for (uint32_t lane = 0; lane < UT_LANES; lane++) {
        ((uint8_t *)board->words)[ut_lane_count_byte(lane)] = (uint8_t)board->n_strips[lane];
        n_rows = max_u32(n_rows, (board->n_strips[lane] + 1) / 2);
    }
    const uint32_t source = bits_put(sector->x > 0 ? SYSTEM_UT_A : SYSTEM_UT_C, SOURCE_SYSTEM) |
                            bits_put(number % 2, UT_SOURCE_MEMBER) | bits_put(number / 2 + 1, UT_SOURCE_PAIR);
    bank_append(body, BANK_UT, UT_STRIP_VERSION, (uint16_t)source, board->words, n_rows * UT_ROW_BYTES);
}

/* NULL if the board reads none. */
static const UtSector *first_sector(const UtGeometry *geometry, uint32_t board)
{
    for (uint32_t lane = board * UT_LANES; lane < (board + 1) * UT_LANES; lane++)
        if (geometry->lane_sectors[lane] != UT_NOT_CONNECTED)
            return &geometry->sectors[geometry->lane_sectors[lane]];
    return NULL;
}

void ut_encode(Bytes *body, const UtGeometry *geometry, FiredChannel *strips, size_t count)
{
    Readout *entries = readout_allocate(count, body);
    if (!entries)
        return;
    size_t n_entries = 0;
    for (FiredChannel *strip = strips; strip < strips + count; strip++) {
        const uint32_t sector = strip->channel / UT_STRIPS;
        strip->lhcb_id = 0;
        if (sector < UT_SECTORS && geometry->sectors[sector].lane != UT_NOT_CONNECTED && strip->value > 0)
            entries[n_entries++] =
                (Readout){geometry->sectors[sector].lane * UT_STRIPS + strip->channel % UT_STRIPS, strip};
    }
    readout_sort(entries, n_entries);

    const Readout *next = entries;
    for (uint32_t number = 0; number < geometry->n_boards; number++) {
        const UtSector *sector = first_sector(geometry, number);
        if (!sector)
            continue;
        Board board = {0};
        while (next->address / (UT_LANES * UT_STRIPS) == number)
            next = add_run(&board, geometry, next);
        if (geometry->bank_version == UT_STRIP_VERSION) {
            append_strip_bank(body, &board, number, sector);
        } else {
            board.words[0] = (uint16_t)board.n_clusters;
            bank_append(body, BANK_UT, UT_CLUSTER_VERSION, (uint16_t)number, board.words,
                        pad4(4 + 2 * board.n_clusters));
        }
    }
    free(entries);
}
