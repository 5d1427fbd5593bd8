/* Adds the VELO tracks' bremsstrahlung to the digest. */
#include "algorithms/calo/electrons.h"
#include "algorithms/list_digest.h"

#define PARAMETERS(X) VELO_BREMSSTRAHLUNG(X, HOST_INPUT)
LIST_DIGEST(bremsstrahlung_digest, velo_bremsstrahlung, n_velo_bremsstrahlung,
            "the VELO tracks' bremsstrahlung")
