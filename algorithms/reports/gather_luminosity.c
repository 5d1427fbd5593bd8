/* Counts what the luminosity summary wants from the reconstruction, for events that ODIN flags for it. The
 * message is a signed integer for each counter, so that sums do not depend on their order. Lengths in mm. */
#include "algorithms/calo/digits.h"
#include "algorithms/reports/luminosity_message.h"
#include "algorithms/scifi/hits.h"
#include "algorithms/velo/tracks.h"
#include "algorithms/vertices/particles.h"
#include "formats/odin.h"

#define PARAMETERS(X)                                                               \
    X(DEVICE_INPUT, Odin, odin, "each event's identity")                            \
    VELO_TRACKS(X, DEVICE_INPUT)                                                    \
    PVS(X, DEVICE_INPUT)                                                            \
    X(DEVICE_INPUT, uint32_t, scifi_hit_ids, "LHCbID")                              \
    X(DEVICE_INPUT, uint32_t, n_scifi_hits, "for each event")                       \
    CALO_DIGITS(X, DEVICE_INPUT)                                                    \
    X(DEVICE_INPUT, uint32_t, n_muon_stubs, "for each event")                       \
    MESSAGES(X, DEVICE_OUTPUT)                                                      \
    X(CONSTANT, CaloGeometry, calo, "the cells")                                    \
    X(PROPERTY, float, fiducial_z, "the luminous region's half length, mm", 300.0f) \
    X(PROPERTY, float, fiducial_radius, "and its radius about the z axis, mm", 3.0f)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    uint32_t counters[N_LUMI_COUNTERS];
} Shared;

enum { N_ETA_EDGES = 7, FIRST_OUTER_MODULE = 4 };
CONSTANT_TABLE float ETA_EDGES[N_ETA_EDGES] = {-4.0f, -3.0f, -2.0f, 2.0f, 3.0f, 4.0f, 5.0f};

INLINE uint32_t fixed_point(float value, uint32_t counter)
{
    return (uint32_t)float_to_i32(floorf(fmaf(value, lumi_message_scale(counter), 0.5f)));
}

INLINE void count_velo(const Parameters *a, uint32_t event, uint32_t *counters)
{
    FOR_EACH_THREAD (i, 0, a->n_velo_tracks[event]) {
        const VeloTrack *track = SHARE(a->velo_tracks, event) + i;
        const float slope = sqrtf(norm2(track->tx, track->ty));
        const float eta = pseudorapidity(track->is_backward ? -1.0f : 1.0f, slope);
        uint32_t bin = 0;
        for (uint32_t edge = 0; edge < N_ETA_EDGES; edge++)
            bin += eta >= ETA_EDGES[edge];
        atomic_add_u32(&counters[LUMI_VeloTracks], 1U);
        atomic_add_u32(&counters[LUMI_VeloTracksEtaBin0 + bin], 1U);
        atomic_add_u32(&counters[LUMI_VeloFiducialTracks],
                       fabsf(track->z) < a->fiducial_z &&
                           fabsf(track->x * track->ty - track->y * track->tx) < a->fiducial_radius * slope);
    }
    FOR_EACH_THREAD (i, 0, a->n_pvs[event]) {
        const Pv *pv = SHARE(a->pvs, event) + i;
        atomic_add_u32(&counters[LUMI_VeloVertices], 1U);
        atomic_add_u32(&counters[LUMI_FiducialVeloVertices],
                       fabsf(pv->z) < a->fiducial_z && norm2(pv->x, pv->y) < square(a->fiducial_radius));
        /* The event's number picks one, so that no z is preferred. */
        if (i == a->odin[event].event_low % a->n_pvs[event]) {
            counters[LUMI_VeloVertexX] = fixed_point(pv->x, LUMI_VeloVertexX);
            counters[LUMI_VeloVertexY] = fixed_point(pv->y, LUMI_VeloVertexY);
            counters[LUMI_VeloVertexZ] = fixed_point(pv->z, LUMI_VeloVertexZ);
        }
    }
}

/* The innermost modules are left out. */
INLINE void count_scifi(const Parameters *a, uint32_t event, uint32_t *counters)
{
    FOR_EACH_THREAD (i, 0, a->n_scifi_hits[event]) {
        const uint32_t id = SHARE(a->scifi_hit_ids, event)[i], module = bits_get(id, SCIFI_ID_MODULE);
        const uint32_t first = module < FIRST_OUTER_MODULE ? LUMI_SciFiT1M123 : LUMI_SciFiT1M4;
        atomic_add_u32(&counters[first + bits_get(id, SCIFI_ID_STATION) - 1], module > 0);
    }
}

INLINE void count_ecal(const Parameters *a, uint32_t event, uint32_t *counters)
{
    FOR_EACH_THREAD (cell, 0, a->n_ecal_cells[event]) {
        const int32_t adc = CALO_DIGITS_OF(a, event)[cell];
        const float x = a->calo->x[cell], y = a->calo->y[cell];
        const float z = calo_plane_z(a->calo->planes[CALO_SHOWER_MAXIMUM], x, y, 0.0f, 0.0f, 0.0f);
        const float energy = adc == CALO_MISSING ? 0.0f : calo_energy(a->calo, cell, adc);
        const uint32_t et = fixed_point(energy * sqrtf(norm2(x, y) / fmaf(z, z, norm2(x, y))), LUMI_ECalET);
        const uint32_t half = y > 0.0f ? LUMI_ECalETOuterTop : LUMI_ECalETOuterBottom;
        atomic_add_u32(&counters[LUMI_ECalEtot], fixed_point(energy, LUMI_ECalEtot));
        atomic_add_u32(&counters[LUMI_ECalET], et);
        atomic_add_u32(&counters[half + calo_cell_area(cell)], et);
    }
}

INLINE void gather_luminosity(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const bool is_wanted = (a->odin[event].event_type & ODIN_LUMI) != 0;
    if (thread_index() == 0)
        a->message_sizes[event] = is_wanted ? (uint32_t)N_LUMI_COUNTERS : 0;
    if (!is_wanted)
        return;
    FOR_EACH_THREAD (i, 0, N_LUMI_COUNTERS)
        shared->counters[i] = i == LUMI_MuonTracks ? a->n_muon_stubs[event] : 0;
    block_barrier();
    count_velo(a, event, shared->counters);
    count_scifi(a, event, shared->counters);
    count_ecal(a, event, shared->counters);
    block_barrier();
    FOR_EACH_THREAD (i, 0, N_LUMI_COUNTERS)
        SHARE(a->messages, event)[i] = shared->counters[i];
}
EVENT_KERNEL(gather_luminosity, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_calo_geometry(setup, ARG_calo, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_messages, N_LUMI_COUNTERS);
    call_size_per_event(call, ARG_message_sizes);
}

ALGORITHM(gather_luminosity, PARAMETERS,
          .description = "Counts tracks, vertices and hits in luminosity events", .block_dim = 64,
          .prepare = prepare, .set_sizes = set_sizes)
#endif
