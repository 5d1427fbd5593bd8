#include "algorithms/validation/track_checker.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>

enum { TRACKS, GHOSTS, HARD_TRACKS, HARD_GHOSTS };
enum { PARTICLES, FOUND, CLONES, EVENTS, EVENT_EFFICIENCY, PURITY, HIT_EFFICIENCY };

/* Fractions are summed as integers in this unit, so that the order of events does not matter. */
enum { ONE = 1 << 24 };

static uint64_t fraction(uint32_t part, uint32_t whole)
{
    return whole ? ((uint64_t)part * ONE + whole / 2) / whole : 0;
}

static bool is_in(const TruthParticle *particle, const Category *category)
{
    const uint32_t flags = (particle->has_velo ? IS_VELO : 0) | (particle->has_ut ? IS_UT : 0) |
                           (particle->has_scifi ? IS_SCIFI : 0) | (particle->is_long ? IS_LONG : 0) |
                           (particle->from_strange ? IS_STRANGE : 0) |
                           (particle->from_beauty ? IS_FROM_B : 0) | (particle->from_signal ? IS_SIGNAL : 0) |
                           (particle->pid == 11 || particle->pid == -11 ? IS_ELECTRON : 0);
    return particle->eta > 2 && particle->eta < 5 && (flags & category->with) == category->with &&
           !(flags & category->without) && particle->p > category->min_p && particle->pt > category->min_pt &&
           (!category->also || category->also(particle));
}

