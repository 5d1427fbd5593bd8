/* Adds the muon stubs to the digest. */
#include "algorithms/list_digest.h"
#include "algorithms/muon/muons.h"

#define PARAMETERS(X) MUON_STUBS(X, HOST_INPUT)
LIST_DIGEST(muon_stub_digest, muon_stubs, n_muon_stubs, "the muon stubs")
