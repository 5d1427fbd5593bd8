/* Keeps each event's VELO hits, tracks and vertices for a test to look at. */
#include "algorithms/velo/hits.h"
#include "tests/support/built_events.h"

#include <stdlib.h>

#define PARAMETERS(X)                                  \
    X(HOST_INPUT, Odin, odin, "each event's identity") \
    VELO_HIT_IDS(X, HOST_INPUT)                        \
    VELO_HITS(X, HOST_INPUT)                           \
    VELO_TRACKS(X, HOST_INPUT)                         \
    PVS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

KeptVelo kept_velo[N_KEPT];

static int by_id_then_x(const void *one, const void *other)
{
    const KeptHit *a = one, *b = other;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : (a->x > b->x) - (a->x < b->x);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        KeptVelo *kept = &kept_velo[a->odin[event].event_low % N_KEPT];
        const VeloHits hits = VELO_HITS_OF(a, event);
        kept->hits.size = kept->tracks.size = kept->pvs.size = 0;
        for (uint32_t i = 0; i < a->n_velo_hits[event]; i++) {
            const KeptHit hit = {SHARE(a->velo_hit_ids, event)[i], hits.x[i], hits.y[i], hits.z[i]};
            bytes_append(&kept->hits, &hit, sizeof hit);
        }
        if (kept->hits.size)
            qsort(kept->hits.data, a->n_velo_hits[event], sizeof(KeptHit), by_id_then_x);
        bytes_append(&kept->tracks, SHARE(a->velo_tracks, event),
                     a->n_velo_tracks[event] * sizeof(VeloTrack));
        bytes_append(&kept->pvs, SHARE(a->pvs, event), a->n_pvs[event] * sizeof(Pv));
    }
    return STATUS_OK;
}

ALGORITHM(keep_velo, PARAMETERS, .description = "Keeps the VELO's results for a test", .run = run)
