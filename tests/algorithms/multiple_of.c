/* A filter on the device: passes the events whose number is a multiple of `divisor`. */
#include "formats/odin.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                                     \
    X(DEVICE_INPUT, Odin, odin, "each event's identity")                  \
    X(DEVICE_OUTPUT, uint8_t, event_list, "1 for each event that passes") \
    X(PROPERTY, uint32_t, divisor, "not 0", 2)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void multiple_of(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    if (thread_index() == 0)
        a->event_list[event] = a->odin[event].event_low % a->divisor == 0;
}
EVENT_KERNEL(multiple_of, NoShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

ALGORITHM(multiple_of, PARAMETERS, .description = "Passes every so many events", .set_sizes = set_sizes)
#endif
