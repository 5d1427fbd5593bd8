/* Adds the UT hits to the digest. */
#include "algorithms/decoding.h"
#include "algorithms/ut/hits.h"

#define PARAMETERS(X) UT_HITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const uint32_t count = a->n_ut_hits[event];
        /* An event that the decoder did not see has no offsets. */
        DIGEST_SHARE(call, event, a->ut_hit_bins, count ? UT_BINS + 1 : 0);
        DIGEST_SHARE(call, event, a->ut_hit_ids, count);
        DIGEST_SHARE(call, event, a->ut_hit_x, count);
        DIGEST_SHARE(call, event, a->ut_hit_z, count);
        DIGEST_SHARE(call, event, a->ut_hit_y_begin, count);
        DIGEST_SHARE(call, event, a->ut_hit_y_end, count);
        DIGEST_SHARE(call, event, a->ut_hit_dxdy, count);
        DIGEST_SHARE(call, event, a->ut_hit_weight, count);
    }
    return STATUS_OK;
}

ALGORITHM(ut_digest, PARAMETERS, .description = "Adds the UT hits to the digest", .role = ROLE_DIGEST,
          .run = run)
