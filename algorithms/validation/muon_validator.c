/* Compares isMuon with the truth, by Allen's definitions and in its format; and then a cut on the score, with
 * what isMuon accepted. A particle is identified if any of its tracks is. */
#include "algorithms/muon/muons.h"
#include "algorithms/validation/long_truth.h"

#include <stdlib.h>

#define PARAMETERS(X)       \
    LONG_TRUTH(X)           \
    MUON_IDS(X, HOST_INPUT) \
    X(PROPERTY, float, min_score, "the cut on the score to judge", MUON_USUAL_SCORE)
DECLARE_PARAMETERS(PARAMETERS);

enum { MUONS, STRANGE_MUONS, B_MUONS, PROMPT_MUONS, OTHERS, GHOSTS, N_GROUPS };
/* How far a particle or a ghost got. Each level counts those above it too. */
enum { EXISTS, MATCHED, IS_MUON, SCORED, N_LEVELS };

/* A muon made further from the beam than this is mostly from a pion or a kaon that decayed in flight. */
static const float PROMPT_RADIUS_MM = 5;

static void count(uint64_t *counters, int group, int level)
{
    for (int passed = EXISTS; passed <= level; passed++)
        counters[group * N_LEVELS + passed]++;
}

static void count_particle(uint64_t *counters, const TruthParticle *particle, int level)
{
    const bool is_muon = particle->pid == TRUE_MUON || particle->pid == -TRUE_MUON;
    count(counters, is_muon ? MUONS : OTHERS, level);
    if (is_muon && particle->from_strange)
        count(counters, STRANGE_MUONS, level);
    if (is_muon && particle->from_beauty)
        count(counters, B_MUONS, level);
    if (is_muon && hypotf(particle->x, particle->y) < PROMPT_RADIUS_MM)
        count(counters, PROMPT_MUONS, level);
}

static Status check_event(const Parameters *a, const LongTruth *truth, void *counters, Error *err)
{
    uint8_t *levels = calloc(truth->n_particles + 1, 1);
    if (!levels)
        return FAIL_NO_MEMORY(err);
    for (uint32_t t = 0; t < min_u32(truth->n_tracks, a->n_muon_ids[truth->event]); t++) {
        const MuonId id = SHARE(a->muon_ids, truth->event)[t];
        const TrackTruth *track = &truth->tracks[t];
        const uint8_t level = !id.is_muon ? MATCHED : id.score > a->min_score ? SCORED : IS_MUON;
        if (track->n_particles == 0)
            count(counters, GHOSTS, level);
        for (uint32_t i = 0; i < track->n_particles; i++)
            levels[track->particles[i]] = (uint8_t)max_u32(levels[track->particles[i]], level);
    }
    for (uint32_t p = 0; p < truth->n_particles; p++)
        count_particle(counters, &truth->particles[p], levels[p]);
    free(levels);
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    return VISIT_LONG_TRUTH(check_event, call_counters(call), err);
}

static void report(const uint64_t *counters, FILE *text, struct cJSON *summary)
{
    static const struct {
        const char *label, *key;
        int group, level;
    } rows[] = {
        {"Correctly identified muons with isMuon:", "muons", MUONS, IS_MUON},
        {"Correctly identified muons from strange decays with isMuon:", "strange_muons", STRANGE_MUONS,
         IS_MUON},
        {"Correctly identified muons from B decays with isMuon:", "b_muons", B_MUONS, IS_MUON},
        {"Tracks identified as muon with isMuon, but matched to non-muon MCP:", "others", OTHERS, IS_MUON},
        {"Ghost tracks identified as muon with isMuon:", "ghosts", GHOSTS, IS_MUON},
        {"Of those that isMuon accepts, the score keeps: muons", "scored_muons", MUONS, SCORED},
        {"  muons made within 5 mm of the beam", "scored_prompt_muons", PROMPT_MUONS, SCORED},
        {"  other particles", "scored_others", OTHERS, SCORED},
        {"  ghosts", "scored_ghosts", GHOSTS, SCORED},
    };
    const uint64_t *muons = counters + MUONS * N_LEVELS, *others = counters + OTHERS * N_LEVELS;
    /* Allen prints these two as plain fractions, with a per cent sign. */
    report_share("Muon fraction in all MCPs:", "all_particles", muons[EXISTS], muons[EXISTS] + others[EXISTS],
                 1, text, summary);
    report_share("Muon fraction in MCPs to which a track(s) was matched:", "matched_particles",
                 muons[MATCHED], muons[MATCHED] + others[MATCHED], 1, text, summary);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const uint64_t *n = counters + rows[i].group * N_LEVELS + rows[i].level;
        report_share(rows[i].label, rows[i].key, n[0], n[-1], 100, text, summary);
    }
}

ALGORITHM(muon_validator, PARAMETERS,
          .description = "Compares muon identification with the simulation's truth", .role = ROLE_VALIDATOR,
          .report_order = 40, .default_filter = "gec", .run = run, .n_counters = N_GROUPS * N_LEVELS,
          .report = report)
