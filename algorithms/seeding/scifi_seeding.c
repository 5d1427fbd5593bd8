/* SciFi seeds from all hits. */
#include "algorithms/seeding/search.h"

#define PARAMETERS(X) SEEDING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/seeding/seeding_kernel.h"

INLINE void scifi_seeding(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    find_seeds(a, event, start_search(a, event, shared), block, shared);
}
EVENT_KERNEL(scifi_seeding, Shared)

#if HOST_SIDE
static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return prepare_plan(setup, a, false, err);
}

ALGORITHM(scifi_seeding, PARAMETERS, .description = "Finds track segments in the SciFi alone",
          .block_dim = 192, .prepare = prepare, .set_sizes = set_sizes)
#endif
