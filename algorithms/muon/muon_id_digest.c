/* Adds muon identification to the digest. */
#include "algorithms/list_digest.h"
#include "algorithms/muon/muons.h"

#define PARAMETERS(X) MUON_IDS(X, HOST_INPUT)
LIST_DIGEST(muon_id_digest, muon_ids, n_muon_ids, "muon identification")
