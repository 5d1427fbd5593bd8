/* ECAL banks to an ADC count for every cell. A thread finds the cards in a bank; then the block unpacks all
 * channels of all cards side by side. */
#include "algorithms/calo/digits.h"
#include "algorithms/decoding.h"

#define PARAMETERS(X)                                  \
    X(DEVICE_INPUT, uint32_t, ecal_banks, "raw banks") \
    CALO_DIGITS(X, DEVICE_OUTPUT)                      \
    X(CONSTANT, CaloGeometry, geometry, "cards and cells")
DECLARE_PARAMETERS(PARAMETERS);

/* Where a card's mask or first value is among the event's words, and its bank's version. */
enum { FOUND_WORD = BITS(31, 3), FOUND_VERSION = BITS(2, 0) };

typedef struct {
    uint32_t found[CALO_MAX_CARDS]; /* or NO_KEY */
} Shared;

/* These give the faults that they met. Of two copies of a card, the first counts. */
INLINE uint32_t add_card(Shared *shared, uint32_t card, EventBank bank, uint32_t word)
{
    const uint32_t found = bits_put(bank.offset + word, FOUND_WORD) | bank.version;
    return atomic_min_u32(&shared->found[card], found) == NO_KEY ? 0 : fault_bit(FAULT_DUPLICATE);
}

/* Past a broken card there is no telling where the next begins. */
INLINE uint32_t find_packed_cards(const CaloGeometry *geometry, EventBank bank, Shared *shared)
{
    const uint32_t n_words = bank.n_bytes / 4;
    uint32_t faults = bank.n_bytes % 4 ? fault_bit(FAULT_LENGTH) : 0;
    NO_UNROLL
    for (uint32_t word = 0; word < n_words;) {
        const uint32_t header = bank.words[word], adc_bytes = bits_get(header, CALO_HEADER_ADC_BYTES);
        const uint32_t mask = word + 1 + pad4(bits_get(header, CALO_HEADER_TRIGGER_BYTES)) / 4;
        word = mask + adc_bytes / 4;
        if (bits_get(header, CALO_HEADER_RESERVED) != 0)
            return faults | fault_bit(FAULT_WORD);
        if (mask >= n_words || word > n_words || adc_bytes != 4 * calo_packed_words(bank.words[mask]))
            return faults | fault_bit(FAULT_LENGTH);
        const uint32_t card = bits_get(header, CALO_HEADER_CODE) - geometry->first_code;
        faults |= card < geometry->n_cards && geometry->card_exists[card] ? add_card(shared, card, bank, mask)
                                                                          : fault_bit(FAULT_CHANNEL);
    }
    return faults;
}

INLINE uint32_t find_fixed_cards(const CaloGeometry *geometry, EventBank bank, Shared *shared)
{
    const uint32_t board = bits_get(bank.source, SOURCE_BOARD);
    if (bits_get(bank.source, SOURCE_SYSTEM) != SYSTEM_ECAL || board >= CALO_BOARDS)
        return fault_bit(FAULT_SOURCE);
    if (bank.n_bytes != 4 * calo_fixed_words(bank.version))
        return bank.n_bytes ? fault_bit(FAULT_LENGTH) : 0;
    uint32_t faults = 0, n_cards = 0;
    for (uint32_t slot = 0; slot < CALO_SLOTS; slot++) {
        const uint32_t card = geometry->slot_cards[board * CALO_SLOTS + slot];
        if (card != CALO_NONE) {
            faults |= add_card(shared, card, bank, calo_trigger_words(bank.version) + slot * CALO_SLOT_WORDS);
            n_cards++;
        }
    }
    return n_cards ? faults : fault_bit(FAULT_SOURCE);
}

INLINE uint32_t one_of_four(uint32_t index, uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    const uint32_t low = index == 0 ? first : second, high = index == 2 ? third : fourth;
    return index < 2 ? low : high;
}

/* Digit k, in hexadecimal, is the number of ones below bit k, for k up to 7. */
INLINE uint32_t ones_below(uint32_t mask)
{
    uint32_t spread = ((mask & 0xF) | (mask & 0xF0) << 12);
    spread = (spread | spread << 6) & 0x03030303U;
    return ((spread | spread << 3) & 0x11111111U) * 0x11111110U;
}

/* These unpack CHUNK channels from `first` on, which all lie in one fibre and so in four words. They pick
 * among those words, and do not index them, so that the CPU can do all channels at once. */
