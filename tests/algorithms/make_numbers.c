/* Gives each event copies of its number: one, or `many` for scattered events, which then need more room.
 * On request it has the faults that memory debugging is there to find. */
#include "formats/odin.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                                                         \
    X(DEVICE_INPUT, Odin, odin, "each event's identity")                                      \
    X(DEVICE_OUTPUT, uint32_t, numbers, "the copies")                                         \
    X(DEVICE_OUTPUT, uint32_t, n_numbers, "for each event")                                   \
    X(PROPERTY, uint32_t, many, "copies, where the number modulo 7 is 3 or 4", 1)             \
    X(PROPERTY, bool, overrun_share, "event 1 writes one element past its share", false)      \
    X(PROPERTY, bool, overrun_buffer, "the last event writes one count past the last", false) \
    X(PROPERTY, bool, forget, "the copies are left unwritten", false)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void make_numbers(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const uint32_t number = a->odin[event].event_low, capacity = CAPACITY(a->numbers, event);
    const uint32_t count = number % 7 == 3 || number % 7 == 4 ? a->many : 1;
    if (count > capacity) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_THREAD (i, 0, a->forget ? 0 : count)
        SHARE(a->numbers, event)[i] = number;
    if (thread_index() != 0)
        return;
    a->n_numbers[event] = count;
    if (a->overrun_share && event == 1)
        SHARE(a->numbers, event)[capacity] = 0;
    if (a->overrun_buffer && event + 1 == a->events.count)
        a->n_numbers[event + 1] = 0;
}
EVENT_KERNEL(make_numbers, NoShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_numbers, 4 * a->events.room);
    call_size_per_event(call, ARG_n_numbers);
}

ALGORITHM(make_numbers, PARAMETERS, .description = "Copies each event's number", .set_sizes = set_sizes)
#endif
