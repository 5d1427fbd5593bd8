#include "algorithms/seeding/seeds.h"

#define PARAMETERS(X) SEEDS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        call_digest(call, event, SHARE(a->seeds, event), a->n_seeds[event] * sizeof(Seed));
    return STATUS_OK;
}

ALGORITHM(seed_digest, PARAMETERS, .description = "Adds SciFi seeds to the digest", .role = ROLE_DIGEST,
          .run = run)
