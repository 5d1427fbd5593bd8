/* Adds the muon hits to the digest. */
#include "algorithms/decoding.h"
#include "algorithms/muon/hits.h"

#define PARAMETERS(X) MUON_HITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const uint32_t count = a->n_muon_hits[event];
        /* An event that the decoder did not see has no offsets. */
        DIGEST_SHARE(call, event, a->muon_hit_zones, count ? MUON_ZONES + 1 : 0);
        DIGEST_SHARE(call, event, a->muon_hit_tiles, count);
        DIGEST_SHARE(call, event, a->muon_hit_x, count);
        DIGEST_SHARE(call, event, a->muon_hit_y, count);
        DIGEST_SHARE(call, event, a->muon_hit_z, count);
        DIGEST_SHARE(call, event, a->muon_hit_dx, count);
        DIGEST_SHARE(call, event, a->muon_hit_dy, count);
        DIGEST_SHARE(call, event, a->muon_hit_info, count);
    }
    return STATUS_OK;
}

ALGORITHM(muon_digest, PARAMETERS, .description = "Adds the muon hits to the digest", .role = ROLE_DIGEST,
          .run = run)
