/* Rows to train the ghost network of join_tracks on. */
#include "algorithms/matching/ut_evidence.h"
#include "algorithms/training/samples.h"
#include "algorithms/validation/track_ids.h"

#define PARAMETERS(X)       \
    SAMPLE_FILE(X)          \
    TRUTH_AND_VELO_IDS(X)   \
    SEEDS(X, HOST_INPUT)    \
    PAIRINGS(X, HOST_INPUT) \
    X(HOST_INPUT, UtEvidence, ut_evidence, "for each pairing")
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/matching/pairing_rows.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, PAIRING_FEATURES(AS_COLUMN) UT_EVIDENCE(AS_COLUMN) "is_ghost", err);
}

static void add_more_columns(const Parameters *a, uint32_t event, uint32_t pairing, Bytes *rows)
{
    bytes_append(rows, SHARE(a->ut_evidence, event) + pairing, sizeof(UtEvidence));
}

ALGORITHM(join_sampler, PARAMETERS,
          .description = "Writes the rows that the network of join_tracks is trained on",
          .default_filter = "gec", .prepare = prepare, .run = run)
