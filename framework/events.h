/* What an algorithm knows of the events that it runs on, and how it finds an event's share of a buffer.
 * Usable in kernels. */
#pragma once

#include "backend/dialect.h"

/* Each event has these words, zero at the start; the decisions are a bit for each line. */
enum { RESULT_NEEDS_ROOM, RESULT_MARKS, RESULT_DECISIONS = RESULT_MARKS + 2 };

enum {
    MARK_REPORT_CUT = 62, /* its selection report was too long for a bank, and lists no candidates */
    MARK_NO_MEMORY = 63,  /* the event did not fit in memory even alone */
};

typedef struct {
    GLOBAL const uint8_t *list; /* 1 for each event that passes the filter; NULL if there is none */
    GLOBAL uint32_t *results;
    uint32_t result_words;
    uint32_t count;
    uint32_t room; /* 1, and more when events are run again: see event_needs_room */
    uint32_t step; /* from 1 */
} Events;

INLINE uint32_t *event_results(Events events, uint32_t event)
{
    return events.results + (size_t)event * events.result_words;
}

/* False outside the filter, and once an earlier algorithm has run out of room for the event. */
INLINE bool event_is_listed(Events events, uint32_t event)
{
    const uint32_t stopped_at = atomic_load_u32(event_results(events, event) + RESULT_NEEDS_ROOM);
    return (stopped_at == 0 || stopped_at == events.step) && (!events.list || events.list[event]);
}

/* Says that the event was reconstructed with something missing. `mark` is below 64. */
INLINE void event_mark(Events events, uint32_t event, uint32_t mark)
{
    atomic_or_u32(event_results(events, event) + RESULT_MARKS + mark / 32, 1U << mark % 32);
}

/* Says that a buffer was too small for the event. Later algorithms skip it, so its outputs may be left
 * unfinished; the framework then runs it again with a larger `room`, which set_sizes multiplies in. */
INLINE void event_needs_room(Events events, uint32_t event)
{
    atomic_max_u32(event_results(events, event) + RESULT_NEEDS_ROOM, events.step);
}

INLINE void event_accept(Events events, uint32_t event, uint32_t line)
{
    atomic_or_u32(event_results(events, event) + RESULT_DECISIONS + line / 32, 1U << line % 32);
}

INLINE bool event_is_accepted(Events events, uint32_t event, uint32_t line)
{
    return (event_results(events, event)[RESULT_DECISIONS + line / 32] >> line % 32 & 1) != 0;
}

/* How a buffer is divided: an event gets `stride` elements, plus `per_unit` 256ths of an element for each
 * word of one kind of its raw banks. The last `guard` of them are not its own: they catch overruns. */
typedef struct {
    GLOBAL const uint32_t *unit_offsets;
    uint32_t per_unit, stride, guard;
} Shares;

INLINE size_t share_begin(Shares shares, uint32_t event)
{
    return (size_t)((uint64_t)shares.unit_offsets[event] * shares.per_unit >> 8) +
           (size_t)event * shares.stride;
}

/* From the event's own size alone, so that it is the same wherever the event lies in a slice. */
INLINE uint32_t share_capacity(Shares shares, uint32_t event)
{
    const uint32_t n_units = shares.unit_offsets[event + 1] - shares.unit_offsets[event];
    return (uint32_t)((uint64_t)n_units * shares.per_unit >> 8) + shares.stride - shares.guard;
}

/* An event's part of a buffer, and how many elements it holds: SHARE(a->hit_x, event). */
#define SHARE(buffer, event) settled((buffer) + share_begin(buffer##_shares, event))
#define CAPACITY(buffer, event) share_capacity(buffer##_shares, event)

/* Makes `name(const Parameters *a, uint32_t event, Block *block, Shared *shared)` a kernel of that name,
 * with one block for each listed event. */
#define EVENT_KERNEL(name, Shared) \
    DEFINE_KERNEL(name, Shared,    \
                  if (event_is_listed(a->events, block_index())) name(a, block_index(), block, shared))

/* The listed events, for a host algorithm. */
#define FOR_EACH_EVENT(event, events)                         \
    for (uint32_t event = 0; event < (events).count; event++) \
        if (event_is_listed(events, event))
