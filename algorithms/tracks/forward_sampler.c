/* Writes a row for each candidate of forward tracking, to train the network that finds its ghosts. */
#include "algorithms/tracks/forward_candidates.h"
#include "algorithms/tracks/ut_tracks.h"
#include "algorithms/training/samples.h"
#include "algorithms/validation/matching.h"
#include "algorithms/validation/track_ids.h"

#define PARAMETERS(X)                                \
    TRUTH_AND_VELO_IDS(X)                            \
    UT_TRACKS(X, HOST_INPUT)                         \
    FORWARD_CANDIDATES(X, HOST_INPUT)                \
    X(HOST_INPUT, uint32_t, scifi_hit_ids, "LHCbID") \
    SAMPLE_FILE(X)
DECLARE_PARAMETERS(PARAMETERS);

#define AS_COLUMN(name) #name " "

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, FORWARD_FEATURES(AS_COLUMN) "is_ghost", err);
}

static void add_row(const Parameters *a, uint32_t event, const ForwardCandidate *candidate, Matcher *matcher,
                    Bytes *rows)
{
    uint32_t ids[MAX_TRACK_IDS];
    Match matches[MAX_MATCHES];
    uint32_t n_ids = VELO_IDS_OF(a, event, SHARE(a->ut_tracks, event)[candidate->ut_track].velo_track, ids);
    for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++)
        if (candidate->hits[layer] != NO_INDEX)
            ids[n_ids++] = SHARE(a->scifi_hit_ids, event)[candidate->hits[layer]];
    const float is_ghost = matcher_match(matcher, ids, n_ids, matches) == 0 ? 1 : 0;
    bytes_append(rows, candidate->features, sizeof candidate->features);
    bytes_append(rows, &is_ghost, sizeof is_ghost);
}

static Status add_rows(const Parameters *a, Matcher *matcher, Bytes *rows, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        bool has_truth;
        TRY(matcher_load(matcher, SHARE(a->truth_particle_banks, event), a->events, event, &has_truth, err));
        for (uint32_t i = 0; has_truth && i < a->n_forward_candidates[event]; i++)
            add_row(a, event, SHARE(a->forward_candidates, event) + i, matcher, rows);
    }
    return samples_write(a->sample_path, rows, err);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Matcher matcher = {0};
    Bytes rows = {0};
    const Status status = add_rows(a, &matcher, &rows, err);
    matcher_free(&matcher);
    bytes_free(&rows);
    return status;
}

ALGORITHM(forward_sampler, PARAMETERS, .description = "Writes forward tracking's candidates for training",
          .default_filter = "gec", .prepare = prepare, .run = run)
