/* Reads a muon bank into codes, each an address and a time. The functions give the faults that they met. */
#pragma once

#include "algorithms/decoding.h"
#include "formats/muon.h"

enum { MUON_CODE_ADDRESS = BITS(19, 4), MUON_CODE_TIME = BITS(3, 0) };

INLINE uint32_t muon_read_addresses(EventBank bank, CodeList codes)
{
    if (bank.source >= MUON_BOARDS)
        return fault_bit(FAULT_SOURCE);
    if (bank.flagged || bank.n_bytes <= 4)
        return 0;
    const uint32_t n_words = bank.n_bytes / 2, first_group = (event_bank_u16(bank, 0) + 3) & ~1U;
    uint32_t end = first_group, faults = 0;
    for (uint32_t group = 0; group < MUON_GROUPS; group++)
        end += 1 + (end < n_words ? event_bank_u16(bank, end) : 0);
    if (end > n_words || bank.n_bytes > pad4(2 * end))
        return fault_bit(FAULT_LENGTH);

    NO_UNROLL
    for (uint32_t i = first_group; i < end;) {
        const uint32_t group_end = i + 1 + event_bank_u16(bank, i);
        uint32_t lowest = 0;
        NO_UNROLL
        for (i++; i < group_end; i++) {
            const uint32_t word = event_bank_u16(bank, i), address = bits_get(word, MUON_WORD_ADDRESS);
            if (address < lowest) {
                faults |= fault_bit(address + 1 == lowest ? FAULT_DUPLICATE : FAULT_WORD);
                continue;
            }
            lowest = address + 1;
            code_list_add(codes, bits_put(bank.source * MUON_BOARD_ADDRESSES + address, MUON_CODE_ADDRESS) |
                                     bits_get(word, MUON_WORD_TIME));
        }
    }
    return faults;
}

/* `frame` is the byte at which the frame starts. */
INLINE uint32_t muon_frame_digit(EventBank bank, uint32_t frame, uint32_t digit)
{
    return event_bank_u8(bank, frame + digit / 2) >> (digit % 2 ? 0 : 4) & 0xF;
}

INLINE void muon_read_frame(EventBank bank, uint32_t frame, uint32_t n_bytes, uint32_t link_address,
                            CodeList codes)
{
    const uint32_t first_time = 1 + MUON_MAP_DIGITS,
                   n_times = min_u32(2 * n_bytes - first_time, MUON_FRAME_TIMES);
    uint32_t n_hits = 0;
    /* The map in two halves, each of which fits a word. */
    NO_UNROLL
    for (uint32_t first = 0; first < MUON_LINK_CHANNELS; first += MUON_LINK_CHANNELS / 2) {
        uint32_t map = 0;
        for (uint32_t digit = 0; digit < MUON_MAP_DIGITS / 2; digit++)
            map |= muon_frame_digit(bank, frame, MUON_MAP_DIGITS - first / 4 - digit) << 4 * digit;
        NO_UNROLL
        for (; map != 0; map &= map - 1, n_hits++)
            code_list_add(codes,
                          bits_put(link_address + first + lowest_one(map), MUON_CODE_ADDRESS) |
                              (n_hits < n_times ? muon_frame_digit(bank, frame, first_time + n_hits) : 0));
    }
}

INLINE bool muon_frames_are_sound(EventBank bank, uint32_t frame, uint32_t n_frames)
{
    NO_UNROLL
    for (; n_frames > 0 && frame < bank.n_bytes; n_frames--) {
        const uint32_t n_bytes = muon_frame_digit(bank, frame, 0) + 1;
        if (n_bytes > 1 && n_bytes < MUON_MIN_FRAME_BYTES)
            return false;
        frame += n_bytes;
    }
    return n_frames == 0 && frame <= bank.n_bytes;
}

INLINE uint32_t muon_read_links(const MuonGeometry *geometry, EventBank bank, CodeList codes)
{
    const uint32_t system = bits_get(bank.source, SOURCE_SYSTEM),
                   half = bits_get(bank.source, MUON_SOURCE_HALF);
    if ((system != SYSTEM_MUON_A && system != SYSTEM_MUON_C) || half >= MUON_HALF_BOARDS)
        return fault_bit(FAULT_SOURCE);
    if (bank.n_bytes <= 1 || bits_get(bank.words[0], MUON_FLAG_SYNCHRONISATION))
        return 0;
    const bool masked = bits_get(bank.words[0], MUON_FLAG_LINK_MASK) != 0;
    uint32_t frame = 1 + masked * (uint32_t)MUON_MASK_BYTES + bank.flagged * (uint32_t)MUON_ERROR_BYTES;
    uint32_t links = masked
                         ? event_bank_u8(bank, 1) << 16 | event_bank_u8(bank, 2) << 8 | event_bank_u8(bank, 3)
                         : (1U << geometry->n_links[half]) - 1;
    if (!muon_frames_are_sound(bank, frame, count_ones(links)))
        return fault_bit(FAULT_LENGTH);
    NO_UNROLL
    for (; links != 0; links &= links - 1) {
        const uint32_t n_bytes = muon_frame_digit(bank, frame, 0) + 1;
        if (n_bytes > 1)
            muon_read_frame(bank, frame, n_bytes, muon_link_address(half, lowest_one(links)), codes);
        frame += n_bytes;
    }
    return 0;
}

INLINE uint32_t muon_read_bank(const MuonGeometry *geometry, EventBank bank, CodeList codes)
{
    const uint32_t faults = bank.flagged ? fault_bit(FAULT_ERROR_BANK) : 0;
    if (bank.version != geometry->version)
        return faults | fault_bit(FAULT_VERSION);
    return faults | (bank.version == MUON_ADDRESS_VERSION ? muon_read_addresses(bank, codes)
                                                          : muon_read_links(geometry, bank, codes));
}
