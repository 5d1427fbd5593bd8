/* Muon banks of versions 2 and 3. */
#include "formats/readout.h"

#include <stdlib.h>

enum { MAX_TIME = 15 };

/* The earliest time at this address. Moves `next` to the following one. */
static uint32_t take_time(const Readout **next)
{
    uint32_t time = MAX_TIME;
    for (const uint32_t address = (*next)->address; (*next)->address == address; ++*next)
        time = min_u32(time, (*next)->fired->value);
    return time;
}

static void append_address_bank(Bytes *body, uint32_t board, const Readout **next)
{
    /* Where the groups end on the boards of M2, of M3, and of M4 and M5. */
    static const uint32_t group_ends[3][MUON_GROUPS] = {{384, 768, 1152, MUON_BOARD_ADDRESSES},
                                                        {768, 1536, 2304, MUON_BOARD_ADDRESSES},
                                                        {576, 960, 1536, MUON_BOARD_ADDRESSES}};
    uint16_t words[2 + MUON_GROUPS + MUON_BOARD_ADDRESSES + 1];
    uint32_t n_words = 2;
    words[0] = words[1] = 0;
    for (uint32_t group = 0; group < MUON_GROUPS; group++) {
        const uint32_t end = board * MUON_BOARD_ADDRESSES + group_ends[(board >= 4) + (board >= 6)][group];
        const uint32_t count_at = n_words++;
        while ((*next)->address < end) {
            const uint32_t address = bits_put((*next)->address, MUON_WORD_ADDRESS);
            words[n_words++] = (uint16_t)(address | bits_put(take_time(next), MUON_WORD_TIME));
        }
        words[count_at] = (uint16_t)(n_words - count_at - 1);
    }
    words[n_words] = 0;
    bank_append(body, BANK_MUON, MUON_ADDRESS_VERSION, (uint16_t)board, words, pad4(2 * n_words));
}

static void set_digit(uint8_t *frame, uint32_t digit, uint32_t value)
{
    frame[digit / 2] |= (uint8_t)(digit % 2 ? value : value << 4);
}

/* Fills a zeroed frame, and gives its length. */
static uint32_t write_frame(uint8_t *frame, uint32_t link_address, const Readout **next)
{
    uint32_t n_times = 0;
    while ((*next)->address < link_address + MUON_LINK_CHANNELS) {
        const uint32_t channel = (*next)->address - link_address, time = take_time(next);
        set_digit(frame, MUON_MAP_DIGITS - channel / 4, 1U << channel % 4);
        if (n_times < MUON_FRAME_TIMES)
            set_digit(frame, 1 + MUON_MAP_DIGITS + n_times++, time);
    }
    const uint32_t length = n_times ? MUON_MIN_FRAME_BYTES + n_times / 2 : 1;
    set_digit(frame, 0, length - 1);
    return length;
}

static void append_link_bank(Bytes *body, const MuonGeometry *geometry, uint32_t half, const Readout **next)
{
    uint8_t bytes[1 + MUON_LINKS * (MUON_MIN_FRAME_BYTES + MUON_FRAME_TIMES / 2)] = {0};
    uint32_t size = 1;
    for (uint32_t link = 0; link < geometry->n_links[half]; link++)
        size += write_frame(bytes + size, muon_link_address(half, link), next);
    const uint32_t quarter = bits_get(geometry->address_tiles[muon_link_address(half, 0)], MUON_TILE_QUARTER);
    const uint32_t system = muon_quarter_sign_x(quarter) > 0 ? SYSTEM_MUON_A : SYSTEM_MUON_C;
    bank_append(body, BANK_MUON, MUON_LINK_VERSION, (uint16_t)(bits_put(system, SOURCE_SYSTEM) | half), bytes,
                size);
}

/* Adds the one or two channels that a tile fires, and gives how many are connected. */
static size_t add_channels(Readout *entries, const MuonGeometry *geometry, FiredChannel *fired)
{
    const MuonTable table = muon_tile_table(geometry, fired->channel);
    const MuonRegion *region = muon_tile_region(geometry, fired->channel);
    const bool crossed = table == MUON_PADS && !region->direct;
    size_t count = 0;
    for (MuonTable read = 0; read < MUON_TABLES; read++) {
        if (crossed ? read == MUON_PADS : read != table)
            continue;
        const uint32_t tile = muon_tile_within(fired->channel, region->grids[read]);
        const uint32_t address = geometry->tile_addresses[muon_tile_index(geometry, read, tile)];
        if (address != MUON_NOT_CONNECTED)
            entries[count++] = (Readout){address, fired};
    }
    fired->lhcb_id = table == MUON_PADS && count == (crossed ? 2 : 1) ? muon_id(fired->channel) : 0;
    return count;
}

void muon_encode(Bytes *body, const MuonGeometry *geometry, FiredChannel *tiles, size_t count)
{
    Readout *entries = readout_allocate(2 * count, body);
    if (!entries)
        return;
    size_t n_entries = 0;
    for (size_t i = 0; i < count; i++)
        n_entries += add_channels(entries + n_entries, geometry, &tiles[i]);
    readout_sort(entries, n_entries);

    const Readout *next = entries;
    if (geometry->version == MUON_ADDRESS_VERSION) {
        for (uint32_t board = 0; board < MUON_BOARDS; board++)
            append_address_bank(body, board, &next);
    } else {
        for (uint32_t half = 0; half < MUON_HALF_BOARDS; half++)
            if (geometry->n_links[half] > 0)
                append_link_bank(body, geometry, half, &next);
    }
    free(entries);
}