Status track_checker_begin(TrackChecker *checker, const uint32_t *truth_banks, Events events, uint32_t event,
                           bool *has_truth, Error *err)
{
    TRY(matcher_load(&checker->matcher, truth_banks, events, event, has_truth, err));
    checker->n_matches.size = 0;
    bytes_append_zeros(&checker->n_matches, checker->matcher.n_particles * sizeof(uint32_t));
    return checker->n_matches.failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

uint32_t track_checker_add(TrackChecker *checker, const uint32_t *ids, uint32_t n_ids, Match *matches)
{
    const TrackCheck *check = checker->check;
    const uint32_t n_matches = matcher_match(&checker->matcher, ids, n_ids, matches);
    checker->counters[TRACKS]++;
    checker->counters[GHOSTS] += n_matches == 0;
    for (const Match *match = matches; match < matches + n_matches; match++) {
        const TruthParticle *particle = &checker->matcher.particles[match->particle];
        const uint32_t *shared = match->n_shared;
        ((uint32_t *)checker->n_matches.data)[match->particle]++;
        for (uint32_t c = 0; c < check->n_categories; c++) {
            uint64_t *counters = checker->counters + TRACK_CHECK_COUNTERS(c);
            if (!is_in(particle, &check->categories[c]))
                continue;
            counters[PURITY] += fraction(shared[TRUTH_VELO] + shared[TRUTH_UT] + shared[TRUTH_SCIFI], n_ids);
            counters[HIT_EFFICIENCY] +=
                fraction(shared[check->hit_detector], particle->n_hits[check->hit_detector]);
        }
    }
    return n_matches;
}

void track_checker_add_momentum(TrackChecker *checker, float p, float tx, float ty, bool is_ghost)
{
    const float slope2 = norm2(tx, ty);
    const bool is_hard = p > 3000 && p * sqrtf(slope2 / (1 + slope2)) > 500;
    checker->counters[HARD_TRACKS] += is_hard;
    checker->counters[HARD_GHOSTS] += is_hard && is_ghost;
}

void track_checker_end(TrackChecker *checker)
{
    const uint32_t *n_matches = (const uint32_t *)checker->n_matches.data;
    for (uint32_t c = 0; c < checker->check->n_categories; c++) {
        uint64_t *counters = checker->counters + TRACK_CHECK_COUNTERS(c);
        uint32_t n_particles = 0, n_found = 0;
        for (uint32_t p = 0; p < checker->matcher.n_particles; p++) {
            if (!is_in(&checker->matcher.particles[p], &checker->check->categories[c]))
                continue;
            n_particles++;
            n_found += n_matches[p] > 0;
            counters[CLONES] += max_u32(n_matches[p], 1) - 1;
        }
        counters[PARTICLES] += n_particles;
        counters[FOUND] += n_found;
        counters[EVENTS] += n_particles > 0;
        counters[EVENT_EFFICIENCY] += fraction(n_found, n_particles);
    }
}

void track_checker_free(TrackChecker *checker)
{
    matcher_free(&checker->matcher);
    bytes_free(&checker->n_matches);
}

Status track_check_run(const TrackCheck *check, Call *call, const Parameters *a, Events events,
                       const uint32_t *truth_banks, Shares shares, AddTracks *add_tracks, Error *err)
{
    TrackChecker checker = {check, call_counters(call)};
    Status status = STATUS_OK;
    FOR_EACH_EVENT (event, events) {
        bool has_truth;
        status = track_checker_begin(&checker, truth_banks + share_begin(shares, event), events, event,
                                     &has_truth, err);
        if (status != STATUS_OK)
            break;
        if (has_truth) {
            add_tracks(&checker, a, event);
            track_checker_end(&checker);
        }
    }
    track_checker_free(&checker);
    return status;
}

static void print_ghosts(FILE *text, const char *label, uint64_t n_ghosts, uint64_t n_tracks)
{
    fprintf(text, "%-50s: %9" PRIu64 "/%9" PRIu64 " %6.2f%% ghosts\n", label, n_ghosts, n_tracks,
            100 * ratio(n_ghosts, n_tracks));
}

void track_check_report(const TrackCheck *check, const uint64_t *counters, FILE *text, cJSON *summary)
{
    print_ghosts(text, "TrackChecker output", counters[GHOSTS], counters[TRACKS]);
    if (check->shows_hard_ghosts)
        print_ghosts(text, "for P>3GeV,Pt>0.5GeV", counters[HARD_GHOSTS], counters[HARD_TRACKS]);
    cJSON_AddNumberToObject(summary, "tracks", (double)counters[TRACKS]);
    cJSON_AddNumberToObject(summary, "ghosts", (double)counters[GHOSTS]);
    cJSON *categories = cJSON_AddObjectToObject(summary, "categories");
    const char *parent = "";
    for (uint32_t c = 0; c < check->n_categories; c++) {
        const uint64_t *n = counters + TRACK_CHECK_COUNTERS(c), n_matches = n[FOUND] + n[CLONES];
        /* A name that starts with dashes is a part of the category before, and may come twice. */
        const char *name = check->categories[c].name;
        char key[128];
        snprintf(key, sizeof key, "%s%s", name[0] == '-' ? parent : "", name);
        parent = name[0] == '-' ? parent : name;
        if (n[PARTICLES] == 0)
            continue;
        fprintf(text,
                "%-50s: %9" PRIu64 "/%9" PRIu64 " %6.2f%% (%6.2f%%), %9" PRIu64
                " (%6.2f%%) clones, pur %6.2f%%, hit eff %6.2f%%\n",
                name, n[FOUND], n[PARTICLES], 100 * ratio(n[FOUND], n[PARTICLES]),
                100 * ratio(n[EVENT_EFFICIENCY], n[EVENTS] * ONE), n[CLONES],
                100 * ratio(n[CLONES], n_matches), 100 * ratio(n[PURITY], n_matches * ONE),
                100 * ratio(n[HIT_EFFICIENCY], n_matches * ONE));
        cJSON *category = cJSON_AddObjectToObject(categories, key);
        cJSON_AddNumberToObject(category, "particles", (double)n[PARTICLES]);
        cJSON_AddNumberToObject(category, "found", (double)n[FOUND]);
        cJSON_AddNumberToObject(category, "clones", (double)n[CLONES]);
        cJSON_AddNumberToObject(category, "purity", ratio(n[PURITY], n_matches * ONE));
        cJSON_AddNumberToObject(category, "hit_efficiency", ratio(n[HIT_EFFICIENCY], n_matches * ONE));
    }
}
