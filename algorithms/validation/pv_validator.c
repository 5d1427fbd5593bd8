/* Compares primary vertices with the truth, by Allen's definitions. Those reward large errors, so the widths
 * of the pulls are printed too. */
#include "algorithms/validation/distribution.h"
#include "algorithms/validation/track_checker.h"
#include "algorithms/vertices/pvs.h"
#include "formats/event_banks.h"
#include "formats/faults.h"

#include <cJSON.h>
#include <inttypes.h>

#define PARAMETERS(X)                                        \
    X(HOST_INPUT, uint32_t, truth_pv_banks, "the raw banks") \
    PVS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

enum { MIN_TRUE_TRACKS = 4 };
static const double ISOLATION_MM = 10, MATCH_ERRORS = 5, PULL_RANGE = 5, Z_RANGE_MM = 1;

enum { ISOLATED, CLOSE };
enum {
    RECONSTRUCTIBLE,             /* isolated, then close */
    FOUND = RECONSTRUCTIBLE + 2, /* likewise */
    MATCHES = FOUND + 2,
    FALSE_PVS,
    PULLS, /* of x, y and z */
    Z_RESIDUALS = PULLS + 3 * DISTRIBUTION_COUNTERS,
    N_COUNTERS = Z_RESIDUALS + DISTRIBUTION_COUNTERS,
};

/* The true vertex that it matches, or `n_true`. */
static size_t match(const Pv *pv, const TruthPv *truth, size_t n_true)
{
    size_t nearest = 0;
    for (size_t t = 1; t < n_true; t++)
        nearest = fabs(truth[t].z - pv->z) < fabs(truth[nearest].z - pv->z) ? t : nearest;
    return n_true && fabs(truth[nearest].z - pv->z) < MATCH_ERRORS * sqrtf(pv->zz) ? nearest : n_true;
}

static int closeness_of(const TruthPv *truth, size_t n_true, size_t index)
{
    const TruthPv *one = &truth[index];
    for (const TruthPv *other = truth; other < truth + n_true; other++)
        if (other != one &&
            hypot(hypot(other->x - one->x, other->y - one->y), other->z - one->z) < ISOLATION_MM)
            return CLOSE;
    return ISOLATED;
}

static void check_event(const Pv *pvs, uint32_t n_pvs, const TruthPv *truth, size_t n_true, uint8_t *is_found,
                        uint64_t *counters)
{
    for (const Pv *pv = pvs; pv < pvs + n_pvs; pv++) {
        const size_t t = match(pv, truth, n_true);
        counters[t < n_true ? MATCHES : FALSE_PVS]++;
        if (t == n_true)
            continue;
        is_found[t] = 1;
        const double misses[] = {pv->x - truth[t].x, pv->y - truth[t].y, pv->z - truth[t].z};
        const double variances[] = {pv->xx, pv->yy, pv->zz};
        for (int axis = 0; axis < 3; axis++)
            distribution_add(counters + PULLS + axis * DISTRIBUTION_COUNTERS, PULL_RANGE,
                             misses[axis] / sqrt(variances[axis]));
        distribution_add(counters + Z_RESIDUALS, Z_RANGE_MM, misses[2]);
    }
    for (size_t t = 0; t < n_true; t++) {
        const int closeness = closeness_of(truth, n_true, t);
        counters[RECONSTRUCTIBLE + closeness] += truth[t].n_tracks >= MIN_TRUE_TRACKS;
        counters[FOUND + closeness] += is_found[t];
    }
}

static Status check_events(Call *call, const Parameters *a, Truth *truth, Bytes *is_found, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const uint32_t *banks = SHARE(a->truth_pv_banks, event);
        if (event_banks_count(banks) == 0)
            continue;
        const Status status = truth_read_pvs(truth, banks, err);
        if (status == STATUS_FAILED) {
            event_mark(a->events, event, fault_mark(DETECTOR_TRUTH, FAULT_LENGTH));
            continue;
        }
        TRY(status);
        const size_t n_true = truth->pvs.size / sizeof(TruthPv);
        is_found->size = 0;
        bytes_append_zeros(is_found, n_true);
        if (is_found->failed)
            return FAIL_NO_MEMORY(err);
        check_event(SHARE(a->pvs, event), a->n_pvs[event], (const TruthPv *)truth->pvs.data, n_true,
                    is_found->data, call_counters(call));
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Truth truth = {0};
    Bytes is_found = {0};
    const Status status = check_events(call, a, &truth, &is_found, err);
    truth_free(&truth);
    bytes_free(&is_found);
    return status;
}

static void report(const uint64_t *n, FILE *text, cJSON *summary)
{
    const uint64_t found = n[FOUND + ISOLATED] + n[FOUND + CLOSE];
    const struct {
        const char *label, *key;
        uint64_t part, whole;
    } rows[] = {
        {"All", "all", found, n[RECONSTRUCTIBLE + ISOLATED] + n[RECONSTRUCTIBLE + CLOSE]},
        {"Isolated", "isolated", n[FOUND + ISOLATED], n[RECONSTRUCTIBLE + ISOLATED]},
        {"Close", "close", n[FOUND + CLOSE], n[RECONSTRUCTIBLE + CLOSE]},
        {"False rate", "false", n[FALSE_PVS], found + n[FALSE_PVS]},
        {"Real false rate", NULL, n[FALSE_PVS], found + n[FALSE_PVS]}, /* the same in Allen too */
        {"Clones", "clones", n[MATCHES] - found, found},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        fprintf(text, "%-20s :  %.3f (%6" PRIu64 "/%6" PRIu64 ")\n", rows[i].label,
                ratio(rows[i].part, rows[i].whole), rows[i].part, rows[i].whole);
        cJSON *row = rows[i].key ? cJSON_AddObjectToObject(summary, rows[i].key) : NULL;
        cJSON_AddNumberToObject(row, "count", (double)rows[i].part);
        cJSON_AddNumberToObject(row, "of", (double)rows[i].whole);
    }
    double pulls[3];
    for (int axis = 0; axis < 3; axis++)
        pulls[axis] = distribution_width(n + PULLS + axis * DISTRIBUTION_COUNTERS, PULL_RANGE);
    const double resolution = distribution_width(n + Z_RESIDUALS, Z_RANGE_MM);
    fprintf(text, "%-20s :  x %.2f, y %.2f, z %.2f\n%-20s :  %.3f mm\n", "Pull widths", pulls[0], pulls[1],
            pulls[2], "Resolution in z", resolution);
    cJSON_AddItemToObject(summary, "pull_widths", cJSON_CreateDoubleArray(pulls, 3));
    cJSON_AddNumberToObject(summary, "z_resolution_mm", resolution);
}

ALGORITHM(pv_validator, PARAMETERS, .description = "Compares primary vertices with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 50, .default_filter = "gec", .run = run,
          .n_counters = N_COUNTERS, .report = report)
