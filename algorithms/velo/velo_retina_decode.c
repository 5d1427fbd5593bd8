/* Decodes the clusters that the VELO's readout boards found: one word each. */
#include "algorithms/velo/decoding.h"

#define PARAMETERS(X)                                             \
    X(DEVICE_INPUT, uint32_t, velo_retina_banks, "the raw banks") \
    VELO_DECODING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/velo/decoding_kernel.h"

/* Each payload word gets a slot, so that no bank has to wait for the count of another. Gives a bit for each
 * kind of fault. */
INLINE uint32_t unpack_bank(const Parameters *a, const uint32_t *banks, EventBank raw, uint32_t member,
                            Cluster *clusters, uint32_t *bins)
{
    const VeloBank bank = velo_bank_open(raw);
    const bool in_eighths = bank.version == VELO_FIRST_VERSION;
    const uint32_t sensor_mask = bank.version == VELO_PAIRED_VERSION, flag_mask = in_eighths ? 0 : ~0U;
    const uint32_t end = raw.offset + pad4(raw.n_bytes) / 4;
    const uint32_t table_words = event_banks_table_words(event_banks_count(banks));
    const Beamline beam = *a->beam;
    uint32_t faults = 1U << bank.fault;
    NO_UNROLL
    for (uint32_t start = raw.offset + member; start < end; start += TEAM) {
        for (uint32_t i = start; i < start + chunk_size(start, end); i++) {
            const uint32_t word = i >= bank.begin && i < bank.end ? banks[i] : 0;
            const uint32_t column =
                in_eighths ? bits_get(word, RETINA_V2_COLUMN) : 2 * bits_get(word, RETINA_COLUMN);
            const uint32_t row = in_eighths ? bits_get(word, RETINA_V2_ROW) : 2 * bits_get(word, RETINA_ROW);
            const uint32_t flags = bits_put(column % 8 != 0, VELO_ID_COLUMN_FRACTION) |
                                   bits_put(row % 8 != 0, VELO_ID_ROW_FRACTION);
            const uint32_t id =
                velo_id(bank.sensor + (bits_get(word, RETINA_SENSOR) & sensor_mask), column / 8, row / 8);
            const uint32_t word_faults = (uint32_t)(column >= 8 * VELO_COLUMNS) << FAULT_CHANNEL |
                                         bits_get(word, RETINA_RESERVED) << FAULT_WORD;
            faults |= word_faults;
            const Cluster cluster =
                cluster_at(a->geometry, word == 0 || word_faults ? 0 : id | (flags & flag_mask),
                           0.125f * (float)(int32_t)(column % 8), 0.125f * (float)(int32_t)(row % 8));
            clusters[i - table_words] = cluster;
            bins[i - table_words] = cluster_bin(cluster, beam);
        }
    }
    return faults & ~(1U << N_FAULTS);
}

INLINE void velo_retina_decode(const Parameters *a, uint32_t event, Block *block, DecodingShared *shared)
{
    const uint32_t *banks = SHARE(a->velo_retina_banks, event);
    const uint32_t n_banks = event_banks_count(banks);
    uint32_t faults = 0;
    FOR_EACH_CHUNK (i, n_banks * TEAM)
        faults |= unpack_bank(a, banks, event_bank(banks, i / TEAM), i % TEAM, SHARE(a->clusters, event),
                              SHARE(a->cluster_bins, event));
    for (; faults; faults &= faults - 1)
        mark_velo(a, event, lowest_one(faults));
    place_hits(a, event, event_banks_payload_words(banks), block, shared);
}
EVENT_KERNEL(velo_retina_decode, DecodingShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_clusters, ARG_velo_retina_banks, 1, 0);
    size_hits(call);
}

ALGORITHM(velo_retina_decode, PARAMETERS, .description = "Makes VELO hits from Retina cluster banks",
          .block_dim = 256, .prepare = prepare, .set_sizes = set_sizes)
#endif
