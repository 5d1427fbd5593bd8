/* ECAL banks: packed, and of versions 4 to 6. */
#include "formats/encoders.h"

enum { CARDS_PER_PACKED_BANK = 8, MAX_CARD_WORDS = 2 + CALO_SLOT_WORDS };

static int32_t channel_adc(const CaloGeometry *geometry, const int16_t *adc, uint32_t card, uint32_t channel)
{
    const uint32_t cell = geometry->card_cells[card * CALO_CARD_CHANNELS + channel];
    const int32_t value = cell == CALO_NONE ? 0 : adc[cell];
    return value < CALO_MIN_ADC ? CALO_MIN_ADC : value > CALO_MAX_ADC ? CALO_MAX_ADC : value;
}

/* Fills zeroed words, of which it touches one more than it gives. */
static uint32_t pack_card(uint32_t *words, const CaloGeometry *geometry, const int16_t *adc, uint32_t card)
{
    uint32_t wide_mask = 0, *values = words + 2;
    for (uint32_t channel = 0; channel < CALO_CARD_CHANNELS; channel++) {
        const int32_t value = channel_adc(geometry, adc, card, channel);
        const bool wide = value < CALO_NARROW_MIN_ADC || value >= -CALO_NARROW_MIN_ADC;
        const uint32_t bit = calo_packed_bits(wide_mask, channel);
        const uint64_t placed = (uint64_t)(value - (wide ? CALO_MIN_ADC : CALO_NARROW_MIN_ADC)) << bit % 32;
        values[bit / 32] |= (uint32_t)placed;
        values[bit / 32 + 1] |= (uint32_t)(placed >> 32);
        wide_mask |= (uint32_t)wide << channel;
    }
    words[0] = bits_put(geometry->first_code + card, CALO_HEADER_CODE) |
               bits_put(4 * calo_packed_words(wide_mask), CALO_HEADER_ADC_BYTES);
    words[1] = wide_mask;
    return 1 + calo_packed_words(wide_mask);
}

static void append_packed_banks(Bytes *body, const CaloGeometry *geometry, uint32_t version,
                                const int16_t *adc)
{
    uint16_t source = 0;
    for (uint32_t card = 0; card < geometry->n_cards;) {
        uint32_t words[CARDS_PER_PACKED_BANK * MAX_CARD_WORDS + 1] = {0}, n_words = 0;
        for (uint32_t n_cards = 0; n_cards < CARDS_PER_PACKED_BANK && card < geometry->n_cards; card++) {
            if (geometry->card_exists[card]) {
                n_words += pack_card(words + n_words, geometry, adc, card);
                n_cards++;
            }
        }
        if (n_words > 0)
            bank_append(body, BANK_ECAL_PACKED, (uint8_t)version, source++, words, 4 * n_words);
    }
}

/* Fills zeroed words, and touches one more. */
static void fill_slot(uint32_t *words, const CaloGeometry *geometry, const int16_t *adc, uint32_t card)
{
    for (uint32_t channel = 0; channel < CALO_CARD_CHANNELS; channel++) {
        const uint32_t bit = CALO_WIDE_BITS * channel;
        const uint64_t placed = (uint64_t)(channel_adc(geometry, adc, card, channel) - CALO_MIN_ADC)
                                << (64 - CALO_WIDE_BITS - bit % 32);
        words[bit / 32] |= (uint32_t)(placed >> 32);
        words[bit / 32 + 1] |= (uint32_t)placed;
    }
}

static void append_fixed_bank(Bytes *body, const CaloGeometry *geometry, uint32_t version, const int16_t *adc,
                              uint32_t board)
{
    uint32_t words[(CALO_SLOTS + 1) * CALO_SLOT_WORDS] = {0}, n_cards = 0;
    for (uint32_t slot = 0; slot < CALO_SLOTS; slot++) {
        const uint32_t card = geometry->slot_cards[board * CALO_SLOTS + slot];
        if (card != CALO_NONE) {
            fill_slot(words + calo_trigger_words(version) + slot * CALO_SLOT_WORDS, geometry, adc, card);
            n_cards++;
        }
    }
    if (n_cards == 0)
        return;
    for (uint32_t i = 0; i < calo_fixed_words(version); i++)
        words[i] = calo_fixed_word(version, words[i]);
    bank_append(body, BANK_CALO, (uint8_t)version, (uint16_t)(bits_put(SYSTEM_ECAL, SOURCE_SYSTEM) | board),
                words, 4 * calo_fixed_words(version));
}

void calo_encode(Bytes *body, const CaloGeometry *geometry, uint32_t version, const int16_t adc[CALO_CELLS])
{
    if (version < CALO_BIG_ENDIAN_VERSION)
        append_packed_banks(body, geometry, version, adc);
    else
        for (uint32_t board = 0; board < CALO_BOARDS; board++)
            append_fixed_bank(body, geometry, version, adc, board);
}
