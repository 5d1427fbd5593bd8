#include "algorithms/event/combine_lists.h"

#define PARAMETERS(X) COMBINE_LISTS_PARAMETERS(X, DEVICE_INPUT, DEVICE_OUTPUT)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void combine_lists(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    if (thread_index() == 0)
        a->event_list[event] = lists_combine(a->operation, a->left[event], a->right[event]);
}
EVENT_KERNEL(combine_lists, NoShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

ALGORITHM(combine_lists, PARAMETERS, .description = "Joins event lists on the device; the planner adds it",
          .block_dim = 32, .set_sizes = set_sizes)
#endif
