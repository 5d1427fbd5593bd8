/* VELO-UT tracks, with their hits, go into the digest. */
#include "algorithms/tracks/ut_tracks.h"

#define PARAMETERS(X) UT_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events)
        call_digest(call, event, SHARE(a->ut_tracks, event), a->n_ut_tracks[event] * sizeof(UtTrack));
    return STATUS_OK;
}

ALGORITHM(ut_track_digest, PARAMETERS, .description = "Adds VELO-UT tracks and their hits to the digest",
          .role = ROLE_DIGEST, .run = run)
