/* SciFi seeds from the hits that forward tracking has left. */
#include "algorithms/seeding/search.h"

#define PARAMETERS(X)                                                     \
    FORWARD_TRACKS(X)                                                     \
    X(CONSTANT, ScifiGeometry, geometry, "to find a hit from its LHCbID") \
    SEEDING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/seeding/seeding_kernel.h"

/* A hit is this near to the middle of its cell, whatever the alignment has added, mm. */
#define CELL_REACH 10.0f

INLINE void take_hit_by_id(const Search *search, const ScifiGeometry *geometry, uint32_t id)
{
    const uint32_t channel = bits_get(id, SCIFI_ID_CHANNEL), zone = scifi_zone(channel);
    const ScifiMat *mat = scifi_hit_mat(geometry, id);
    const float x = scifi_fibre_x(mat, scifi_cell_u(mat, channel, 0));
    const ScifiHits hits = search->hits;
    FOR_EACH_MATCH (hit, hits.bins[scifi_bin(zone, x - CELL_REACH)],
                    hits.bins[scifi_bin(zone, x + CELL_REACH) + 1], hits.id[hit] == id)
        take_hit(search, hit);
}

INLINE void scifi_seeding_after_forward(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const Search search = start_search(a, event, shared);
    const LongTrack *tracks = SHARE(a->forward_tracks, event);
    FOR_EACH_THREAD (i, 0, a->n_forward_tracks[event] * SCIFI_LAYERS) {
        const uint32_t id = tracks[i / SCIFI_LAYERS].scifi_ids[i % SCIFI_LAYERS];
        if (id != 0)
            take_hit_by_id(&search, a->geometry, id);
    }
    find_seeds(a, event, search, block, shared);
}
EVENT_KERNEL(scifi_seeding_after_forward, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    TRY(prepare_plan(setup, a, true, err));
    return setup_scifi_geometry(setup, ARG_geometry, err);
}

ALGORITHM(scifi_seeding_after_forward, PARAMETERS,
          .description = "Finds track segments in the SciFi hits that forward tracking left",
          .block_dim = 192, .prepare = prepare, .set_sizes = set_sizes)
#endif
