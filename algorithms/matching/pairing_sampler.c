/* Rows to train the matching's ghost network on: each pairing's features, and whether it is a ghost. */
#include "algorithms/matching/pairings.h"
#include "algorithms/training/samples.h"
#include "algorithms/validation/track_ids.h"

#define PARAMETERS(X) SAMPLE_FILE(X) TRUTH_AND_VELO_IDS(X) SEEDS(X, HOST_INPUT) PAIRINGS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/matching/pairing_rows.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, PAIRING_FEATURES(AS_COLUMN) "is_ghost", err);
}

static void add_more_columns(const Parameters *a, uint32_t event, uint32_t pairing, Bytes *rows)
{
}

ALGORITHM(pairing_sampler, PARAMETERS,
          .description = "Writes the rows that the matching's network is trained on", .prepare = prepare,
          .run = run)
