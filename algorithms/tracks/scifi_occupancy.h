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

/* The cells in a stretch of about +-`reach` mm, of which up to 15 count. */
INLINE int32_t stretch_cells(float reach)
{
    return (int32_t)clamp_f32(fmaf(2.0f, reach, 1.5f), 2.0f, 30.0f);
}

/* The first cell of a stretch around x. */
INLINE uint32_t stretch_start(uint32_t zone, float x, int32_t n_cells)
{
    return occupancy_cell(zone, x + fmaf(-0.5f, (float)n_cells, 0.5f));
}

/* 1 if a stretch has a hit. Call it outside FOR_EACH_IN_CHUNK: vector gathers are slower than this. */
INLINE uint32_t stretch_has_hit(const Occupancy *occupancy, uint32_t start, int32_t n_cells)
{
    const uint32_t *words = occupancy->words + start / 32;
    const uint64_t bits = (uint64_t)words[1] << 32 | words[0];
    return ((uint32_t)(bits >> start % 32) & ((1U << n_cells) - 1)) != 0;
}
