/* Adds electron identification to the digest. */
#include "algorithms/calo/electrons.h"
#include "algorithms/list_digest.h"

#define PARAMETERS(X) ELECTRON_IDS(X, HOST_INPUT)
LIST_DIGEST(electron_digest, electron_ids, n_electron_ids, "electron identification")
