/* The LHCbIDs of a track that starts in the VELO, for matching it to the truth. */
#pragma once

#include "algorithms/tracks/long_tracks.h"
#include "algorithms/velo/hits.h"
#include "algorithms/velo/tracks.h"

enum { MAX_TRACK_IDS = VELO_STATIONS + UT_LAYERS + SCIFI_LAYERS };

#define TRUTH_AND_VELO_IDS(X)                                      \
    X(HOST_INPUT, uint32_t, truth_particle_banks, "the raw banks") \
    VELO_HIT_IDS(X, HOST_INPUT)                                    \
    VELO_TRACKS(X, HOST_INPUT)                                     \
    VELO_TRACK_HITS(X, HOST_INPUT)

/* Writes the IDs of the event's VELO track `index` to `ids`, and gives their count. */
#define VELO_IDS_OF(a, event, index, ids)                                                         \
    (velo_track_ids(SHARE((a)->velo_tracks, event) + (index), SHARE((a)->velo_track_hits, event), \
                    SHARE((a)->velo_hit_ids, event), ids),                                        \
     SHARE((a)->velo_tracks, event)[index].n_hits)
