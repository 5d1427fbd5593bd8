/* The global event cut, from the sizes of the raw banks alone. */
#include "algorithms/event/scifi_size.h"
#include "formats/ut.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                                               \
    X(HOST_INPUT, uint32_t, scifi_banks, "the raw banks")                           \
    X(HOST_INPUT, uint32_t, ut_banks, "the raw banks")                              \
    X(HOST_OUTPUT, uint8_t, event_list, "1 for each event that passes")             \
    X(PROPERTY, uint32_t, max_scifi_clusters, "most in an event that passes", 9750) \
    X(PROPERTY, uint32_t, max_ut_clusters, "most in an event that passes", 9750)
DECLARE_PARAMETERS(PARAMETERS);

/* No more than the payload could hold, whatever its header says. */
static uint32_t ut_bank_clusters(EventBank bank)
{
    uint32_t count = 0;
    if (bank.version == UT_CLUSTER_VERSION && bank.n_bytes >= sizeof(uint32_t))
        count = bits_get(bank.words[0], UT_HEADER_COUNT);
    for (uint32_t lane = 0; bank.version == UT_STRIP_VERSION && bank.n_bytes >= 8 && lane < UT_LANES; lane++)
        count += event_bank_u8(bank, ut_lane_count_byte(lane));
    return min_u32(count, bank.n_bytes / 2);
}

static bool passes_ut(const uint32_t *banks, uint32_t limit)
{
    if (2 * event_banks_payload_words(banks) <= limit)
        return true;
    uint32_t count = 0;
    for (uint32_t i = 0; i < event_banks_count(banks); i++)
        count += ut_bank_clusters(event_bank(banks, i));
    return count <= limit;
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_event_list);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        a->event_list[event] = passes_scifi(SHARE(a->scifi_banks, event), a->max_scifi_clusters) &&
                               passes_ut(SHARE(a->ut_banks, event), a->max_ut_clusters);
    return STATUS_OK;
}

ALGORITHM(global_event_cut, PARAMETERS,
          .description = "Passes events that are not too busy in the SciFi and the UT",
          .set_sizes = set_sizes, .run = run)
