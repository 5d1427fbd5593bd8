/* Rows to train the matching's ghost network on: each pairing's features, and whether it is a ghost. */
#include "algorithms/matching/pairings.h"
#include "algorithms/training/samples.h"
#include "algorithms/validation/matching.h"
#include "algorithms/validation/track_ids.h"

#define PARAMETERS(X) SAMPLE_FILE(X) TRUTH_AND_VELO_IDS(X) SEEDS(X, HOST_INPUT) PAIRINGS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

#define AS_COLUMN(name) #name " "

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, PAIRING_FEATURES(AS_COLUMN) "is_ghost", err);
}

static void add_rows(const Parameters *a, uint32_t event, Matcher *matcher, Bytes *rows)
{
    for (uint32_t i = 0; i < SEED_PAIRINGS * a->n_seeds[event]; i++) {
        const Pairing *pairing = SHARE(a->pairings, event) + i;
        if (pairing->velo_track == NO_INDEX)
            continue;
        uint32_t ids[MAX_TRACK_IDS];
        Match matches[MAX_MATCHES];
        const uint32_t n_ids = append_layer_ids(SHARE(a->seeds, event)[i / SEED_PAIRINGS].ids, SCIFI_LAYERS,
                                                ids, VELO_IDS_OF(a, event, pairing->velo_track, ids));
        bytes_append(rows, pairing->features, sizeof pairing->features);
        BYTES_PUT(rows, float, matcher_match(matcher, ids, n_ids, matches) == 0);
    }
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Matcher matcher = {0};
    Bytes rows = {0};
    Status status = STATUS_OK;
    FOR_EACH_EVENT (event, a->events) {
        bool has_truth = false;
        if (status == STATUS_OK)
            status = matcher_load(&matcher, SHARE(a->truth_particle_banks, event), a->events, event,
                                  &has_truth, err);
        if (status == STATUS_OK && has_truth)
            add_rows(a, event, &matcher, &rows);
    }
    matcher_free(&matcher);
    if (status == STATUS_OK)
        return samples_write(a->sample_path, &rows, err);
    bytes_free(&rows);
    return status;
}

ALGORITHM(pairing_sampler, PARAMETERS,
          .description = "Writes the rows that the matching's network is trained on", .prepare = prepare,
          .run = run)
