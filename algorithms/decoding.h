/* What the decoders of the UT, the SciFi, the muon system and the ECAL share. */
#pragma once

#include "formats/faults.h"
#include "framework/algorithm.h"

/* A set of faults, which a decoder gathers as it goes. */
INLINE uint32_t fault_bit(Fault fault)
{
    return 1U << fault;
}

INLINE void mark_faults(Events events, uint32_t event, Detector detector, uint32_t faults)
{
    for (; faults != 0; faults &= faults - 1)
        event_mark(events, event, fault_mark(detector, (Fault)lowest_one(faults)));
}

/* A list that a block's threads add to in no particular order. `length` is in shared memory, and goes on
 * counting past the capacity. */
typedef struct {
    uint32_t *items, *length;
    uint32_t capacity;
} CodeList;

/* All of the block's threads call this. */
INLINE CodeList code_list_start(uint32_t *items, uint32_t capacity, uint32_t *length)
{
    const CodeList list = {items, length, capacity};
    if (thread_index() == 0)
        *length = 0;
    block_barrier();
    return list;
}

INLINE void code_list_add(CodeList list, uint32_t code)
{
    const uint32_t slot = atomic_add_u32(list.length, 1U);
    if (slot < list.capacity)
        list.items[slot] = code;
}

INLINE void copy_words(uint32_t *to, const uint32_t *from, uint32_t count)
{
    FOR_EACH_IN_SIMD (i, 0, count)
        to[i] = from[i];
}

#if HOST_SIDE
#include "algorithms/geometry_constants.h"
#include "formats/geometry.h"

#include <stdlib.h>

/* For a digest: the first `count` elements of the event's share of a buffer. */
#define DIGEST_SHARE(call, event, buffer, count) \
    call_digest(call, event, SHARE(buffer, event), (count) * sizeof *(buffer))
#endif
