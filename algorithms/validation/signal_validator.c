/* Counts the signal decays inside the acceptance, and the lines that accept their events. A decay is inside
 * if two or more of its products left hits, and each of those could make a long track with 2 < eta < 5. */
#include "algorithms/lines/selected.h"
#include "algorithms/validation/matching.h"
#include "algorithms/validation/signal_counters.h"

/* The second input is there so that only sequences with lines get this validator. */
#define PARAMETERS(X)                                              \
    X(HOST_INPUT, uint32_t, truth_particle_banks, "the raw banks") \
    X(HOST_INPUT, uint32_t, n_selected_candidates, "for each event")
DECLARE_PARAMETERS(PARAMETERS);

/* What a product makes on its way through the detector is not a product itself. */
static bool is_product(const Matcher *matcher, const TruthParticle *particle)
{
    if (!particle->from_signal)
        return false;
    for (const TruthParticle *other = matcher->particles; other < matcher->particles + matcher->n_particles;
         other++)
        if (other != particle && other->key == particle->mother_key && other->has_velo)
            return false;
    return true;
}

static bool is_in_acceptance(const Matcher *matcher)
{
    uint32_t n_products = 0;
    for (uint32_t i = 0; i < matcher->n_particles; i++) {
        const TruthParticle *particle = &matcher->particles[i];
        if (!is_product(matcher, particle))
            continue;
        if (!particle->is_long || particle->eta <= 2 || particle->eta >= 5)
            return false;
        n_products++;
    }
    return n_products >= 2;
}

static Status count_events(const Parameters *a, Matcher *matcher, uint64_t *counters, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        bool has_truth;
        TRY(matcher_load(matcher, SHARE(a->truth_particle_banks, event), a->events, event, &has_truth, err));
        if (!has_truth || !is_in_acceptance(matcher))
            continue;
        counters[SIGNAL_DECAYS]++;
        counters[SIGNAL_BY_ANY_LINE] += event_count_lines(a->events, event) > 0;
        FOR_EACH_ACCEPTING_LINE (line, a->events, event)
            counters[SIGNAL_BY_LINE + line]++;
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Matcher matcher = {0};
    const Status status = count_events(a, &matcher, call_counters(call), err);
    matcher_free(&matcher);
    return status;
}

ALGORITHM(signal_validator, PARAMETERS, .description = "Counts each line's efficiency for simulated signal",
          .role = ROLE_VALIDATOR, .run = run, .n_counters = SIGNAL_BY_LINE, .counters_per_line = 1)
