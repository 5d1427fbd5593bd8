/* Adds the ECAL clusters to the digest. */
#include "algorithms/calo/clusters.h"
#include "algorithms/list_digest.h"

#define PARAMETERS(X) CALO_CLUSTERS(X, HOST_INPUT)
LIST_DIGEST(cluster_digest, ecal_clusters, n_ecal_clusters, "the ECAL clusters")
