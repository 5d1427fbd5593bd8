/* Decodes the clusters that the VELO's readout boards found: one word each. */
#include "algorithms/velo/decoding.h"

#define PARAMETERS(X)                                             \
    X(DEVICE_INPUT, uint32_t, velo_retina_banks, "the raw banks") \
    VELO_DECODING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/velo/decoding_kernel.h"

/* The clusters of a chunk of words. */
typedef struct {
    uint32_t id[CHUNK], faults[CHUNK]; /* a bit for each kind */
    float column_fraction[CHUNK], row_fraction[CHUNK];
} Unpacked;

INLINE void unpack_words(const uint32_t *words, VeloBank bank, Unpacked *out)
{
    /* Positions are taken in eighths of a pixel, which is what version 2 has. */
    const uint32_t in_eighths = bank.version == VELO_FIRST_VERSION ? ~0U : 0;
    const uint32_t sensor_mask = bank.version == VELO_PAIRED_VERSION;
    FOR_EACH_IN_CHUNK (k) {
        const uint32_t word = words[k];
        const uint32_t column = (in_eighths & bits_get(word, RETINA_V2_COLUMN)) |
                                (~in_eighths & 2 * bits_get(word, RETINA_COLUMN));
        const uint32_t row =
            (in_eighths & bits_get(word, RETINA_V2_ROW)) | (~in_eighths & 2 * bits_get(word, RETINA_ROW));
        const uint32_t flags = bits_put(min_u32(column % 8, 1), VELO_ID_COLUMN_FRACTION) |
                               bits_put(min_u32(row % 8, 1), VELO_ID_ROW_FRACTION);
        const uint32_t id =
            velo_id(bank.sensor + (bits_get(word, RETINA_SENSOR) & sensor_mask), column / 8, row / 8);
        out->faults[k] = (column >= 8 * VELO_COLUMNS ? 1U << FAULT_CHANNEL : 0) |
                         bits_get(word, RETINA_RESERVED) << FAULT_WORD;
        out->id[k] = ((word == 0) | (out->faults[k] != 0)) ? 0 : id | (flags & ~in_eighths);
        out->column_fraction[k] = 0.125f * (float)(int32_t)(column % 8);
        out->row_fraction[k] = 0.125f * (float)(int32_t)(row % 8);
    }
}

/* Each payload word gets a slot, so that no bank has to wait for the count of another. Gives a bit for each
 * kind of fault. */
INLINE uint32_t unpack_bank(const Parameters *a, const uint32_t *banks, EventBank raw, uint32_t member,
                            Cluster *clusters, uint32_t *bins)
{
    const VeloBank bank = velo_bank_open(raw);
    const uint32_t end = raw.offset + pad4(raw.n_bytes) / 4,
                   table_words = event_banks_table_words(event_banks_count(banks));
    const Beamline beam = *a->beam;
    uint32_t faults = 1U << bank.fault;
    NO_UNROLL
    for (uint32_t first = raw.offset + member; first < end; first += TEAM) {
        const uint32_t count = chunk_size(first, end), slot = first - table_words;
        uint32_t words[CHUNK], chunk_bins[CHUNK];
        float x[CHUNK] = {0.0f}, y[CHUNK] = {0.0f};
        Unpacked unpacked;
        FOR_EACH_IN_CHUNK (k)
            words[k] = first + (uint32_t)k - bank.begin < bank.end - bank.begin ? (banks + first)[k] : 0;
        unpack_words(words, bank, &unpacked);
        for (uint32_t k = 0; k < count; k++) {
            const Cluster cluster = cluster_at(a->geometry, unpacked.id[k], unpacked.column_fraction[k],
                                               unpacked.row_fraction[k]);
            clusters[slot + k] = cluster;
            x[k] = cluster.x;
            y[k] = cluster.y;
            faults |= unpacked.faults[k];
        }
        FOR_EACH_IN_CHUNK (k)
            chunk_bins[k] = cluster_bin(unpacked.id[k], x[k] - beam.x, y[k] - beam.y);
        /* A whole chunk: what passes the bank's end, the next bank writes over. */
        FOR_EACH_IN_CHUNK (k)
            (bins + slot)[k] = chunk_bins[k];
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
