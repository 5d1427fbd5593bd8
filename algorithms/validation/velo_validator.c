#include "algorithms/validation/track_checker.h"
#include "algorithms/velo/hits.h"
#include "algorithms/velo/tracks.h"

#define PARAMETERS(X)                                              \
    X(HOST_INPUT, uint32_t, truth_particle_banks, "the raw banks") \
    VELO_HIT_IDS(X, HOST_INPUT)                                    \
    VELO_TRACKS(X, HOST_INPUT)                                     \
    VELO_TRACK_HITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static const Category CATEGORIES[] = {
    {"01_velo", IS_VELO, IS_ELECTRON},
    {"02_long", IS_LONG, IS_ELECTRON},
    {"03_long_P>5GeV", IS_LONG, IS_ELECTRON, 5000},
    {"04_long_strange", IS_LONG | IS_STRANGE, IS_ELECTRON},
    {"05_long_strange_P>5GeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000},
    {"06_long_fromB", IS_LONG | IS_FROM_B, IS_ELECTRON},
    {"07_long_fromB_P>5GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 5000},
    {"08_long_electrons", IS_LONG | IS_ELECTRON},
    {"09_long_fromB_electrons", IS_LONG | IS_FROM_B | IS_ELECTRON},
    {"10_long_fromB_electrons_P>5GeV", IS_LONG | IS_FROM_B | IS_ELECTRON, 0, 5000},
    {"11_long_fromSignal", IS_LONG | IS_SIGNAL},
};
static const TrackCheck CHECK = {CATEGORIES, COUNT_OF(CATEGORIES), TRUTH_VELO};

static void add_tracks(TrackChecker *checker, const Parameters *a, uint32_t event)
{
    for (uint32_t t = 0; t < a->n_velo_tracks[event]; t++) {
        uint32_t ids[VELO_STATIONS];
        Match matches[MAX_MATCHES];
        const VeloTrack *track = SHARE(a->velo_tracks, event) + t;
        velo_track_ids(track, SHARE(a->velo_track_hits, event), SHARE(a->velo_hit_ids, event), ids);
        track_checker_add(checker, ids, track->n_hits, matches);
    }
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    return TRACK_CHECK_RUN(&CHECK, call, a, add_tracks, err);
}

static void report(const uint64_t *counters, FILE *text, struct cJSON *summary)
{
    track_check_report(&CHECK, counters, text, summary);
}

ALGORITHM(velo_validator, PARAMETERS, .description = "Compares VELO tracks with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 10, .default_filter = "gec", .run = run,
          .n_counters = TRACK_CHECK_COUNTERS(COUNT_OF(CATEGORIES)), .report = report)
