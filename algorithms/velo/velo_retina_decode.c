/* Decodes the clusters that the VELO's readout boards found: one word each. */
#include "algorithms/velo/decoding.h"

#define PARAMETERS(X)                                             \
    X(DEVICE_INPUT, uint32_t, velo_retina_banks, "the raw banks") \
    VELO_DECODING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/velo/decoding_kernel.h"

/* Each payload word gets a slot, so that no bank has to wait for the count of another. */
INLINE uint32_t unpack_bank(const uint32_t *banks, EventBank raw, uint32_t first_word, uint32_t *ids,
                            uint32_t *fractions)
{
    const VeloBank bank = velo_bank_open(raw);
    const bool in_eighths = bank.version == VELO_FIRST_VERSION;
    const uint32_t sensor_mask = bank.version == VELO_PAIRED_VERSION;
    uint32_t fault = bank.fault;
    NO_UNROLL
    for (uint32_t i = raw.offset, end = raw.offset + pad4(raw.n_bytes) / 4; i < end; i++) {
        const uint32_t word = i >= bank.begin && i < bank.end ? banks[i] : 0;
        const uint32_t column =
            in_eighths ? bits_get(word, RETINA_V2_COLUMN) : 2 * bits_get(word, RETINA_COLUMN);
        const uint32_t row = in_eighths ? bits_get(word, RETINA_V2_ROW) : 2 * bits_get(word, RETINA_ROW);
        const uint32_t flags =
            bits_put(column % 8 != 0, VELO_ID_COLUMN_FRACTION) | bits_put(row % 8 != 0, VELO_ID_ROW_FRACTION);
        const uint32_t id =
            velo_id(bank.sensor + (bits_get(word, RETINA_SENSOR) & sensor_mask), column / 8, row / 8);
        const bool is_outside = column >= 8 * VELO_COLUMNS, is_reserved = bits_get(word, RETINA_RESERVED);
        fault = is_outside ? (uint32_t)FAULT_CHANNEL : is_reserved ? (uint32_t)FAULT_WORD : fault;
        ids[i - first_word] = word == 0 || is_outside || is_reserved ? 0 : id | (in_eighths ? 0 : flags);
        fractions[i - first_word] =
            bits_put(column << 13, CLUSTER_COLUMN_FRACTION) | bits_put(row << 13, CLUSTER_ROW_FRACTION);
    }
    return fault;
}

INLINE void velo_retina_decode(const Parameters *a, uint32_t event, Block *block, DecodingShared *shared)
{
    const uint32_t *banks = SHARE(a->velo_retina_banks, event);
    const uint32_t n_banks = event_banks_count(banks);
    uint32_t *ids = SHARE(a->cluster_ids, event), *fractions = SHARE(a->cluster_fractions, event);
    FOR_EACH_THREAD (i, 0, n_banks)
        mark_velo(a, event,
                  unpack_bank(banks, event_bank(banks, i), event_banks_table_words(n_banks), ids, fractions));
    place_hits(a, event, event_banks_payload_words(banks), block, shared);
}
EVENT_KERNEL(velo_retina_decode, DecodingShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_cluster_ids, ARG_velo_retina_banks, 1, 0);
    size_hits(call);
}

ALGORITHM(velo_retina_decode, PARAMETERS, .description = "Makes VELO hits from Retina cluster banks",
          .prepare = prepare, .set_sizes = set_sizes)
#endif
