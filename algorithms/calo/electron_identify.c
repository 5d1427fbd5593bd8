/* Says which long tracks are electrons, from the ECAL's energy along them, and recovers what they radiated
 * before the magnet. A fast track hardly bends, so its own shower may lie where those photons would: a cell
 * that the track passes through is not counted again as bremsstrahlung. */
#include "algorithms/calo/path.h"
#include "algorithms/tracks/long_tracks.h"

#define PARAMETERS(X)                                \
    VELO_TRACKS(X, DEVICE_INPUT)                     \
    LONG_TRACKS(X, DEVICE_INPUT)                     \
    CALO_DIGITS(X, DEVICE_INPUT)                     \
    X(CONSTANT, CaloGeometry, geometry, "the cells") \
    ELECTRON_IDS(X, DEVICE_OUTPUT)                   \
    X(PROPERTY, float, min_e_over_p,                 \
      "an electron's energy in the ECAL is more than this share of its momentum", 0.7f)
DECLARE_PARAMETERS(PARAMETERS);

INLINE void identify_chunk(const Parameters *a, uint32_t event, const LongTrack *tracks, uint32_t count,
                           ElectronId *ids)
{
    CaloLines after, before; /* the magnet */
    uint32_t cells[TRACK_DEPTHS + PHOTON_DEPTHS][CHUNK];
    float own[CHUNK], radiated[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const LongTrack *track = &tracks[k < count ? k : 0];
        calo_set_line(&after, k, track->x, track->y, LONG_STATE_Z, track->tx, track->ty);
        calo_set_velo_line(&before, k, SHARE(a->velo_tracks, event) + track->velo_track);
    }
    calo_path_cells(a->geometry, &after, TRACK_DEPTHS, cells);
    calo_path_cells(a->geometry, &before, PHOTON_DEPTHS, cells + TRACK_DEPTHS);
    calo_path_energy(a->geometry, CALO_DIGITS_OF(a, event), cells, 0, TRACK_DEPTHS, own);
    calo_path_energy(a->geometry, CALO_DIGITS_OF(a, event), cells, TRACK_DEPTHS, TRACK_DEPTHS + PHOTON_DEPTHS,
                     radiated);
    for (uint32_t k = 0; k < count; k++) {
        ids[k].e_over_p = own[k] * fabsf(tracks[k].q_over_p);
        ids[k].is_electron = ids[k].e_over_p > a->min_e_over_p;
        ids[k].bremsstrahlung = bremsstrahlung_along(&before, k, radiated[k]);
    }
}

INLINE void electron_identify(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const uint32_t n_tracks = a->n_long_tracks[event];
    ElectronId *ids = SHARE(a->electron_ids, event);
    if (thread_index() == 0)
        a->n_electron_ids[event] = n_tracks;
    if (a->n_ecal_cells[event] == 0) {
        const ElectronId none = {0, 0.0f, {0.0f, 0.0f}};
        FOR_EACH_THREAD (t, 0, n_tracks)
            ids[t] = none;
        return;
    }
    FOR_EACH_CHUNK (first, n_tracks)
        identify_chunk(a, event, SHARE(a->long_tracks, event) + first, chunk_size(first, n_tracks),
                       ids + first);
}

EVENT_KERNEL(electron_identify, NoShared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_calo_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_electron_ids);
    call_size_like(call, ARG_electron_ids, ARG_long_tracks, 1, 0);
}

ALGORITHM(electron_identify, PARAMETERS,
          .description = "Says which long tracks are electrons, and what they radiated", .block_dim = 64,
          .prepare = prepare, .set_sizes = set_sizes)
#endif
