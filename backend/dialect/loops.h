/* Loops that share work among a block's threads, and that the CPU turns into vector instructions. */
#pragma once

/* Each index goes to one thread. */
#define FOR_EACH_THREAD(i, begin, end) \
    NO_UNROLL                          \
    for (uint32_t i = (begin) + thread_index(), i##_end = (end); i < i##_end; i += block_size())

/* Every thread makes the same number of rounds, so the body may hold barriers; in the last, `i` may pass
 * `count`. */
#define FOR_EACH_ROUND(i, count) \
    NO_UNROLL                    \
    for (uint32_t i = thread_index(); i - thread_index() < (count); i += block_size())

/* Loops that work on whole vectors touch up to this many elements past the end of an array. */
#define VECTOR_SLACK 8U

/* A thread takes CHUNK items at a time: 8 on the CPU and one on a GPU. Keep their values in local arrays of
 * CHUNK, and do the arithmetic on all of them in FOR_EACH_IN_CHUNK, whose rounds must not depend on each
 * other. The last chunk may reach past `count`: chunk_size() tells how much of it is real. */
#define FOR_EACH_CHUNK(first, count)                                                          \
    NO_UNROLL                                                                                 \
    for (uint32_t first = thread_index() * CHUNK, first##_end = (count); first < first##_end; \
         first += block_size() * CHUNK)

/* Where items are few and each has a long loop, give each a team: FOR_EACH_CHUNK over count * TEAM visits
 * item first / TEAM as member first % TEAM. On the CPU that is once, as member 0. */
#define TEAM 8U

#define NO_KEY 0xFFFFFFFFU

/* The two lowest keys so far. Start as {NO_KEY, NO_KEY}; an unused `second` costs nothing. */
typedef struct {
    uint32_t first, second;
} Lowest;

INLINE void lowest_offer(Lowest *lowest, uint32_t key)
{
    lowest->second = min_u32(lowest->second, max_u32(lowest->first, key));
    lowest->first = min_u32(lowest->first, key);
}

/* The same where several threads share `lowest`. Whichever of two keys is not the lowest goes on to
 * second place, so the order of arrival does not matter. */
INLINE void atomic_lowest_offer(Lowest *lowest, uint32_t key)
{
    atomic_min_u32(&lowest->second, max_u32(key, atomic_min_u32(&lowest->first, key)));
}

#if DIALECT_CPU

#define CHUNK 8U
#define FOR_EACH_IN_CHUNK(k) _Pragma("omp simd") for (size_t k = 0; k < CHUNK; k++)

/* As FOR_EACH_THREAD, for rounds that do not depend on each other and that store without branches. */
#define FOR_EACH_IN_SIMD(i, begin, end) _Pragma("omp simd") for (size_t i = (begin); i < (size_t)(end); i++)

#ifdef __AVX2__
#include <immintrin.h>

/* In every lane. */
INLINE __m256i lowest_lane(__m256i keys)
{
    keys = _mm256_min_epu32(keys, _mm256_permute2x128_si256(keys, keys, 1));
    keys = _mm256_min_epu32(keys, _mm256_shuffle_epi32(keys, 0x4E));
    return _mm256_min_epu32(keys, _mm256_shuffle_epi32(keys, 0xB1));
}

INLINE void lowest_of_chunk(Lowest *lowest, const uint32_t *keys)
{
    const __m256i all = _mm256_loadu_si256((const __m256i *)keys), first = lowest_lane(all);
    const __m256i second = lowest_lane(_mm256_or_si256(all, _mm256_cmpeq_epi32(all, first)));
    lowest_offer(lowest, (uint32_t)_mm_cvtsi128_si32(_mm256_castsi256_si128(first)));
    lowest->second = min_u32(lowest->second, (uint32_t)_mm_cvtsi128_si32(_mm256_castsi256_si128(second)));
}

INLINE uint32_t chunk_bits(const uint32_t *flags)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_loadu_si256((const __m256i *)flags)));
}
#else
INLINE uint32_t chunk_bits(const uint32_t *flags)
{
    uint32_t bits = 0;
    for (uint32_t k = 0; k < CHUNK; k++)
        bits |= flags[k] >> 31 << k;
    return bits;
}

