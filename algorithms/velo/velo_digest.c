#include "algorithms/velo/hits.h"
#include "algorithms/velo/tracks.h"

#define PARAMETERS(X)           \
    VELO_HIT_IDS(X, HOST_INPUT) \
    VELO_TRACKS(X, HOST_INPUT)  \
    VELO_TRACK_HITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const VeloTrack *tracks = SHARE(a->velo_tracks, event);
        const uint32_t *hits = SHARE(a->velo_track_hits, event), *hit_ids = SHARE(a->velo_hit_ids, event);
        call_digest(call, event, tracks, a->n_velo_tracks[event] * sizeof *tracks);
        for (const VeloTrack *track = tracks; track < tracks + a->n_velo_tracks[event]; track++) {
            uint32_t ids[VELO_STATIONS];
            velo_track_ids(track, hits, hit_ids, ids);
            call_digest(call, event, ids, track->n_hits * sizeof *ids);
        }
    }
    return STATUS_OK;
}

ALGORITHM(velo_digest, PARAMETERS, .description = "Adds VELO tracks and their hits to the digest",
          .role = ROLE_DIGEST, .run = run)
