/* Compares fitted tracks with the true lines of the particles that were made inside the RF foil: the pulls,
 * the chi2, and the resolution of the impact parameter against 1/pT. Electrons are left out, for they may
 * have lost much of the momentum that they scattered with. */
#include "algorithms/tracks/fitted_tracks.h"
#include "algorithms/validation/distribution.h"
#include "algorithms/validation/long_truth.h"
#include "algorithms/validation/track_checker.h"

#include <cJSON.h>
#include <inttypes.h>

#define PARAMETERS(X) \
    LONG_TRUTH(X)     \
    FITTED_TRACKS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static const double MAX_RADIUS_MM = 2, PULL_RANGE = 5, CHI2_RANGE = 10, TIGHT_CHI2 = 2.5, IP_RANGE_MM = 0.5;
/* The bins of GeV / pT. */
static const double BIN_WIDTH = 0.5;
enum { N_BINS = 6, N_PULLS = 4 };

enum {
    TRACKS,
    TIGHT_TRACKS,
    BIN_TRACKS,
    BIN_SUMS = BIN_TRACKS + N_BINS, /* of 1000 GeV / pT */
    CHI2 = BIN_SUMS + N_BINS,
    PULLS = CHI2 + DISTRIBUTION_COUNTERS,
    IPS = PULLS + N_PULLS * DISTRIBUTION_COUNTERS,    /* x and y together */
    BIN_PULLS = IPS + N_BINS * DISTRIBUTION_COUNTERS, /* likewise */
    N_COUNTERS = BIN_PULLS + N_BINS * DISTRIBUTION_COUNTERS,
};

static void check_track(const FittedTrack *track, const TruthParticle *particle, uint64_t *counters)
{
    const double slope = 1 / sinh((double)particle->eta), tx = slope * cos((double)particle->phi),
                 ty = slope * sin((double)particle->phi);
    const double dz = track->z - particle->z, position_error = sqrtf(track->position_variance),
                 slope_error = sqrtf(track->slope_variance);
    const double pulls[N_PULLS] = {(track->x - particle->x - tx * dz) / position_error,
                                   (track->y - particle->y - ty * dz) / position_error,
                                   (track->tx - tx) / slope_error, (track->ty - ty) / slope_error};
    for (int i = 0; i < N_PULLS; i++)
        distribution_add(counters + PULLS + i * DISTRIBUTION_COUNTERS, PULL_RANGE, pulls[i]);
    const double chi2 = track->chi2 / (double)track->ndof;
    counters[TRACKS]++;
    counters[TIGHT_TRACKS] += chi2 < TIGHT_CHI2;
    distribution_add(counters + CHI2, CHI2_RANGE, chi2);

    const double inverse_pt = 1000 / particle->pt;
    if (!(inverse_pt > 0 && inverse_pt < N_BINS * BIN_WIDTH))
        return;
    const int bin = (int)(inverse_pt / BIN_WIDTH);
    const double ips[] = {track->x - track->tx * dz - particle->x, track->y - track->ty * dz - particle->y};
    counters[BIN_TRACKS + bin]++;
    counters[BIN_SUMS + bin] += (uint64_t)(1000 * inverse_pt);
    for (int axis = 0; axis < 2; axis++) {
        distribution_add(counters + IPS + bin * DISTRIBUTION_COUNTERS, IP_RANGE_MM, ips[axis]);
        distribution_add(counters + BIN_PULLS + bin * DISTRIBUTION_COUNTERS, PULL_RANGE, pulls[axis]);
    }
}

static Status check_event(const Parameters *a, const LongTruth *truth, void *counters, Error *err)
{
    for (uint32_t t = 0; t < a->n_fitted_tracks[truth->event]; t++) {
        if (truth->tracks[t].n_particles != 1 || long_truth_particle(truth, t, TRUE_ELECTRON))
            continue;
        const TruthParticle *particle = &truth->particles[truth->tracks[t].particles[0]];
        if (hypotf(particle->x, particle->y) < MAX_RADIUS_MM)
            check_track(SHARE(a->fitted_tracks, truth->event) + t, particle, counters);
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    return VISIT_LONG_TRUTH(check_event, call_counters(call), err);
}

static void report_resolution(const uint64_t *n, FILE *text, cJSON *summary)
{
    cJSON *bins = cJSON_AddArrayToObject(summary, "ip_resolution");
    fprintf(text, "%10s %10s %28s %12s\n", "GeV/pT", "tracks", "IP resolution in x or y, um", "pull width");
    for (int bin = 0; bin < N_BINS; bin++) {
        if (n[BIN_TRACKS + bin] == 0)
            continue;
        const double inverse_pt = ratio(n[BIN_SUMS + bin], 1000 * n[BIN_TRACKS + bin]);
        const double width = distribution_width(n + IPS + bin * DISTRIBUTION_COUNTERS, IP_RANGE_MM);
        fprintf(text, "%10.2f %10" PRIu64 " %28.1f %12.2f\n", inverse_pt, n[BIN_TRACKS + bin], 1000 * width,
                distribution_width(n + BIN_PULLS + bin * DISTRIBUTION_COUNTERS, PULL_RANGE));
        cJSON *row = cJSON_CreateObject();
        cJSON_AddNumberToObject(row, "gev_over_pt", inverse_pt);
        cJSON_AddNumberToObject(row, "mm", width);
        if (!cJSON_AddItemToArray(bins, row))
            cJSON_Delete(row);
    }
}

static void report(const uint64_t *n, FILE *text, cJSON *summary)
{
    static const char *const names[N_PULLS] = {"x", "y", "tx", "ty"};
    cJSON *widths = cJSON_AddObjectToObject(summary, "pull_widths"),
          *medians = cJSON_AddObjectToObject(summary, "pull_medians");
    for (int i = 0; i < N_PULLS; i++) {
        const uint64_t *pulls = n + PULLS + i * DISTRIBUTION_COUNTERS;
        const double median = distribution_median(pulls, PULL_RANGE),
                     width = distribution_width(pulls, PULL_RANGE);
        fprintf(text, "Pull of %-2s at the beam: median %5.2f, width %.2f\n", names[i], median, width);
        cJSON_AddNumberToObject(medians, names[i], median);
        cJSON_AddNumberToObject(widths, names[i], width);
    }
    const double median_chi2 = distribution_median(n + CHI2, CHI2_RANGE);
    fprintf(text, "Median chi2/ndof: %.2f\n", median_chi2);
    cJSON_AddNumberToObject(summary, "median_chi2", median_chi2);
    report_share("Tracks with chi2/ndof < 2.5:", "tight_chi2", n[TIGHT_TRACKS], n[TRACKS], 100, text,
                 summary);
    report_resolution(n, text, summary);
}

ALGORITHM(fit_validator, PARAMETERS, .description = "Compares fitted tracks with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 35, .default_filter = "gec", .run = run,
          .n_counters = N_COUNTERS, .report = report)
