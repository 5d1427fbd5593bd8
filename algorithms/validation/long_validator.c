/* Compares long tracks with the truth, by Allen's definitions, and measures their momentum's error. */
#include "algorithms/validation/distribution.h"
#include "algorithms/validation/track_checker.h"
#include "algorithms/validation/track_ids.h"

#include <cJSON.h>
#include <stdlib.h>

#define PARAMETERS(X) TRUTH_AND_VELO_IDS(X) LONG_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static const Category CATEGORIES[] = {
    {"01_long", IS_LONG, IS_ELECTRON},
    {"02_long_P>5GeV", IS_LONG, IS_ELECTRON, 5000},
    {"03_long_strange", IS_LONG | IS_STRANGE, IS_ELECTRON},
    {"04_long_strange_P>5GeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000},
    {"05_long_fromB", IS_LONG | IS_FROM_B, IS_ELECTRON},
    {"06_long_fromB_P>5GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 5000},
    {"07_long_electrons", IS_LONG | IS_ELECTRON},
    {"08_long_electrons_P>5GeV", IS_LONG | IS_ELECTRON, 0, 5000},
    {"09_long_fromB_electrons", IS_LONG | IS_FROM_B | IS_ELECTRON},
    {"10_long_fromB_electrons_P>5GeV", IS_LONG | IS_FROM_B | IS_ELECTRON, 0, 5000},
    {"long_P>5GeV_AND_Pt>1GeV", IS_LONG, IS_ELECTRON, 5000, 1000},
    {"long_fromB_P>5GeV_AND_Pt>1GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 5000, 1000},
    /* Allen counts electrons in these two, whatever their names say. */
    {"11_noVelo_UT", IS_UT | IS_SCIFI | IS_ELECTRON, IS_VELO},
    {"12_noVelo_UT_P>5GeV", IS_UT | IS_SCIFI | IS_ELECTRON, IS_VELO, 5000},
    {"13_long_PT>2GeV", IS_LONG, IS_ELECTRON, 0, 2000},
    {"14_long_from_B_PT>2GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 0, 2000},
    {"15_long_strange_P>5GeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000},
    {"16_long_strange_P>5GeV_PT>500MeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000, 500},
    {"17_long_fromSignal", IS_LONG | IS_SIGNAL},
};
static const TrackCheck CHECK = {CATEGORIES, COUNT_OF(CATEGORIES), TRUTH_SCIFI, true};

enum {
    MOMENTUM_TRACKS = TRACK_CHECK_COUNTERS(COUNT_OF(CATEGORIES)),
    WRONG_CHARGES,
    MOMENTUM_ERRORS,
    N_COUNTERS = MOMENTUM_ERRORS + DISTRIBUTION_COUNTERS,
};
static const double ERROR_RANGE = 0.05;

static void check_momentum(uint64_t *counters, const LongTrack *track, const TruthParticle *particle)
{
    if (abs(particle->pid) == 11)
        return;
    counters[MOMENTUM_TRACKS]++;
    counters[WRONG_CHARGES] += track->q_over_p * particle->charge < 0;
    distribution_add(counters + MOMENTUM_ERRORS, ERROR_RANGE, long_track_momentum(track) / particle->p - 1);
}

static void add_tracks(TrackChecker *checker, const Parameters *a, uint32_t event)
{
    for (uint32_t t = 0; t < a->n_long_tracks[event]; t++) {
        const LongTrack *track = SHARE(a->long_tracks, event) + t;
        const VeloTrack *velo = SHARE(a->velo_tracks, event) + track->velo_track;
        uint32_t ids[MAX_TRACK_IDS];
        Match matches[MAX_MATCHES];
        const uint32_t n_ids =
            long_track_append_ids(track, ids, VELO_IDS_OF(a, event, track->velo_track, ids));
        const uint32_t n_matches = track_checker_add(checker, ids, n_ids, matches);
        track_checker_add_momentum(checker, long_track_momentum(track), velo->tx, velo->ty, n_matches == 0);
        if (n_matches > 0)
            check_momentum(checker->counters, track, &checker->matcher.particles[matches[0].particle]);
    }
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    return TRACK_CHECK_RUN(&CHECK, call, a, add_tracks, err);
}

static void report(const uint64_t *counters, FILE *text, cJSON *summary)
{
    track_check_report(&CHECK, counters, text, summary);
    const double resolution = distribution_width(counters + MOMENTUM_ERRORS, ERROR_RANGE);
    const double bias = distribution_median(counters + MOMENTUM_ERRORS, ERROR_RANGE);
    const double wrong_charge = ratio(counters[WRONG_CHARGES], counters[MOMENTUM_TRACKS]);
    fprintf(text, "%-50s: resolution %.2f%%, bias %+.2f%%, wrong charge %.2f%%\n",
            "Momentum, without electrons", 100 * resolution, 100 * bias, 100 * wrong_charge);
    cJSON *momentum = cJSON_AddObjectToObject(summary, "momentum");
    cJSON_AddNumberToObject(momentum, "resolution", resolution);
    cJSON_AddNumberToObject(momentum, "bias", bias);
    cJSON_AddNumberToObject(momentum, "wrong_charge", wrong_charge);
}

ALGORITHM(long_validator, PARAMETERS, .description = "Compares long tracks with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 30, .default_filter = "gec", .run = run,
          .n_counters = N_COUNTERS, .report = report)
