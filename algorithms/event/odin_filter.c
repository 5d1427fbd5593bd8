#include "formats/odin.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                                   \
    X(HOST_INPUT, Odin, odin, "each event's identity")                  \
    X(HOST_OUTPUT, uint8_t, event_list, "1 for each event that passes") \
    X(PROPERTY, int32_t, crossing_type, "0 no beam, 1 or 2 that beam alone, 3 both; -1 any", -1)
DECLARE_PARAMETERS(PARAMETERS);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const Odin *odin = &a->odin[event];
        a->event_list[event] =
            odin->valid && (a->crossing_type < 0 || a->crossing_type == (int32_t)odin->crossing_type);
    }
    return STATUS_OK;
}

ALGORITHM(odin_filter, PARAMETERS,
          .description = "Passes events with a sound ODIN bank, of one crossing type if asked",
          .set_sizes = set_sizes, .run = run)
