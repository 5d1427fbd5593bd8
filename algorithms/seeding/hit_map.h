/* A bit for each millimetre of each SciFi zone, which tells in one look-up whether a window may hold a free
 * hit. It never misses a hit of its own, but x wraps around every 4096 mm, so the thinly hit edges of a zone
 * answer for each other. A word starts every 16 mm and covers 32, so that no window needs two. */
#pragma once

#include "algorithms/scifi/hits.h"

enum { MAP_STEP = 16, MAP_ZONE_WORDS = 256, MAP_WORDS = SCIFI_ZONES * MAP_ZONE_WORDS };
#define MAP_MAX_TOLERANCE 7.5f

typedef struct {
    uint32_t vacant[MAP_WORDS];
} HitMap;

/* The low bits are x, rounded: the addition does it faster than a conversion, and for any x. */
INLINE uint32_t map_cell(float x)
{
    return float_bits(x + 12582912.0f);
}

INLINE void map_set_bits(HitMap *map, uint32_t id, float x)
{
    uint32_t *words = map->vacant + scifi_zone(bits_get(id, SCIFI_ID_CHANNEL)) * MAP_ZONE_WORDS;
    const uint32_t cell = map_cell(x), bit = 1U << cell % MAP_STEP;
    atomic_or_u32(&words[cell / MAP_STEP % MAP_ZONE_WORDS], bit);
    atomic_or_u32(&words[(cell / MAP_STEP - 1) % MAP_ZONE_WORDS], bit << MAP_STEP);
}

/* All of the block's threads call this. */
INLINE void map_fill(HitMap *map, ScifiHits hits)
{
    FOR_EACH_IN_SIMD (word, 0, MAP_WORDS)
        map->vacant[word] = 0;
    block_barrier();
    FOR_EACH_THREAD (hit, 0, hits.count)
        map_set_bits(map, hits.id[hit], hits.x[hit]);
    block_barrier();
    FOR_EACH_IN_SIMD (word, 0, MAP_WORDS)
        map->vacant[word] = ~map->vacant[word];
    block_barrier();
}

INLINE void map_remove(HitMap *map, ScifiHits hits, uint32_t hit)
{
    map_set_bits(map, hits.id[hit], hits.x[hit]);
}

/* A window for each item of a chunk: x +- tolerance in one half of a layer. */
typedef struct {
    float x[CHUNK], tolerance[CHUNK]; /* the map takes a tolerance of up to MAP_MAX_TOLERANCE */
    uint32_t half[CHUNK];
} Windows;

/* Adds 1 to the count of each item whose window is empty. */
INLINE void map_count_empty(const HitMap *map, uint32_t layer, const Windows *windows, uint32_t *counts)
{
    FOR_EACH_IN_CHUNK (k) {
        const uint32_t low = map_cell(windows->x[k] - windows->tolerance[k]);
        const uint32_t high = map_cell(windows->x[k] + windows->tolerance[k]);
        const uint32_t word =
            (2 * layer + windows->half[k]) * MAP_ZONE_WORDS + low / MAP_STEP % MAP_ZONE_WORDS;
        counts[k] += (~map->vacant[(int32_t)word] >> low % MAP_STEP << (31 + low - high) % 32) == 0;
    }
}
