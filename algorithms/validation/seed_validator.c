#include "algorithms/seeding/seeds.h"
#include "algorithms/tracks/long_tracks.h"
#include "algorithms/validation/track_checker.h"

#define PARAMETERS(X)                                              \
    X(HOST_INPUT, uint32_t, truth_particle_banks, "the raw banks") \
    SEEDS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static bool has_small_x(const TruthParticle *particle)
{
    return fabsf(particle->phi) > PI_F / 3 && fabsf(particle->phi) < 2 * PI_F / 3;
}

#define REGION(name, condition)              \
    static bool name(const TruthParticle *p) \
    {                                        \
        return condition;                    \
    }
REGION(quadrant_1, p->phi > 0 && p->phi < PI_F / 2)
REGION(quadrant_2, p->phi > PI_F / 2 && p->phi < PI_F)
REGION(quadrant_3, p->phi > -PI_F && p->phi < -PI_F / 2)
REGION(quadrant_4, p->phi > -PI_F / 2 && p->phi < 0)
REGION(outer_small_x, p->eta < 2.5f && has_small_x(p))
REGION(outer_large_x, p->eta < 2.5f && !has_small_x(p))
REGION(inner_small_x, p->eta > 2.5f && has_small_x(p))
REGION(inner_large_x, p->eta > 2.5f && !has_small_x(p))
REGION(near_beam, p->eta > 4)

enum { DOWNSTREAM = IS_UT | IS_SCIFI, NOT_DOWNSTREAM = IS_VELO | IS_ELECTRON };

static const Category CATEGORIES[] = {
    {"00_P>3Gev_Pt>0.5", IS_LONG, IS_ELECTRON, 3000, 500},
    {"01_long", IS_LONG, IS_ELECTRON},
    {"---1. phi quadrant", IS_LONG, IS_ELECTRON, 0, 0, quadrant_1},
    {"---2. phi quadrant", IS_LONG, IS_ELECTRON, 0, 0, quadrant_2},
    {"---3. phi quadrant", IS_LONG, IS_ELECTRON, 0, 0, quadrant_3},
    {"---4. phi quadrant", IS_LONG, IS_ELECTRON, 0, 0, quadrant_4},
    {"---eta < 2.5, small x, large y", IS_LONG, IS_ELECTRON, 0, 0, outer_small_x},
    {"---eta < 2.5, large x, small y", IS_LONG, IS_ELECTRON, 0, 0, outer_large_x},
    {"---eta > 2.5, small x, large y", IS_LONG, IS_ELECTRON, 0, 0, inner_small_x},
    {"---eta > 2.5, large x, small y", IS_LONG, IS_ELECTRON, 0, 0, inner_large_x},
    {"02_long_P>5GeV", IS_LONG, IS_ELECTRON, 5000},
    {"02_long_P>5GeV, eta > 4", IS_LONG, IS_ELECTRON, 5000, 0, near_beam},
    {"---eta < 2.5, small x, large y", IS_LONG, IS_ELECTRON, 5000, 0, outer_small_x},
    {"---eta < 2.5, large x, small y", IS_LONG, IS_ELECTRON, 5000, 0, outer_large_x},
    {"---eta > 2.5, small x, large y", IS_LONG, IS_ELECTRON, 5000, 0, inner_small_x},
    {"---eta > 2.5, large x, small y", IS_LONG, IS_ELECTRON, 5000, 0, inner_large_x},
    {"03_long_P>3GeV", IS_LONG, IS_ELECTRON, 3000},
    {"04_long_P>0.5GeV", IS_LONG, IS_ELECTRON, 500},
    {"05_long_from_B", IS_LONG | IS_FROM_B, IS_ELECTRON},
    {"06_long_from_B_P>5GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 5000},
    {"07_long_from_B_P>3GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 3000},
    {"08_UT+SciFi", DOWNSTREAM, NOT_DOWNSTREAM},
    {"09_UT+SciFi_P>5GeV", DOWNSTREAM, NOT_DOWNSTREAM, 5000},
    {"10_UT+SciFi_P>3GeV", DOWNSTREAM, NOT_DOWNSTREAM, 3000},
    {"11_UT+SciFi_fromStrange", DOWNSTREAM | IS_STRANGE, NOT_DOWNSTREAM},
    {"12_UT+SciFi_fromStrange_P>5GeV", DOWNSTREAM | IS_STRANGE, NOT_DOWNSTREAM, 5000},
    {"13_UT+SciFi_fromStrange_P>3GeV", DOWNSTREAM | IS_STRANGE, NOT_DOWNSTREAM, 3000},
    {"14_long_electrons", IS_LONG | IS_ELECTRON},
    {"15_long_electrons_P>5GeV", IS_LONG | IS_ELECTRON, 0, 5000},
    {"16_long_electrons_P>3GeV", IS_LONG | IS_ELECTRON, 0, 3000},
    {"17_long_fromB_electrons", IS_LONG | IS_FROM_B | IS_ELECTRON},
    {"18_long_fromB_electrons_P>5GeV", IS_LONG | IS_FROM_B | IS_ELECTRON, 0, 5000},
    {"19_long_PT>2GeV", IS_LONG, IS_ELECTRON, 0, 2000},
    {"20_long_from_B_PT>2GeV", IS_LONG | IS_FROM_B, IS_ELECTRON, 0, 2000},
    {"21_long_strange_P>5GeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000},
    {"22_long_strange_P>5GeV_PT>500MeV", IS_LONG | IS_STRANGE, IS_ELECTRON, 5000, 500},
};
static const TrackCheck CHECK = {CATEGORIES, COUNT_OF(CATEGORIES), TRUTH_SCIFI, true};

static void add_tracks(TrackChecker *checker, const Parameters *a, uint32_t event)
{
    for (uint32_t s = 0; s < a->n_seeds[event]; s++) {
        uint32_t ids[SCIFI_LAYERS];
        Match matches[MAX_MATCHES];
        const uint32_t n_ids = append_layer_ids(SHARE(a->seeds, event)[s].ids, SCIFI_LAYERS, ids, 0);
        track_checker_add(checker, ids, n_ids, matches);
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

ALGORITHM(seed_validator, PARAMETERS, .description = "Compares SciFi seeds with the simulation's truth",
          .role = ROLE_VALIDATOR, .report_order = 25, .default_filter = "gec", .run = run,
          .n_counters = TRACK_CHECK_COUNTERS(COUNT_OF(CATEGORIES)), .report = report)
