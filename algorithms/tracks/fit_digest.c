/* Adds the fitted tracks to the digest. */
#include "algorithms/list_digest.h"
#include "algorithms/tracks/fitted_tracks.h"

#define PARAMETERS(X) FITTED_TRACKS(X, HOST_INPUT)
LIST_DIGEST(fit_digest, fitted_tracks, n_fitted_tracks, "the fitted tracks")
