/* VELO tracks in the making, and how the finished ones compete for hits and become tracks. */
#pragma once

#include "algorithms/velo/fit.h"

/* Aligned, so that it moves in one access. */
typedef struct {
    _Alignas(16) uint32_t last; /* its newest hit */
    uint32_t before;
    uint32_t link; /* to the older ones */
    uint32_t state;
} Lead;

enum {
    LEAD_HITS = BITS(4, 0),
    LEAD_AFTER_GAP = BIT(10),
    LEAD_IN_DOUBT = BIT(11),  /* its newest hit stays only if the next one bears it out */
    LEAD_CHI2 = BITS(31, 12), /* the sum of squared misses, each over its tolerance squared */
};
#define LEAD_CHI2_UNIT (1.0f / 8192.0f)

typedef struct {
    _Alignas(8) uint32_t hit;
    uint32_t link;
} Link;

INLINE float lead_chi2(Lead lead)
{
    return LEAD_CHI2_UNIT * (float)(int32_t)bits_get(lead.state, LEAD_CHI2);
}

/* To add to a state: at most 4, so that a sum over all stations fits. */
INLINE uint32_t lead_chi2_step(float chi2)
{
    return bits_put(float_to_bin(chi2 / LEAD_CHI2_UNIT, 1 << 15), LEAD_CHI2);
}

INLINE uint32_t lead_hits(Lead lead)
{
    return bits_get(lead.state, LEAD_HITS);
}

INLINE Lead lead_without_last(Lead lead, const Link *links)
{
    const Link older = links[lead.link];
    const Lead shorter = {lead.before, older.hit, older.link, lead.state - bits_put(1, LEAD_HITS)};
    return shorter;
}

/* Higher is better: more hits, then a lower chi2. The lowest bits settle nearly all ties. */
INLINE uint32_t lead_rank(Lead lead)
{
    return lead_hits(lead) << 26 | bits_get(~lead.state, LEAD_CHI2) << 6 | (lead.last + lead.before) % 64;
}

/* Runs the body for each `hit` of a lead, newest first. */
#define FOR_EACH_HIT(hit, lead, links)                                             \
    NO_UNROLL                                                                      \
    for (Lead rest = (lead); rest.last != NO_INDEX; rest = lead_rest(rest, links)) \
        for (uint32_t hit = rest.last, once = 1; once; once = 0)

INLINE Lead lead_rest(Lead lead, const Link *links)
{
    const Lead end = {lead.before, NO_INDEX, NO_INDEX, 0};
    return lead.link == NO_INDEX ? end : lead_without_last(lead, links);
}

enum { LEAD_BUCKETS = 256, LEAD_LISTS = 5 };

/* Leads end in no fixed order. This keeps those that are the best on enough of their hits, and orders them by
 * their first two hits, which no two leads share. `lists` holds LEAD_LISTS for each lead; its first ones get
 * the kept leads, whose number is returned. `claims` must be below any rank. */
INLINE uint32_t leads_choose(const Lead *leads, uint32_t n_leads, const Link *links, uint32_t *claims,
                             uint32_t n_hits, float max_sharing_chi2, uint32_t *lists,
                             uint32_t *bucket_offsets, Block *block)
{
    uint32_t *chosen = lists, *buckets = chosen + n_leads, *order = buckets + n_leads;
    uint32_t *first_hits = order + n_leads, *second_hits = first_hits + n_leads;
    FOR_EACH_THREAD (i, 0, n_leads) {
        const uint32_t rank = lead_rank(leads[i]);
        FOR_EACH_HIT (hit, leads[i], links)
            atomic_max_u32(&claims[hit], rank);
    }
    block_barrier();
    const float bucket_scale = (float)LEAD_BUCKETS / (float)(int32_t)(n_hits + 1);
    FOR_EACH_THREAD (i, 0, n_leads) {
        const uint32_t rank = lead_rank(leads[i]);
        uint32_t n_own = 0, first = 0, second = 0;
        FOR_EACH_HIT (hit, leads[i], links) {
            n_own += claims[hit] == rank;
            second = first;
            first = hit;
        }
        first_hits[i] = first;
        second_hits[i] = second;
        /* Particles from one point, as in a photon's conversion, share their inner hits. */
        const bool is_kept =
            n_own >= 3 || (n_own == 2 && lead_chi2(leads[i]) <
                                             max_sharing_chi2 * (float)(int32_t)(lead_hits(leads[i]) - 2));
        buckets[i] = is_kept ? float_to_bin((float)(int32_t)first * bucket_scale, LEAD_BUCKETS) : NO_INDEX;
    }
    const uint32_t n_kept =
        block_bucket_sort(block, buckets, n_leads, bucket_offsets, LEAD_BUCKETS, order, chosen);
    FOR_EACH_THREAD (i, 0, n_kept) {
        const uint32_t lead = order[i], end = bucket_offsets[buckets[lead] + 1];
        const uint64_t key = (uint64_t)first_hits[lead] << 32 | second_hits[lead];
        uint32_t place = bucket_offsets[buckets[lead]];
        NO_UNROLL
        for (uint32_t j = place; j < end; j++)
            place += ((uint64_t)first_hits[order[j]] << 32 | second_hits[order[j]]) < key;
        chosen[place] = lead;
    }
    block_barrier();
    return n_kept;
}
