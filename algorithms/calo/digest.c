/* Adds the ECAL digits to the digest. */
#include "algorithms/calo/digits.h"
#include "algorithms/decoding.h"

#define PARAMETERS(X) CALO_DIGITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        DIGEST_SHARE(call, event, a->ecal_adc, a->n_ecal_cells[event]);
    return STATUS_OK;
}

ALGORITHM(calo_digest, PARAMETERS, .description = "Adds the ECAL digits to the digest", .role = ROLE_DIGEST,
          .run = run)
