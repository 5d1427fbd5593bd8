/* Counts what events hold: hits, collisions and particles, and who made the hits. Run on real and on
 * simulated events, it shows how alike they are. */
#include "algorithms/calo/digits.h"
#include "algorithms/decoding.h"
#include "algorithms/muon/hits.h"
#include "algorithms/scifi/hits.h"
#include "algorithms/ut/hits.h"
#include "algorithms/validation/track_checker.h"
#include "algorithms/velo/hits.h"

#include <cJSON.h>
#include <stdlib.h>

#define PARAMETERS(X)                                              \
    X(HOST_INPUT, uint32_t, truth_particle_banks, "the raw banks") \
    X(HOST_INPUT, uint32_t, truth_pv_banks, "the raw banks")       \
    VELO_HIT_IDS(X, HOST_INPUT)                                    \
    X(HOST_INPUT, uint32_t, n_velo_hits, "for each event")         \
    UT_HITS(X, HOST_INPUT)                                         \
    SCIFI_HITS(X, HOST_INPUT)                                      \
    MUON_HITS(X, HOST_INPUT)                                       \
    CALO_DIGITS(X, HOST_INPUT)                                     \
    X(CONSTANT, CaloGeometry, ecal, "the cells' gains")
DECLARE_PARAMETERS(PARAMETERS);

enum { MIN_PV_TRACKS = 4, ECAL_LOW_ADC = 10, ECAL_HIGH_ADC = 50 };
static const double PRIMARY_REACH_MM = 0.01;

/* Each tracker has these figures, in this order. */
enum { HITS, HITS_OF_SECONDARIES, HITS_OF_ELECTRONS, HITS_OF_NOISE, HITS_MISSING, HIT_FIGURES };

enum {
    PVS = N_TRUTH_DETECTORS * HIT_FIGURES,
    PARTICLES,
    VELO_PARTICLES,
    LONG_PARTICLES,
    LONG_SECONDARIES,
    DOWNSTREAM_PARTICLES,
    SCIFI_PARTICLES,
    MUON_STATION_HITS, /* the figures from here on need no truth */
    MUON_REGION_HITS = MUON_STATION_HITS + MUON_STATIONS,
    ECAL_LOW_CELLS = MUON_REGION_HITS + MUON_REGIONS,
    ECAL_HIGH_CELLS = ECAL_LOW_CELLS + CALO_AREAS,
    ECAL_GEV = ECAL_HIGH_CELLS + CALO_AREAS,
    N_FIGURES,
};

/* A name that ends in _percent is a share of the last figure before it that does not. */
#define TRACKER_NAMES(name)                                                                     \
    name "_hits", name "_not_primary_percent", name "_electron_percent", name "_noise_percent", \
        name "_truth_not_decoded"
static const char *const NAMES[N_FIGURES] = {
    TRACKER_NAMES("velo"),
    TRACKER_NAMES("ut"),
    TRACKER_NAMES("scifi"),
    "pvs",
    "particles_with_hits",
    "velo_particles",
    "long_particles",
    "long_not_primary_percent",
    "downstream_only_particles",
    "scifi_particles",
    "muon_m2_hits",
    "muon_m3_hits",
    "muon_m4_hits",
    "muon_m5_hits",
    "muon_r1_hits",
    "muon_r2_hits",
    "muon_r3_hits",
    "muon_r4_hits",
    "ecal_outer_cells_above_10",
    "ecal_middle_cells_above_10",
    "ecal_inner_cells_above_10",
    "ecal_outer_cells_above_50",
    "ecal_middle_cells_above_50",
    "ecal_inner_cells_above_50",
    "ecal_gev",
};

/* Each figure has these counters, over the events that have the banks for it. */
enum { N_EVENTS, SUM, SQUARES, COUNTERS_PER_FIGURE };

/* A hit that several particles share goes to the last of these among them. */
typedef enum { BY_NOISE, BY_OTHER, BY_ELECTRON, BY_PRIMARY } Maker;

typedef struct {
    uint32_t id;
    Maker maker;
} Hit;

