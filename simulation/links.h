/* Lists of which particle made which channel or hit. */
#pragma once

#include "simulation/event.h"

#define NO_PARTICLE UINT32_MAX

typedef struct {
    uint32_t id;       /* a channel, or an LHCbID */
    uint32_t particle; /* NO_PARTICLE for noise */
} Link;

/* Adds a link, unless it repeats the last. */
static inline void links_add(Bytes *links, uint32_t id, uint32_t particle)
{
    const uint32_t n = N_ITEMS(Link, *links);
    if (n == 0 || ITEMS(Link, *links)[n - 1].id != id || ITEMS(Link, *links)[n - 1].particle != particle)
        ITEMS_ADD(Link, *links, (Link){id, particle});
}

/* Both keep equal ones in their order. They swap the list's memory with the scratch, and fail the list if
 * memory runs out. */
void links_sort_by_id(Bytes *links, Bytes *scratch);
void links_sort_by_particle(Bytes *links, Bytes *scratch);
