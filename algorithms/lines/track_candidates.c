/* Long tracks as candidates, each with its lepton identification and its PV. Lengths in mm, momenta in MeV.
 */
#include "algorithms/calo/electrons.h"
#include "algorithms/lines/candidates.h"
#include "algorithms/muon/muons.h"
#include "algorithms/tracks/long_tracks.h"
#include "algorithms/vertices/particles.h"

#define PARAMETERS(X)              \
    LONG_TRACKS(X, DEVICE_INPUT)   \
    FITTED_TRACKS(X, DEVICE_INPUT) \
    MUON_IDS(X, DEVICE_INPUT)      \
    ELECTRON_IDS(X, DEVICE_INPUT)  \
    PVS(X, DEVICE_INPUT)           \
    PARTICLES(X, DEVICE_OUTPUT)    \
    CANDIDATE_OUTPUTS(X)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X)                                            \
    X(track, i)                                                 \
    X(p, particle.p)                                            \
    X(pt, particle.pt)                                          \
    X(brem_pt, particle.brem_pt)                                \
    X(eta, particle.eta)                                        \
    X(phi, atan2_f32(particle.state.ty, particle.state.tx))     \
    X(charge, particle.state.qop > 0.0f ? 1 : -1)               \
    X(z, particle.state.z)                                      \
    X(chi2_ndof, particle.chi2_ndof)                            \
    X(ghost_probability, particle.ghost_probability)            \
    X(ip, particle.ip)                                          \
    X(ip_chi2, particle.ip_chi2)                                \
    X(pv_z, particle.pv < n_pvs ? pvs[particle.pv].z : NO_PV_Z) \
    X(is_muon, particle.is_muon)                                \
    X(muon_score, particle.muon_score)                          \
    X(is_electron, particle.is_electron)
DECLARE_VARIABLES(VARIABLES);

INLINE void find_pv(ChargedParticle *particle, const Pv *pvs, uint32_t n_pvs)
{
    const FittedTrack *track = &particle->state;
    float best_chi2 = HUGE_F, best_miss2 = 0.0f;
    particle->pv = NO_INDEX;
    NO_UNROLL
    for (uint32_t v = 0; v < n_pvs; v++) {
        const float dz = pvs[v].z - track->z;
        const float dx = fmaf(track->tx, dz, track->x - pvs[v].x),
                    dy = fmaf(track->ty, dz, track->y - pvs[v].y);
        const float chi2 = plane_product(pv_covariance_along(&pvs[v], track->tx, track->ty),
                                         fitted_track_variance(track, dz), dx, dy, dx, dy);
        const bool is_better = chi2 < best_chi2;
        best_chi2 = is_better ? chi2 : best_chi2;
        best_miss2 = is_better ? norm2(dx, dy) : best_miss2;
        particle->pv = is_better ? v : particle->pv;
    }
    const bool has_pv = particle->pv != NO_INDEX;
    particle->ip = has_pv ? sqrtf(best_miss2 / (1.0f + norm2(track->tx, track->ty))) : -1.0f;
    particle->ip_chi2 = has_pv ? max_f32(best_chi2, 0.0f) : -1.0f;
}

/* A track that a filter kept from the identification is no lepton. */
INLINE void identify(ChargedParticle *particle, const Parameters *a, uint32_t event, uint32_t i)
{
    const MuonId *muon = SHARE(a->muon_ids, event) + i;
    const ElectronId *electron = SHARE(a->electron_ids, event) + i;
    const bool has_muon_id = i < a->n_muon_ids[event], has_electron_id = i < a->n_electron_ids[event];
    particle->is_muon = has_muon_id && muon->is_muon;
    particle->muon_score = has_muon_id ? muon->score : 0.0f;
    particle->is_electron = has_electron_id && electron->is_electron;
    particle->brem_pt = particle->pt + (has_electron_id ? electron->bremsstrahlung.et : 0.0f);
}

INLINE void track_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Pv *pvs = SHARE(a->pvs, event);
    const uint32_t n_pvs = a->n_pvs[event], n_tracks = a->n_fitted_tracks[event];
    if (n_tracks > CAPACITY(a->particles, event)) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_THREAD (i, 0, n_tracks) {
        ChargedParticle particle;
        particle.state = SHARE(a->fitted_tracks, event)[i];
        particle.p = fitted_track_p(&particle.state);
        particle.pt = fitted_track_pt(&particle.state);
        particle.eta = pseudorapidity(1.0f, sqrtf(norm2(particle.state.tx, particle.state.ty)));
        particle.chi2_ndof = particle.state.chi2 / (float)max_u32(particle.state.ndof, 1);
        particle.ghost_probability = SHARE(a->long_tracks, event)[i].ghost_probability;
        identify(&particle, a, event, i);
        find_pv(&particle, pvs, n_pvs);
        SHARE(a->particles, event)[i] = particle;
        STORE_CANDIDATE(VARIABLES, a, event, i);
    }
    if (thread_index() == 0)
        a->n_particles[event] = a->n_candidates[event] = n_tracks;
}
EVENT_KERNEL(track_candidates, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

enum { USUAL_TRACKS = 320 };

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_particles, room_for(a->events, USUAL_TRACKS));
    call_size_like(call, ARG_candidates, ARG_particles, N_VARIABLES, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_particles);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(track_candidates, PARAMETERS, .description = "Offers lines each long track", .block_dim = 64,
          .variables = VARIABLE_NAMES, .tracks_per_candidate = 1, .set_sizes = set_sizes)
#endif
