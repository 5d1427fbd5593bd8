#include "algorithms/vertices/pvs.h"

#define PARAMETERS(X) PVS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        call_digest(call, event, SHARE(a->pvs, event), a->n_pvs[event] * sizeof(Pv));
    return STATUS_OK;
}

ALGORITHM(pv_digest, PARAMETERS, .description = "Adds primary vertices to the digest", .role = ROLE_DIGEST,
          .run = run)