static void add_figures(uint64_t *counters, const uint32_t *figures, int first, int end)
{
    for (int i = first; i < end; i++) {
        uint64_t *own = counters + i * COUNTERS_PER_FIGURE;
        own[N_EVENTS]++;
        own[SUM] += figures[i];
        own[SQUARES] += (uint64_t)figures[i] * figures[i];
    }
}

static Maker maker_of(const TruthParticle *particle, const Truth *truth)
{
    for (size_t i = 0; i < truth->pvs.size / sizeof(TruthPv); i++) {
        const TruthPv *pv = (const TruthPv *)truth->pvs.data + i;
        const double x = particle->x - pv->x, y = particle->y - pv->y, z = particle->z - pv->z;
        if (x * x + y * y + z * z < PRIMARY_REACH_MM * PRIMARY_REACH_MM)
            return BY_PRIMARY;
    }
    return particle->pid == 11 || particle->pid == -11 ? BY_ELECTRON : BY_OTHER;
}

static int compare_hits(const void *one, const void *other)
{
    return (((const Hit *)one)->id > ((const Hit *)other)->id) -
           (((const Hit *)one)->id < ((const Hit *)other)->id);
}

static Status count_hits(const Matcher *event, TruthDetector detector, const uint32_t *ids, uint32_t count,
                         uint32_t *figures, Error *err)
{
    Hit *hits = calloc(count + 1, sizeof *hits);
    if (!hits)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < count; i++)
        hits[i].id = ids[i];
    qsort(hits, count, sizeof *hits, compare_hits);
    for (uint32_t p = 0; p < event->n_particles; p++) {
        const TruthParticle *particle = &event->particles[p];
        const Maker maker = maker_of(particle, &event->truth);
        for (uint32_t i = 0; i < particle->n_hits[detector]; i++) {
            const Hit wanted = {
                ((const uint32_t *)event->truth.hit_ids.data)[particle->first_hit[detector] + i]};
            Hit *hit = bsearch(&wanted, hits, count, sizeof *hits, compare_hits);
            figures[HITS_MISSING] += !hit;
            if (hit && hit->maker < maker)
                hit->maker = maker;
        }
    }
    figures[HITS] = count;
    for (uint32_t i = 0; i < count; i++) {
        figures[HITS_OF_SECONDARIES] += hits[i].maker != BY_PRIMARY;
        figures[HITS_OF_ELECTRONS] += hits[i].maker == BY_ELECTRON;
        figures[HITS_OF_NOISE] += hits[i].maker == BY_NOISE;
    }
    free(hits);
    return STATUS_OK;
}

static void count_particles(const Matcher *event, uint32_t *figures)
{
    for (size_t i = 0; i < event->truth.pvs.size / sizeof(TruthPv); i++)
        figures[PVS] += ((const TruthPv *)event->truth.pvs.data)[i].n_tracks >= MIN_PV_TRACKS;
    figures[PARTICLES] = event->n_particles;
    for (uint32_t p = 0; p < event->n_particles; p++) {
        const TruthParticle *particle = &event->particles[p];
        figures[VELO_PARTICLES] += particle->has_velo != 0;
        figures[LONG_PARTICLES] += particle->is_long != 0;
        figures[LONG_SECONDARIES] += particle->is_long && maker_of(particle, &event->truth) != BY_PRIMARY;
        figures[DOWNSTREAM_PARTICLES] += particle->is_downstream && !particle->has_velo;
        figures[SCIFI_PARTICLES] += particle->has_scifi != 0;
    }
}

