/* The size of a copy must be known when it is queued, or the slice would need a second wait. So a group of
 * events shares a region that holds their usual messages, and an event whose message does not fit there is
 * run again with more room. */
#include "algorithms/lines/candidates.h"
#include "algorithms/reports/messages.h"

#define PARAMETERS(X)                 \
    MESSAGES(X, DEVICE_INPUT)         \
    PACKED_MESSAGES(X, DEVICE_OUTPUT) \
    X(PROPERTY, uint32_t, words_per_event, "the room for messages, averaged over all events", 256)
DECLARE_PARAMETERS(PARAMETERS);

/* A few events vary more than many, and get the room of SMALLEST_GROUP. */
enum { GROUP = 256, SMALLEST_GROUP = 32 };

INLINE uint64_t region_words(const Parameters *a)
{
    return (uint64_t)min_u32(max_u32(a->events.count, SMALLEST_GROUP), GROUP) *
           room_for(a->events, a->words_per_event);
}

INLINE void pack_messages(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const uint32_t size = a->message_sizes[event];
    uint32_t before = 0, start = 0;
    if (size > 0) {
        FOR_EACH_THREAD (other, event / GROUP * GROUP, event)
            before += event_is_listed(a->events, other) ? a->message_sizes[other] : 0;
        before = block_sum(block, before);
        if ((uint64_t)before + size > region_words(a)) {
            event_needs_room(a->events, event);
            return;
        }
        start = a->events.count + event / GROUP * (uint32_t)region_words(a) + before;
        FOR_EACH_IN_SIMD (i, 0, size)
            a->packed_messages[start + i] = SHARE(a->messages, event)[i];
    }
    if (thread_index() == 0)
        a->packed_messages[event] = start;
}
EVENT_KERNEL(pack_messages, NoShared)

#if HOST_SIDE
#include "framework/plan.h"

enum { MAX_WORDS_PER_EVENT = 1 << 20 };

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (setup_node(setup)->list != NO_INDEX)
        return FAIL_USAGE(err, "it takes no filter; filter the algorithm that writes the messages");
    if (a->words_per_event == 0 || a->words_per_event > MAX_WORDS_PER_EVENT)
        return FAIL_USAGE(err, "words_per_event must be from 1 to %d", MAX_WORDS_PER_EVENT);
    return STATUS_OK;
}

static void set_sizes(Call *call, const Parameters *a)
{
    const uint32_t n_groups = (a->events.count + GROUP - 1) / GROUP;
    const double n_words = a->events.count + n_groups * (double)region_words(a);
    /* The kernel indexes with 32 bits; a larger buffer is one that does not fit. */
    call_size(call, ARG_packed_messages, n_words <= UINT32_MAX ? (size_t)n_words : SIZE_MAX / 8);
}

ALGORITHM(pack_messages, PARAMETERS, .description = "Moves the events' messages together, for the host",
          .block_dim = 64, .prepare = prepare, .set_sizes = set_sizes)
#endif