INLINE void unpack_packed(const uint32_t *card, uint32_t first, int32_t *adc)
{
    const uint32_t start = calo_packed_bits(card[0], first), wide = card[0] >> first,
                   n_wide = ones_below(wide);
    const uint32_t word = 1 + start / 32, last = calo_packed_words(card[0]) - 1;
    const uint32_t w0 = card[word], w1 = card[min_u32(word + 1, last)];
    const uint32_t w2 = card[min_u32(word + 2, last)], w3 = card[min_u32(word + 3, last)];
    FOR_EACH_IN_CHUNK (lane) {
        const uint32_t k = (uint32_t)lane;
        const uint32_t bit =
            start % 32 + CALO_NARROW_BITS * k + (CALO_WIDE_BITS - CALO_NARROW_BITS) * (n_wide >> 4 * k & 0xF);
        const uint32_t bits = one_of_four(bit / 32, w0, w1, w2, w3) >> bit % 32 |
                              one_of_four(bit / 32, w1, w2, w3, 0) << 1 << (31 - bit % 32);
        adc[lane] = wide >> k & 1 ? (int32_t)(bits % (1U << CALO_WIDE_BITS)) + CALO_MIN_ADC
                                  : (int32_t)(bits % (1U << CALO_NARROW_BITS)) + CALO_NARROW_MIN_ADC;
    }
}

INLINE void unpack_fixed(const uint32_t *card, uint32_t version, uint32_t first, int32_t *adc)
{
    const uint32_t *fibre = card + first / CALO_FIBRE_CHANNELS * CALO_FIBRE_WORDS;
    const uint32_t w0 = calo_fixed_word(version, fibre[0]), w1 = calo_fixed_word(version, fibre[1]);
    const uint32_t w2 = calo_fixed_word(version, fibre[2]);
    const uint32_t is_off = calo_fibre_is_off(w0, w1, w2) ? ~0U : 0;
    FOR_EACH_IN_CHUNK (lane) {
        const uint32_t bit = CALO_WIDE_BITS * ((first + (uint32_t)lane) % CALO_FIBRE_CHANNELS);
        const uint32_t bits = one_of_four(bit / 32, w0, w1, w2, 0) << bit % 32 |
                              one_of_four(bit / 32, w1, w2, 0, 0) >> 1 >> (31 - bit % 32);
        adc[lane] = is_off ? (int32_t)CALO_MISSING : (int32_t)(bits >> (32 - CALO_WIDE_BITS)) + CALO_MIN_ADC;
    }
}

INLINE void store_cells(const CaloGeometry *geometry, uint32_t first, const int32_t *adc, int16_t *digits)
{
    const uint16_t *cells = geometry->card_cells + first;
    if (CHUNK > 1 && geometry->fibre_in_a_row[first / CALO_FIBRE_CHANNELS]) {
        int16_t *row = digits + cells[0];
        FOR_EACH_IN_CHUNK (k)
            row[k] = (int16_t)adc[k];
        return;
    }
    for (uint32_t k = 0; k < CHUNK; k++)
        if (cells[k] != CALO_NONE)
            digits[cells[k]] = (int16_t)adc[k];
}

INLINE void calo_decode(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const CaloGeometry *geometry = a->geometry;
    const uint32_t *banks = SHARE(a->ecal_banks, event);
    int16_t *digits = CALO_DIGITS_OF(a, event);
    if (thread_index() == 0)
        a->n_ecal_cells[event] = CALO_CELLS;
    FOR_EACH_IN_SIMD (cell, 0, CALO_CELLS)
        digits[cell] = CALO_MISSING;
    FOR_EACH_IN_SIMD (card, 0, geometry->n_cards)
        shared->found[card] = NO_KEY;
    block_barrier();

    uint32_t faults = 0;
    FOR_EACH_THREAD (i, 0, event_banks_count(banks)) {
        const EventBank bank = event_bank(banks, i);
        faults |= !calo_geometry_carries(geometry, bank.version) ? fault_bit(FAULT_VERSION)
                  : bank.version < CALO_BIG_ENDIAN_VERSION       ? find_packed_cards(geometry, bank, shared)
                                                                 : find_fixed_cards(geometry, bank, shared);
    }
    mark_faults(a->events, event, DETECTOR_ECAL, faults);
    block_barrier();

    FOR_EACH_CHUNK (first, geometry->n_cards * CALO_CARD_CHANNELS) {
        const uint32_t found = shared->found[first / CALO_CARD_CHANNELS],
                       version = bits_get(found, FOUND_VERSION);
        if (found == NO_KEY)
            continue;
        const uint32_t *card = banks + bits_get(found, FOUND_WORD);
        int32_t adc[CHUNK];
        if (version < CALO_BIG_ENDIAN_VERSION)
            unpack_packed(card, first % CALO_CARD_CHANNELS, adc);
        else
            unpack_fixed(card, version, first % CALO_CARD_CHANNELS, adc);
        store_cells(geometry, first, adc, digits);
    }
}

EVENT_KERNEL(calo_decode, Shared)

#if HOST_SIDE
static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_calo_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_ecal_cells);
    call_size_shares(call, ARG_ecal_adc, CALO_CELLS + VECTOR_SLACK);
}

ALGORITHM(calo_decode, PARAMETERS, .description = "Makes an ADC count for every ECAL cell",
          .prepare = prepare, .set_sizes = set_sizes)
#endif
