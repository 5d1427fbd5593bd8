#include "formats/checksum.h"

#include <string.h>

enum { LANES = 16, STEP_WORDS = 16, STEP_BYTES = 4 * STEP_WORDS, MIN_BUSY_LANES = 2 };

static inline uint32_t absorb(uint32_t hash, int32_t byte)
{
    hash += (uint32_t)byte;
    hash += hash << 10;
    return hash ^ (hash >> 6);
}

static void finish(ChecksumJob *job, size_t done, uint32_t hash)
{
    for (size_t i = done; i < job->size; i++)
        hash = absorb(hash, (int8_t)job->data[i]);
    hash += hash << 3;
    hash ^= hash >> 11;
    job->checksum = hash + (hash << 15);
}

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
__attribute__((target_clones("avx2", "default")))
#endif
static void
absorb_in_lanes(uint32_t *hashes, const uint8_t *const *data, size_t n_steps)
{
    uint32_t hash[LANES];
    memcpy(hash, hashes, sizeof hash);
    for (size_t step = 0; step < n_steps; step++) {
        uint32_t words[STEP_WORDS][LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            for (size_t w = 0; w < STEP_WORDS; w++)
                memcpy(&words[w][lane], data[lane] + step * STEP_BYTES + 4 * w, 4);
        for (size_t w = 0; w < STEP_WORDS; w++) {
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++) {
                const uint32_t word = words[w][lane];
                uint32_t h = absorb(hash[lane], (int32_t)(word << 24) >> 24);
                h = absorb(h, (int32_t)(word << 16) >> 24);
                h = absorb(h, (int32_t)(word << 8) >> 24);
                hash[lane] = absorb(h, (int32_t)word >> 24);
            }
        }
    }
    memcpy(hashes, hash, sizeof hash);
}

void checksum_many(ChecksumJob *jobs, size_t count)
{
    ChecksumJob *in_lane[LANES];
    size_t done[LANES], n_busy = 0, n_started = 0;
    uint32_t hashes[LANES] = {0};
    while (n_busy > 0 || n_started < count) {
        for (; n_busy < LANES && n_started < count; n_busy++) {
            in_lane[n_busy] = &jobs[n_started++];
            done[n_busy] = hashes[n_busy] = 0;
        }
        /* Run until the shortest ends. Idle lanes repeat lane 0. */
        const uint8_t *data[LANES];
        size_t n_steps = n_busy < MIN_BUSY_LANES ? 0 : SIZE_MAX;
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t from = lane < n_busy ? lane : 0;
            const size_t steps_left = (in_lane[from]->size - done[from]) / STEP_BYTES;
            data[lane] = in_lane[from]->data + done[from];
            n_steps = steps_left < n_steps ? steps_left : n_steps;
        }
        absorb_in_lanes(hashes, data, n_steps);
        const size_t was_busy = n_busy;
        for (size_t lane = was_busy; lane-- > 0;) {
            done[lane] += n_steps * STEP_BYTES;
            if (in_lane[lane]->size - done[lane] >= STEP_BYTES && was_busy >= MIN_BUSY_LANES)
                continue;
            finish(in_lane[lane], done[lane], hashes[lane]);
            n_busy--;
            in_lane[lane] = in_lane[n_busy];
            done[lane] = done[n_busy];
            hashes[lane] = hashes[n_busy];
        }
    }
}
