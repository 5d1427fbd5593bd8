/* The truth lists no photons, for they leave no tracker hits. So this judges ECAL clusters by the masses that
 * they make in pairs: the pi0's peak above its sidebands, and the pairs of hard photons about the Bs. */
#include "algorithms/calo/clusters.h"
#include "algorithms/validation/distribution.h"
#include "algorithms/validation/track_checker.h"

#include <cJSON.h>

#define PARAMETERS(X) CALO_CLUSTERS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

/* Photons above `min_et`, and pairs above `min_pt`, within `reach` of `mass`. MeV. */
static const struct {
    const char *name;
    double min_et, min_pt, mass, reach;
} PEAKS[] = {{"pi0", 400, 1200, 135, 60}, {"Bs", 2500, 0, 5367, 1500}};
static const float MIN_SEED_FRACTION = 0.6f;

enum { N_PEAKS = COUNT_OF(PEAKS) };
enum { EVENTS, CLUSTERS, PHOTONS, MASSES, N_COUNTERS = MASSES + N_PEAKS * DISTRIBUTION_COUNTERS };

static bool is_photon(const CaloCluster *cluster)
{
    return cluster->et > PEAKS[0].min_et && cluster->seed_fraction > MIN_SEED_FRACTION;
}

static void add_pair(const CaloCluster *one, const CaloCluster *other, uint64_t *counters)
{
    const double z2 = square(CALO_CLUSTER_Z);
    const double first = one->energy / sqrt(norm2(one->x, one->y) + z2),
                 second = other->energy / sqrt(norm2(other->x, other->y) + z2);
    const double product = first * second * ((double)one->x * other->x + (double)one->y * other->y + z2);
    const double mass = sqrt(2 * fmax((double)one->energy * other->energy - product, 0));
    const double pt = hypot(first * one->x + second * other->x, first * one->y + second * other->y);
    for (int i = 0; i < N_PEAKS; i++)
        if (fminf(one->et, other->et) > PEAKS[i].min_et && pt > PEAKS[i].min_pt &&
            fabs(mass - PEAKS[i].mass) < PEAKS[i].reach)
            distribution_add(counters + MASSES + i * DISTRIBUTION_COUNTERS, PEAKS[i].reach,
                             mass - PEAKS[i].mass);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    uint64_t *counters = call_counters(call);
    FOR_EACH_EVENT (event, a->events) {
        const CaloCluster *clusters = SHARE(a->ecal_clusters, event);
        counters[EVENTS]++;
        counters[CLUSTERS] += a->n_ecal_clusters[event];
        for (const CaloCluster *one = clusters; one < clusters + a->n_ecal_clusters[event]; one++) {
            if (!is_photon(one))
                continue;
            counters[PHOTONS]++;
            for (const CaloCluster *other = clusters; other < one; other++)
                if (is_photon(other))
                    add_pair(one, other, counters);
        }
    }
    return STATUS_OK;
}

/* The outer half of the range is taken as the background under the inner half. */
static void report_peak(int peak, const uint64_t *masses, FILE *text, cJSON *summary)
{
    double inner = 0, outer = 0, moment = 0;
    for (int bin = 0; bin < DISTRIBUTION_COUNTERS; bin++) {
        const double offset = (bin + 0.5) / DISTRIBUTION_COUNTERS * 2 - 1, count = (double)masses[bin];
        const bool is_inner = fabs(offset) < 0.5;
        *(is_inner ? &inner : &outer) += count;
        /* A background that slopes has 7 times the moment outside that it has inside. */
        moment += offset * count * (is_inner ? 1 : -1.0 / 7);
    }
    const double excess = inner - outer, error = sqrt(inner + outer);
    cJSON *row = cJSON_AddObjectToObject(summary, PEAKS[peak].name);
    fprintf(text, "%-20s :  %.0f +- %.0f pairs above the sidebands", PEAKS[peak].name, excess, error);
    cJSON_AddNumberToObject(row, "pairs", excess);
    if (excess > 3 * error) {
        const double mass = PEAKS[peak].mass + PEAKS[peak].reach * moment / excess;
        fprintf(text, ", at a mean of %.0f MeV", mass);
        cJSON_AddNumberToObject(row, "mass", mass);
    }
    fputc('\n', text);
}

static void report(const uint64_t *n, FILE *text, cJSON *summary)
{
    fprintf(text, "%-20s :  %.1f\n%-20s :  %.1f\n", "Clusters an event", ratio(n[CLUSTERS], n[EVENTS]),
            "Photons an event", ratio(n[PHOTONS], n[EVENTS]));
    cJSON_AddNumberToObject(summary, "clusters", (double)n[CLUSTERS]);
    cJSON_AddNumberToObject(summary, "photons", (double)n[PHOTONS]);
    for (int peak = 0; peak < N_PEAKS; peak++)
        report_peak(peak, n + MASSES + peak * DISTRIBUTION_COUNTERS, text, summary);
}

ALGORITHM(photon_validator, PARAMETERS,
          .description = "Looks for the pi0 and the Bs in pairs of ECAL clusters", .role = ROLE_VALIDATOR,
          .report_order = 44, .default_filter = "gec", .run = run, .n_counters = N_COUNTERS, .report = report)
