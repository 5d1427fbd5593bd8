/* The event itself as its one candidate, for lines that need only ODIN. */
#include "algorithms/lines/candidates.h"
#include "formats/odin.h"

#define PARAMETERS(X)                                    \
    X(DEVICE_INPUT, Odin, odin, "each event's identity") \
    CANDIDATE_OUTPUTS(X)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X)                                      \
    X(is_lumi, (odin->event_type & ODIN_LUMI) != 0)       \
    X(is_no_bias, (odin->event_type & ODIN_NO_BIAS) != 0) \
    X(is_time_alignment, odin->time_alignment != 0)       \
    X(crossing_type, odin->crossing_type)                 \
    X(trigger_type, odin->trigger_type)                   \
    X(bunch, odin->bunch)                                 \
    X(orbit_mod_30, odin->orbit % 30)
DECLARE_VARIABLES(VARIABLES);

INLINE void event_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Odin *odin = &a->odin[event];
    if (thread_index() == 0) {
        STORE_CANDIDATE(VARIABLES, a, event, 0);
        a->n_candidates[event] = 1;
    }
}
EVENT_KERNEL(event_candidates, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_candidates, N_VARIABLES + VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(event_candidates, PARAMETERS, .description = "Offers lines the event as a whole", .block_dim = 32,
          .variables = VARIABLE_NAMES, .set_sizes = set_sizes)
#endif
