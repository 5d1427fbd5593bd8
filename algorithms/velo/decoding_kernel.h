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

INLINE void locate_clusters(const Parameters *a, uint32_t event, uint32_t n_slots)
{
    const VeloGeometry *geometry = a->geometry;
    const Beamline beam = *a->beam;
    const uint32_t *ids = SHARE(a->cluster_ids, event), *fractions = SHARE(a->cluster_fractions, event);
    uint32_t *bins = SHARE(a->cluster_bins, event);
    float *x = SHARE(a->cluster_points, event), *y = x + n_slots, *z = y + n_slots;
    FOR_EACH_THREAD (i, 0, n_slots) {
        const uint32_t id = ids[i], fraction = fractions[i], column = bits_get(id, VELO_ID_COLUMN);
        const VeloSensor *sensor = &geometry->sensors[bits_get(id, VELO_ID_SENSOR)];
        const float column_fraction = (float)(int32_t)bits_get(fraction, CLUSTER_COLUMN_FRACTION) / 65536.0f;
        const uint32_t row = bits_get(id, VELO_ID_ROW) << 16 | bits_get(fraction, CLUSTER_ROW_FRACTION);
        const float u = fmaf(column_fraction, geometry->column_pitch[column], geometry->column_u[column]);
        const float v = fmaf((float)(int32_t)row, VELO_PIXEL_SIZE / 65536.0f, 0.5f * VELO_PIXEL_SIZE);
        x[i] = fmaf(u, sensor->along_u[0], fmaf(v, sensor->along_v[0], sensor->origin[0]));
        y[i] = fmaf(u, sensor->along_u[1], fmaf(v, sensor->along_v[1], sensor->origin[1]));
        z[i] = fmaf(u, sensor->along_u[2], fmaf(v, sensor->along_v[2], sensor->origin[2]));
    }
    FOR_EACH_IN_SIMD (i, 0, n_slots) {
        const float dx = x[i] - beam.x, dy = y[i] - beam.y;
        const uint32_t azimuth =
            float_to_bin(velo_azimuth(dx, dy, velo_inverse_radius(dx, dy)), VELO_AZIMUTH_BINS);
        const uint32_t station = bits_get(ids[i], VELO_ID_SENSOR) / VELO_SENSORS_PER_STATION;
        bins[i] = ids[i] ? station * VELO_AZIMUTH_BINS + azimuth : NO_INDEX;
    }
}

INLINE void place_hits(const Parameters *a, uint32_t event, uint32_t n_slots, Block *block,
                       DecodingShared *shared)
{
    block_barrier();
    locate_clusters(a, event, n_slots);
    uint32_t *order = SHARE(a->order, event), *hit_ids = SHARE(a->velo_hit_ids, event);
    const uint32_t n_hits = block_bucket_sort(block, SHARE(a->cluster_bins, event), n_slots, shared->bins,
                                              VELO_BINS, order, hit_ids);

    const uint32_t *ids = SHARE(a->cluster_ids, event);
    const float *x = SHARE(a->cluster_points, event), *y = x + n_slots, *z = y + n_slots;
    float *hit_x = SHARE(a->velo_hit_x, event), *hit_y = SHARE(a->velo_hit_y, event),
          *hit_z = SHARE(a->velo_hit_z, event);
    FOR_EACH_THREAD (hit, 0, n_hits) {
        const uint32_t cluster = order[hit];
        hit_ids[hit] = ids[cluster];
        hit_x[hit] = x[cluster];
        hit_y[hit] = y[cluster];
        hit_z[hit] = z[cluster];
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

/* Once cluster_ids has its size. */
static void size_hits(Call *call)
{
    call_size_like(call, ARG_cluster_fractions, ARG_cluster_ids, 1, 0);
    call_size_like(call, ARG_cluster_bins, ARG_cluster_ids, 1, 0);
    call_size_like(call, ARG_cluster_points, ARG_cluster_ids, 3, 0);
    call_size_like(call, ARG_order, ARG_cluster_ids, 1, 0);
    call_size_like(call, ARG_velo_hit_ids, ARG_cluster_ids, 1, 0);
    call_size_like(call, ARG_velo_hit_x, ARG_cluster_ids, 1, VECTOR_SLACK);
    call_size_like(call, ARG_velo_hit_y, ARG_cluster_ids, 1, VECTOR_SLACK);
    call_size_like(call, ARG_velo_hit_z, ARG_cluster_ids, 1, VECTOR_SLACK);
    call_size_shares(call, ARG_velo_hit_bins, VELO_BINS + 1);
    call_size_per_event(call, ARG_n_velo_hits);
}
#endif
