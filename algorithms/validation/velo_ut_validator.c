/* Compares VELO-UT tracks with the truth, by Allen's definitions. */
#include "algorithms/tracks/ut_tracks.h"
#include "algorithms/validation/track_checker.h"
#include "algorithms/validation/track_ids.h"

#define PARAMETERS(X) TRUTH_AND_VELO_IDS(X) UT_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static const Category CATEGORIES[] = {
    {"01_velo", IS_VELO, IS_ELECTRON},
    {"02_velo+UT", IS_VELO | IS_UT, IS_ELECTRON},
    {"03_velo+UT_P>5GeV", IS_VELO | IS_UT, IS_ELECTRON, 5000},
    {"04_velo+notLong", IS_VELO, IS_LONG | IS_ELECTRON},
    {"05_velo+UT+notLong", IS_VELO | IS_UT, IS_LONG | IS_ELECTRON},
    {"06_velo+UT+notLong_P>5GeV", IS_VELO | IS_UT, IS_LONG | IS_ELECTRON, 5000},
    {"07_long", IS_LONG, IS_ELECTRON},
    {"08_long_P>5GeV", IS_LONG, IS_ELECTRON, 5000},
    {"09_long_fromB", IS_LONG | IS_FROM_B, IS_ELECTRON},
    {"10_long_fromB_P>5GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 5000},
    {"11_long_electrons", IS_LONG | IS_ELECTRON},
    {"12_long_fromB_electrons", IS_LONG | IS_FROM_B | IS_ELECTRON},
    {"13_long_fromB_electrons_P>5GeV", IS_LONG | IS_FROM_B | IS_ELECTRON, 0, 5000},
};
static const TrackCheck CHECK = {CATEGORIES, COUNT_OF(CATEGORIES), TRUTH_UT};

static void add_tracks(TrackChecker *checker, const Parameters *a, uint32_t event)
{
    for (uint32_t t = 0; t < a->n_ut_tracks[event]; t++) {
        const UtTrack *track = SHARE(a->ut_tracks, event) + t;
        uint32_t ids[MAX_TRACK_IDS];
        Match matches[MAX_MATCHES];
        const uint32_t n_velo = VELO_IDS_OF(a, event, track->velo_track, ids);
        track_checker_add(checker, ids, append_layer_ids(track->ids, UT_LAYERS, ids, n_velo), matches);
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

ALGORITHM(veloUT_validator, PARAMETERS, .description = "Compares VELO-UT tracks with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 20, .default_filter = "gec", .run = run,
          .n_counters = TRACK_CHECK_COUNTERS(COUNT_OF(CATEGORIES)), .report = report)