static Status count_trackers(const Parameters *a, uint32_t event, Matcher *matcher, uint64_t *counters,
                             Error *err)
{
    bool has_truth;
    TRY(matcher_load(matcher, SHARE(a->truth_particle_banks, event), a->events, event, &has_truth, err));
    if (!has_truth)
        return STATUS_OK;
    const Status status = truth_read_pvs(&matcher->truth, SHARE(a->truth_pv_banks, event), err);
    if (status == STATUS_FAILED) {
        event_mark(a->events, event, fault_mark(DETECTOR_TRUTH, FAULT_LENGTH));
        return STATUS_OK;
    }
    TRY(status);
    const uint32_t *ids[] = {SHARE(a->velo_hit_ids, event), SHARE(a->ut_hit_ids, event),
                             SHARE(a->scifi_hit_ids, event)};
    const uint32_t counts[] = {a->n_velo_hits[event], a->n_ut_hits[event], a->n_scifi_hits[event]};
    uint32_t figures[N_FIGURES] = {0};
    for (TruthDetector detector = 0; detector < N_TRUTH_DETECTORS; detector++)
        TRY(count_hits(matcher, detector, ids[detector], counts[detector], figures + detector * HIT_FIGURES,
                       err));
    count_particles(matcher, figures);
    add_figures(counters, figures, 0, MUON_STATION_HITS);
    return STATUS_OK;
}

/* A file without the ECAL is taken to be without the muon system too. */
static void count_rear(const Parameters *a, uint32_t event, uint64_t *counters)
{
    uint32_t figures[N_FIGURES] = {0};
    bool has_ecal = false;
    double energy = 0;
    for (uint32_t cell = 0; cell < a->n_ecal_cells[event]; cell++) {
        const int16_t adc = CALO_DIGITS_OF(a, event)[cell];
        has_ecal |= adc != CALO_MISSING;
        energy += adc != CALO_MISSING ? calo_energy(a->ecal, cell, adc) : 0;
        figures[ECAL_LOW_CELLS + calo_cell_area(cell)] += adc > ECAL_LOW_ADC;
        figures[ECAL_HIGH_CELLS + calo_cell_area(cell)] += adc > ECAL_HIGH_ADC;
    }
    figures[ECAL_GEV] = float_to_bin((float)(energy / 1000 + 0.5), 1 << 20);
    for (uint32_t i = 0; i < a->n_muon_hits[event]; i++) {
        const uint32_t tile = SHARE(a->muon_hit_tiles, event)[i];
        figures[MUON_STATION_HITS + bits_get(tile, MUON_TILE_STATION)]++;
        figures[MUON_REGION_HITS + bits_get(tile, MUON_TILE_REGION)]++;
    }
    if (has_ecal)
        add_figures(counters, figures, MUON_STATION_HITS, N_FIGURES);
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_calo_geometry(setup, ARG_ecal, err);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Matcher matcher = {0};
    Status status = STATUS_OK;
    FOR_EACH_EVENT (event, a->events) {
        count_rear(a, event, call_counters(call));
        if (status == STATUS_OK)
            status = count_trackers(a, event, &matcher, call_counters(call), err);
    }
    matcher_free(&matcher);
    return status;
}

static void report(const uint64_t *counters, FILE *text, cJSON *summary)
{
    fprintf(text, "%-30s %9s %9s\n", "In each event", "mean", "rms");
    uint64_t whole = 0;
    for (int i = 0; i < N_FIGURES; i++) {
        const uint64_t *own = counters + i * COUNTERS_PER_FIGURE;
        if (own[N_EVENTS] == 0)
            continue;
        if (strstr(NAMES[i], "_percent")) {
            fprintf(text, "%-30s %9.1f\n", NAMES[i], 100 * ratio(own[SUM], whole));
            cJSON_AddNumberToObject(summary, NAMES[i], 100 * ratio(own[SUM], whole));
            continue;
        }
        whole = own[SUM];
        const double mean = ratio(own[SUM], own[N_EVENTS]);
        const double rms = sqrt(fmax(0, ratio(own[SQUARES], own[N_EVENTS]) - mean * mean));
        fprintf(text, "%-30s %9.1f %9.1f\n", NAMES[i], mean, rms);
        cJSON *figure = cJSON_AddObjectToObject(summary, NAMES[i]);
        cJSON_AddNumberToObject(figure, "mean", mean);
        cJSON_AddNumberToObject(figure, "rms", rms);
    }
}

ALGORITHM(event_statistics, PARAMETERS,
          .description = "Counts the hits, collisions and particles of each event", .report_order = 90,
          .prepare = prepare, .run = run, .n_counters = N_FIGURES * COUNTERS_PER_FIGURE, .report = report)
