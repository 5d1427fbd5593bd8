#include "tests/algorithms/keep_seeds.h"

#include "algorithms/seeding/seeds.h"

#define PARAMETERS(X) SEEDS(X, HOST_INPUT) LONG_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

Bytes kept_seeds, kept_matched_tracks;

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        kept_seeds.size = kept_matched_tracks.size = 0;
        bytes_append(&kept_seeds, SHARE(a->seeds, event), a->n_seeds[event] * sizeof(Seed));
        bytes_append(&kept_matched_tracks, SHARE(a->long_tracks, event),
                     a->n_long_tracks[event] * sizeof(LongTrack));
    }
    return STATUS_OK;
}

ALGORITHM(keep_seeds, PARAMETERS, .description = "Keeps seeds and long tracks for a test", .run = run)
