#include "simulation/links.h"

enum { DIGIT_BITS = 9, N_DIGITS = 1 << DIGIT_BITS };

static inline uint32_t key_of(Link link, bool by_id)
{
    return by_id ? link.id : link.particle;
}

static inline void radix_sort(Bytes *links, Bytes *scratch, bool by_id)
{
    const uint32_t n = N_ITEMS(Link, *links);
    scratch->size = 0;
    links->failed |= !bytes_extend(scratch, links->size);
    uint32_t used_bits = 0;
    for (uint32_t i = 0; i < n && !links->failed; i++)
        used_bits |= key_of(ITEMS(Link, *links)[i], by_id);
    for (uint32_t shift = 0; shift < 32 && used_bits >> shift; shift += DIGIT_BITS) {
        const Bytes unsorted = *links;
        const Link *from = ITEMS(Link, unsorted);
        Link *to = ITEMS(Link, *scratch);
        uint32_t next[N_DIGITS + 1] = {0};
        for (uint32_t i = 0; i < n; i++)
            next[1 + (key_of(from[i], by_id) >> shift) % N_DIGITS]++;
        for (int digit = 1; digit < N_DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (uint32_t i = 0; i < n; i++)
            to[next[(key_of(from[i], by_id) >> shift) % N_DIGITS]++] = from[i];
        *links = *scratch;
        *scratch = unsorted;
    }
}

void links_sort_by_id(Bytes *links, Bytes *scratch)
{
    radix_sort(links, scratch, true);
}

void links_sort_by_particle(Bytes *links, Bytes *scratch)
{
    radix_sort(links, scratch, false);
}
