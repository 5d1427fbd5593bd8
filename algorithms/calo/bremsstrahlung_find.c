/* Sums the ECAL's energy along the line of every forward VELO track. */
#include "algorithms/calo/path.h"

#define PARAMETERS(X)                                                              \
    VELO_TRACKS(X, DEVICE_INPUT)                                                   \
    CALO_DIGITS(X, DEVICE_INPUT)                                                   \
    X(CONSTANT, CaloGeometry, geometry, "the cells")                               \
    X(DEVICE_SCRATCH, uint32_t, forward_tracks, "those that fly towards the ECAL") \
    VELO_BREMSSTRAHLUNG(X, DEVICE_OUTPUT)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    uint32_t n_forward;
} Shared;

INLINE void bremsstrahlung_find(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    const uint32_t n_tracks = a->n_velo_tracks[event];
    const bool has_digits = a->n_ecal_cells[event] > 0;
    uint32_t *forward = SHARE(a->forward_tracks, event);
    Bremsstrahlung *out = SHARE(a->velo_bremsstrahlung, event);
    if (thread_index() == 0) {
        shared->n_forward = 0;
        a->n_velo_bremsstrahlung[event] = n_tracks;
    }
    block_barrier();
    FOR_EACH_THREAD (t, 0, n_tracks) {
        out[t].energy = out[t].et = 0.0f;
        APPEND_IF(has_digits && !tracks[t].is_backward, forward, &shared->n_forward, t);
    }
    block_barrier();
    FOR_EACH_CHUNK (first, shared->n_forward) {
        const uint32_t count = chunk_size(first, shared->n_forward);
        CaloLines lines;
        uint32_t cells[PHOTON_DEPTHS][CHUNK];
        float energy[CHUNK];
        for (uint32_t k = 0; k < CHUNK; k++)
            calo_set_velo_line(&lines, k, &tracks[forward[first + (k < count ? k : 0)]]);
        calo_path_cells(a->geometry, &lines, PHOTON_DEPTHS, cells);
        calo_path_energy(a->geometry, CALO_DIGITS_OF(a, event), cells, 0, PHOTON_DEPTHS, energy);
        for (uint32_t k = 0; k < count; k++)
            out[forward[first + k]] = bremsstrahlung_along(&lines, k, energy[k]);
    }
}

EVENT_KERNEL(bremsstrahlung_find, Shared)

#if HOST_SIDE
#include "algorithms/geometry_constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return setup_calo_geometry(setup, ARG_geometry, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_velo_bremsstrahlung);
    call_size_like(call, ARG_velo_bremsstrahlung, ARG_velo_tracks, 1, 0);
    call_size_like(call, ARG_forward_tracks, ARG_velo_tracks, 1, 1);
}

ALGORITHM(bremsstrahlung_find, PARAMETERS, .description = "Sums the ECAL's energy along each VELO track",
          .block_dim = 64, .prepare = prepare, .set_sizes = set_sizes)
#endif
