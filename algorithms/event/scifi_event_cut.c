/* The global event cut of sequences that do not read the UT. */
#include "algorithms/event/scifi_size.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                                   \
    X(HOST_INPUT, uint32_t, scifi_banks, "the raw banks")               \
    X(HOST_OUTPUT, uint8_t, event_list, "1 for each event that passes") \
    X(PROPERTY, uint32_t, max_scifi_clusters, "most in an event that passes", 9750)
DECLARE_PARAMETERS(PARAMETERS);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        a->event_list[event] = passes_scifi(SHARE(a->scifi_banks, event), a->max_scifi_clusters);
    return STATUS_OK;
}

ALGORITHM(scifi_event_cut, PARAMETERS, .description = "Passes events that are not too busy in the SciFi",
          .set_sizes = set_sizes, .run = run)
