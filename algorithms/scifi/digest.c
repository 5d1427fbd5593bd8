/* Adds the SciFi hits to the digest. */
#include "algorithms/decoding.h"
#include "algorithms/scifi/hits.h"

#define PARAMETERS(X) SCIFI_HITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const uint32_t count = a->n_scifi_hits[event];
        /* An event that the decoder did not see has no offsets. */
        DIGEST_SHARE(call, event, a->scifi_hit_bins, count ? SCIFI_BINS + 1 : 0);
        DIGEST_SHARE(call, event, a->scifi_hit_ids, count);
        DIGEST_SHARE(call, event, a->scifi_hit_x, count);
        DIGEST_SHARE(call, event, a->scifi_hit_z, count);
        DIGEST_SHARE(call, event, a->scifi_hit_shape, count);
    }
    return STATUS_OK;
}

ALGORITHM(scifi_digest, PARAMETERS, .description = "Adds the SciFi hits to the digest", .role = ROLE_DIGEST,
          .run = run)
