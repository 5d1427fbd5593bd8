/* Efficiency, clones and ghosts of a kind of track, by Allen's definitions and in its print format. */
#pragma once

#include "algorithms/validation/matching.h"

enum {
    IS_VELO = 1 << 0,
    IS_UT = 1 << 1,
    IS_SCIFI = 1 << 2,
    IS_LONG = 1 << 3,
    IS_STRANGE = 1 << 4,
    IS_FROM_B = 1 << 5,
    IS_SIGNAL = 1 << 6,
    IS_ELECTRON = 1 << 7,
};

/* Particles with 2 < eta < 5 and all of `with`, none of `without`. */
typedef struct {
    const char *name;
    uint32_t with, without;
    float min_p, min_pt;                         /* MeV */
    bool (*also)(const TruthParticle *particle); /* a further condition, if any */
} Category;

typedef struct {
    const Category *categories;
    uint32_t n_categories;
    TruthDetector hit_detector; /* of the hit efficiency */
    bool shows_hard_ghosts;     /* see track_checker_add_momentum */
} TrackCheck;

enum { TRACK_COUNTERS = 4, COUNTERS_PER_CATEGORY = 7 };
#define TRACK_CHECK_COUNTERS(n_categories) (TRACK_COUNTERS + COUNTERS_PER_CATEGORY * (n_categories))

/* Start with the first two members set, and reuse for every event. */
typedef struct {
    const TrackCheck *check;
    uint64_t *counters;
    Matcher matcher;
    Bytes n_matches; /* for each particle */
} TrackChecker;

/* For each event: begin, and if it has truth, add each track and end. */
Status track_checker_begin(TrackChecker *checker, const uint32_t *truth_banks, Events events, uint32_t event,
                           bool *has_truth, Error *err);
/* Gives the number of `matches`; none makes the track a ghost. */
uint32_t track_checker_add(TrackChecker *checker, const uint32_t *ids, uint32_t n_ids, Match *matches);
/* Counts a track, again, among those with a p above 3 GeV and a pT above 0.5 GeV, if it is one. */
void track_checker_add_momentum(TrackChecker *checker, float p, float tx, float ty, bool is_ghost);
void track_checker_end(TrackChecker *checker);
void track_checker_free(TrackChecker *checker);

/* All of that, as a validator's `run`: `add_tracks` adds those of one event. */
typedef void AddTracks(TrackChecker *checker, const Parameters *a, uint32_t event);
Status track_check_run(const TrackCheck *check, Call *call, const Parameters *a, Events events,
                       const uint32_t *truth_banks, Shares shares, AddTracks *add_tracks, Error *err);
#define TRACK_CHECK_RUN(check, call, a, add_tracks, err)                    \
    track_check_run(check, call, a, (a)->events, (a)->truth_particle_banks, \
                    (a)->truth_particle_banks_shares, add_tracks, err)

void track_check_report(const TrackCheck *check, const uint64_t *counters, FILE *text, struct cJSON *summary);

/* 0 where there is nothing to divide by. */
static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}
