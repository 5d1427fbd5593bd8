/* A bit for each millimetre of each SciFi zone, set if a hit is there. It tells with two loads whether a
 * track can have a hit in a layer, so that only promising candidates look for the hits themselves. */
#pragma once

#include "algorithms/scifi/hits.h"

/* The cells at a zone's ends take whatever lies beyond. */
enum { OCCUPANCY_CELLS = 6400, OCCUPANCY_WORDS = OCCUPANCY_CELLS / 32 + 1 };

typedef struct {
    uint32_t words[SCIFI_ZONES * OCCUPANCY_WORDS];
} Occupancy;

INLINE uint32_t occupancy_cell(uint32_t zone, float x)
{
    return zone * (32 * OCCUPANCY_WORDS) + float_to_bin(x + 0.5f * (float)OCCUPANCY_CELLS, OCCUPANCY_CELLS);
}

/* All of the block's threads call this, and need a barrier before they read. */
INLINE void occupancy_fill(Occupancy *occupancy, ScifiHits hits)
{
    FOR_EACH_IN_SIMD (word, 0, SCIFI_ZONES * OCCUPANCY_WORDS)
        occupancy->words[word] = 0;
    block_barrier();
    FOR_EACH_CHUNK (first, hits.count) {
        uint32_t cells[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            cells[k] =
                occupancy_cell(scifi_zone(bits_get(hits.id[first + k], SCIFI_ID_CHANNEL)), hits.x[first + k]);
        for (uint32_t k = 0; k < chunk_size(first, hits.count); k++)
            atomic_or_u32(&occupancy->words[cells[k] / 32], 1U << cells[k] % 32);
    }
}

/* 1 if a hit is within `reach` of x, or up to a millimetre further. `reach` counts up to 15 mm. */
INLINE uint32_t occupancy_near(const Occupancy *occupancy, uint32_t zone, float x, float reach)
{
    const float known_reach = clamp_f32(reach, 0.0f, 15.0f);
    const uint32_t low = occupancy_cell(zone, x - known_reach), high = occupancy_cell(zone, x + known_reach);
    const int32_t word = (int32_t)(low / 32);
    const uint32_t bits = occupancy->words[word] >> low % 32 | occupancy->words[word + 1] << 1
                                                                                          << (31 - low % 32);
    return bits << (31 - (high - low)) != 0;
}
