/* Compares isElectron with the truth, track by track, and shows what bremsstrahlung recovery does for the
 * momentum of the electrons that it accepts. */
#include "algorithms/calo/electrons.h"
#include "algorithms/validation/distribution.h"
#include "algorithms/validation/long_truth.h"

#include <cJSON.h>
#include <stdlib.h>

#define PARAMETERS(X) \
    LONG_TRUTH(X)     \
    ELECTRON_IDS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static const double RANGE = 2;

enum { ELECTRONS, B_ELECTRONS, OTHERS, GHOSTS, N_GROUPS };
enum { E_OVER_P, PLAIN_P, RECOVERED_P, N_DISTRIBUTIONS };
enum {
    TRACKS,
    IDENTIFIED = N_GROUPS,
    DISTRIBUTIONS = 2 * N_GROUPS,
    N_COUNTERS = DISTRIBUTIONS + N_DISTRIBUTIONS * DISTRIBUTION_COUNTERS
};

static void count(uint64_t *counters, int group, const ElectronId *id)
{
    counters[TRACKS + group]++;
    counters[IDENTIFIED + group] += id->is_electron;
}

static void add(uint64_t *counters, int distribution, double value)
{
    distribution_add(counters + DISTRIBUTIONS + distribution * DISTRIBUTION_COUNTERS, RANGE, value);
}

/* A hadron's track may also match an electron that it knocked out; and an electron's likewise, so take the
 * fastest match. */
static const TruthParticle *true_electron(const LongTruth *truth, uint32_t track)
{
    const TruthParticle *fastest = NULL;
    for (uint32_t i = 0; i < truth->tracks[track].n_particles; i++) {
        const TruthParticle *particle = &truth->particles[truth->tracks[track].particles[i]];
        fastest = !fastest || particle->p > fastest->p ? particle : fastest;
    }
    return fastest && abs(fastest->pid) == TRUE_ELECTRON ? fastest : NULL;
}

static Status check_event(const Parameters *a, const LongTruth *truth, void *counters, Error *err)
{
    for (uint32_t t = 0; t < a->n_electron_ids[truth->event]; t++) {
        const ElectronId *id = SHARE(a->electron_ids, truth->event) + t;
        const TruthParticle *electron = true_electron(truth, t);
        count(counters, electron ? ELECTRONS : truth->tracks[t].n_particles ? OTHERS : GHOSTS, id);
        if (electron && electron->from_beauty)
            count(counters, B_ELECTRONS, id);
        if (!electron || !id->is_electron)
            continue;
        const double p = long_track_momentum(SHARE(a->long_tracks, truth->event) + t);
        add(counters, E_OVER_P, id->e_over_p);
        add(counters, PLAIN_P, p / electron->p);
        add(counters, RECOVERED_P, (p + id->bremsstrahlung.energy) / electron->p);
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    return VISIT_LONG_TRUTH(check_event, call_counters(call), err);
}

static void report(const uint64_t *n, FILE *text, cJSON *summary)
{
    static const char *const groups[N_GROUPS][2] = {
        {"Electrons with isElectron:", "electrons"},
        {"Electrons from B decays with isElectron:", "b_electrons"},
        {"Other particles with isElectron:", "others"},
        {"Ghost tracks with isElectron:", "ghosts"}};
    static const char *const distributions[N_DISTRIBUTIONS][2] = {
        {"E/p of identified electrons:", "e_over_p"},
        {"Their p over the true p:", "plain_p"},
        {"The same with bremsstrahlung:", "recovered_p"}};
    for (int i = 0; i < N_GROUPS; i++)
        report_share(groups[i][0], groups[i][1], n[IDENTIFIED + i], n[TRACKS + i], 100, text, summary);
    for (int i = 0; i < N_DISTRIBUTIONS; i++) {
        const uint64_t *counters = n + DISTRIBUTIONS + i * DISTRIBUTION_COUNTERS;
        const double median = distribution_median(counters, RANGE),
                     width = distribution_width(counters, RANGE);
        fprintf(text, "%-30s median %.3f, width %.3f\n", distributions[i][0], median, width);
        cJSON *row = cJSON_AddObjectToObject(summary, distributions[i][1]);
        cJSON_AddNumberToObject(row, "median", median);
        cJSON_AddNumberToObject(row, "width", width);
    }
}

ALGORITHM(electron_validator, PARAMETERS,
          .description = "Compares electron identification with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 42, .default_filter = "gec", .run = run,
          .n_counters = N_COUNTERS, .report = report)
