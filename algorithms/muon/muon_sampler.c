/* Writes the muon score's inputs for every track that isMuon accepts, and whether it is a muon. */
#include "algorithms/muon/muons.h"
#include "algorithms/muon/search.h"
#include "algorithms/training/samples.h"
#include "algorithms/validation/long_truth.h"

#define PARAMETERS(X)        \
    SAMPLE_FILE(X)           \
    LONG_TRUTH(X)            \
    MUON_HITS(X, HOST_INPUT) \
    MUON_IDS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, MUON_INPUT_NAMES " is_muon", err);
}

static Status sample_event(const Parameters *a, const LongTruth *truth, void *rows, Error *err)
{
    const MuonHits hits = MUON_HITS_OF(a, truth->event);
    for (uint32_t t = 0; t < a->n_muon_ids[truth->event]; t++) {
        if (!SHARE(a->muon_ids, truth->event)[t].is_muon)
            continue;
        float inputs[N_MUON_INPUTS][CHUNK];
        muon_follow_trail(SHARE(a->long_tracks, truth->event) + t, &hits, inputs, 0);
        for (uint32_t i = 0; i < N_MUON_INPUTS; i++)
            BYTES_PUT(rows, float, inputs[i][0]);
        BYTES_PUT(rows, float, long_truth_particle(truth, t, TRUE_MUON) != NULL);
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Bytes rows = {0};
    const Status status = VISIT_LONG_TRUTH(sample_event, &rows, err);
    if (status == STATUS_OK)
        return samples_write(a->sample_path, &rows, err);
    bytes_free(&rows);
    return status;
}

ALGORITHM(muon_sampler, PARAMETERS, .description = "Writes samples to train the muon score on",
          .default_filter = "gec", .prepare = prepare, .run = run)
