#include "algorithms/event/combine_lists.h"

#define PARAMETERS(X) COMBINE_LISTS_PARAMETERS(X, HOST_INPUT, HOST_OUTPUT)
DECLARE_PARAMETERS(PARAMETERS);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        a->event_list[event] = lists_combine(a->operation, a->left[event], a->right[event]);
    return STATUS_OK;
}

ALGORITHM(combine_lists_on_host, PARAMETERS,
          .description = "Joins event lists on the host; the planner adds it", .set_sizes = set_sizes,
          .run = run)
