/* The code that goes with VELO_DECODING_PARAMETERS. Include it after they are declared. */
#pragma once

#include "algorithms/velo/decoding.h"

typedef struct {
    uint32_t bins[VELO_BINS + 1];
} DecodingShared;

INLINE void mark_velo(const Parameters *a, uint32_t event, uint32_t fault)
{
    if (fault != N_FAULTS)
        event_mark(a->events, event, fault_mark(DETECTOR_VELO, (Fault)fault));
}

/* The fractions are of a pixel, beyond the one that the ID names. */
INLINE Cluster cluster_at(const VeloGeometry *geometry, uint32_t id, float column_fraction,
                          float row_fraction)
{
    const VeloSensor *sensor = &geometry->sensors[bits_get(id, VELO_ID_SENSOR)];
    const uint32_t column = bits_get(id, VELO_ID_COLUMN);
    const float u = fmaf(column_fraction, geometry->column_pitch[column], geometry->column_u[column]);
    const float v = VELO_PIXEL_SIZE * ((float)(int32_t)bits_get(id, VELO_ID_ROW) + row_fraction + 0.5f);
    const Cluster cluster = {id, fmaf(u, sensor->along_u[0], fmaf(v, sensor->along_v[0], sensor->origin[0])),
                             fmaf(u, sensor->along_u[1], fmaf(v, sensor->along_v[1], sensor->origin[1])),
                             fmaf(u, sensor->along_u[2], fmaf(v, sensor->along_v[2], sensor->origin[2]))};
    return cluster;
}

/* x and y are from the beam. */
INLINE uint32_t cluster_bin(uint32_t id, float x, float y)
{
    const uint32_t azimuth = float_to_bin(velo_azimuth(x, y, velo_inverse_radius(x, y)), VELO_AZIMUTH_BINS);
    const uint32_t station = bits_get(id, VELO_ID_SENSOR) / VELO_SENSORS_PER_STATION;
    return (station * VELO_AZIMUTH_BINS + azimuth) | (id ? 0 : NO_INDEX);
}

/* Once every slot has its cluster and its bin. */
INLINE void place_hits(const Parameters *a, uint32_t event, uint32_t n_slots, Block *block,
                       DecodingShared *shared)
{
    uint32_t *order = SHARE(a->order, event), *ids = SHARE(a->velo_hit_ids, event);
    const uint32_t n_hits =
        block_bucket_sort(block, SHARE(a->cluster_bins, event), n_slots, shared->bins, VELO_BINS, order, ids);
    const Cluster *clusters = SHARE(a->clusters, event);
    float *x = SHARE(a->velo_hit_x, event), *y = SHARE(a->velo_hit_y, event),
          *z = SHARE(a->velo_hit_z, event);
    FOR_EACH_THREAD (hit, 0, n_hits) {
        const Cluster cluster = clusters[order[hit]];
        ids[hit] = cluster.id;
        x[hit] = cluster.x;
        y[hit] = cluster.y;
        z[hit] = cluster.z;
    }
    uint32_t *bins = SHARE(a->velo_hit_bins, event);
    FOR_EACH_IN_SIMD (bin, 0, VELO_BINS + 1)
        bins[bin] = shared->bins[bin];
    if (thread_index() == 0)
        a->n_velo_hits[event] = n_hits;
}

#if HOST_SIDE
#include "algorithms/velo/constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    TRY(setup_velo_geometry(setup, ARG_geometry, err));
    return setup_beamline(setup, ARG_beam, err);
}

/* Once `clusters` has its size. */
static void size_hits(Call *call)
{
    call_size_like(call, ARG_cluster_bins, ARG_clusters, 1, VECTOR_SLACK);
    call_size_like(call, ARG_order, ARG_clusters, 1, 0);
    call_size_like(call, ARG_velo_hit_ids, ARG_clusters, 1, 0);
    call_size_like(call, ARG_velo_hit_x, ARG_clusters, 1, VECTOR_SLACK);
    call_size_like(call, ARG_velo_hit_y, ARG_clusters, 1, VECTOR_SLACK);
    call_size_like(call, ARG_velo_hit_z, ARG_clusters, 1, VECTOR_SLACK);
    call_size_shares(call, ARG_velo_hit_bins, VELO_BINS + 1);
    call_size_per_event(call, ARG_n_velo_hits);
}
#endif
