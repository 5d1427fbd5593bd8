/* Long tracks, with their hits, go into the digest. */
#include "algorithms/tracks/long_tracks.h"

#define PARAMETERS(X) LONG_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        call_digest(call, event, SHARE(a->long_tracks, event), a->n_long_tracks[event] * sizeof(LongTrack));
    return STATUS_OK;
}

ALGORITHM(long_digest, PARAMETERS, .description = "Adds long tracks and their hits to the digest",
          .role = ROLE_DIGEST, .run = run)