INLINE void lowest_of_chunk(Lowest *lowest, const uint32_t *keys)
{
    for (uint32_t k = 0; k < CHUNK; k++)
        lowest_offer(lowest, keys[k]);
}
#endif

/* Offers `lowest` the `key`, an expression of `i`, for each i in begin .. end - 1; the keys must differ.
 * This is one thread's search of a short range: the CPU tries eight at once, reading VECTOR_SLACK elements
 * past the range. */
#define LOWEST_KEYS(lowest, i, begin, end, key)                                      \
    do {                                                                             \
        uint32_t i##_first = (begin);                                                \
        const uint32_t i##_end = (end);                                              \
        do {                                                                         \
            uint32_t i##_keys[CHUNK];                                                \
            const int32_t i##_left = (int32_t)(i##_end - i##_first);                 \
            _Pragma("omp simd") for (int32_t i##_lane = 0; i##_lane < 8; i##_lane++) \
            {                                                                        \
                const size_t i = (size_t)(ptrdiff_t)((int32_t)i##_first + i##_lane); \
                i##_keys[i##_lane] = (key) | (i##_lane < i##_left ? 0 : NO_KEY);     \
            }                                                                        \
            lowest_of_chunk(&(lowest), i##_keys);                                    \
            i##_first += CHUNK;                                                      \
        } while (__builtin_expect(i##_first < i##_end, 0));                          \
    } while (0)

/* As LOWEST_KEYS, for one uint32_t. */
#define LOWEST_KEY(best, i, begin, end, key)         \
    do {                                             \
        Lowest i##_lowest = {best, NO_KEY};          \
        LOWEST_KEYS(i##_lowest, i, begin, end, key); \
        (best) = i##_lowest.first;                   \
    } while (0)

/* Runs the body, in one thread, for each i in begin .. end - 1 that passes `test`, an expression of `i`
 * without branches. Tests run ahead of the body; the CPU makes eight at once, reading VECTOR_SLACK past the
 * range. */
#define FOR_EACH_MATCH(i, begin, end, test)                                                      \
    for (uint32_t i##_first = (begin), i##_end = (end); i##_first < i##_end; i##_first += CHUNK) \
        for (uint32_t i##_bits = CHUNK_MATCHES(i, test), i;                                      \
             i##_bits && (i = i##_first + lowest_one(i##_bits), true); i##_bits &= i##_bits - 1)
#define CHUNK_MATCHES(i, test)                                                     \
    __extension__({                                                                \
        uint32_t i##_flags[CHUNK];                                                 \
        _Pragma("omp simd") for (int32_t i##_lane = 0; i##_lane < 8; i##_lane++)   \
        {                                                                          \
            const size_t i = (size_t)(ptrdiff_t)((int32_t)i##_first + i##_lane);   \
            i##_flags[i##_lane] = (test) ? NO_KEY : 0;                             \
        }                                                                          \
        chunk_bits(i##_flags) & ((1U << min_u32(i##_end - i##_first, CHUNK)) - 1); \
    })

/* The same for the first `count` items of a chunk, at least one, whose values are in local arrays. */
#define FOR_EACH_MATCH_IN_CHUNK(k, count, test) FOR_EACH_MATCH (k, 0, count, test)

/* Adds `item` to a list if `keep`, in no particular order; `count` points to its length, in shared memory.
 * The CPU stores first and decides after, so the list needs one spare element. */
#define APPEND_IF(keep, list, count, item) \
    do {                                   \
        const uint32_t kept = (keep) != 0; \
        const uint32_t slot = *(count);    \
        (list)[slot] = (item);             \
        *(count) = slot + kept;            \
    } while (0)

#else

#define CHUNK 1U
#define FOR_EACH_IN_CHUNK(k) for (uint32_t k = 0; k < CHUNK; k++)
#define FOR_EACH_IN_SIMD(i, begin, end) FOR_EACH_THREAD (i, begin, end)

#define LOWEST_KEYS(lowest, i, begin, end, key)                       \
    do {                                                              \
        NO_UNROLL                                                     \
        for (uint32_t i = (begin), i##_end = (end); i < i##_end; i++) \
            lowest_offer(&(lowest), key);                             \
    } while (0)

/* Two at a time, so that their loads overlap; an odd last one is tried twice. */
#define LOWEST_KEY(best, i, begin, end, key)                                                       \
    do {                                                                                           \
        NO_UNROLL                                                                                  \
        for (uint32_t i##_first = (begin), i##_end = (end); i##_first < i##_end; i##_first += 2) { \
            uint32_t i = i##_first;                                                                \
            (best) = min_u32(best, key);                                                           \
            i = min_u32(i##_first + 1, i##_end - 1);                                               \
            (best) = min_u32(best, key);                                                           \
        }                                                                                          \
    } while (0)

/* The tests come first, or a warp would step through the body whenever any one of its threads matched. */
#define FOR_EACH_MATCH(i, begin, end, test)                                                   \
    NO_UNROLL                                                                                 \
    for (uint32_t i##_first = (begin), i##_end = (end); i##_first < i##_end; i##_first += 32) \
        NO_UNROLL                                                                             \
    for (uint32_t i##_bits = WORD_MATCHES(i, test), i;                                        \
         i##_bits && (i = i##_first + lowest_one(i##_bits), true); i##_bits &= i##_bits - 1)
#define WORD_MATCHES(i, test)                                                 \
    __extension__({                                                           \
        uint32_t i##_found = 0;                                               \
        NO_UNROLL                                                             \
        for (uint32_t i = min_u32(i##_first + 32, i##_end); i-- > i##_first;) \
            i##_found = 2 * i##_found + ((test) ? 1 : 0);                     \
        i##_found;                                                            \
    })

#define FOR_EACH_MATCH_IN_CHUNK(k, count, test) \
    FOR_EACH_IN_CHUNK (k)                       \
        if (test)

#define APPEND_IF(keep, list, count, item)              \
    do {                                                \
        if (keep)                                       \
            (list)[atomic_add_u32(count, 1U)] = (item); \
    } while (0)

#endif

/* The place of a new item in a list that threads add to in no particular order. `count`, in shared memory,
 * goes on past `limit`; the element at `limit` is a spare that takes whatever does not fit. */
INLINE uint32_t next_slot(uint32_t *count, uint32_t limit)
{
    return min_u32(atomic_add_u32(count, 1U), limit);
}

INLINE uint32_t chunk_size(uint32_t first, uint32_t count)
{
    return CHUNK == 1 ? 1 : min_u32(CHUNK, count - first);
}

/* A key that orders by a score, which is not negative, and then by an index below 2^index_bits. */
INLINE uint32_t score_key(float score, uint32_t index, uint32_t index_bits)
{
    return (float_bits(score) >> index_bits << index_bits) | index;
}

INLINE uint32_t key_index(uint32_t key, uint32_t index_bits)
{
    return key & ((1U << index_bits) - 1);
}

/* The score, rounded down. NO_KEY gives NaN, which passes no comparison. */
INLINE float key_score(uint32_t key, uint32_t index_bits)
{
    return bits_float(key >> index_bits << index_bits);
}

/* A bit for each of a chunk's values that is from `low` to `high`. */
INLINE uint32_t chunk_within(const float *values, float low, float high)
{
#if DIALECT_CPU && defined(__AVX2__)
    const __m256 all = _mm256_loadu_ps(values);
    return (uint32_t)_mm256_movemask_ps(_mm256_and_ps(_mm256_cmp_ps(all, _mm256_set1_ps(low), _CMP_GE_OQ),
                                                      _mm256_cmp_ps(all, _mm256_set1_ps(high), _CMP_LE_OQ)));
#else
    uint32_t bits = 0;
    for (uint32_t k = 0; k < CHUNK; k++)
        bits |= (uint32_t)(values[k] >= low && values[k] <= high) << k;
    return bits;
#endif
}
