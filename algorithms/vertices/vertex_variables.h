/* The variables of a two-track vertex: `vertex`, of the ChargedParticles `one` and `other`. A track's IP is
 * to its own PV. Lengths in mm, momenta and masses in MeV. */
#pragma once

#include "algorithms/lines/candidates.h"
#include "algorithms/vertices/vertex.h"

#define LOWER(member) min_f32(one->member, other->member)
#define HIGHER(member) max_f32(one->member, other->member)
#define MASS(first, second) pair_mass(one->p, first##_MASS, other->p, second##_MASS, vertex->chord2)
/* The track with the higher momentum, which is the proton of a Lambda, and the other. */
#define FASTER(member) (one->p > other->p ? one->member : other->member)
#define SLOWER(member) (one->p > other->p ? other->member : one->member)

#define VERTEX_VARIABLES(X)                                                                           \
    X(track_1, pair.low)                                                                              \
    X(track_2, pair.high)                                                                             \
    X(x, vertex->x)                                                                                   \
    X(y, vertex->y)                                                                                   \
    X(z, vertex->z)                                                                                   \
    X(chi2, vertex->chi2)                                                                             \
    X(doca, vertex->doca)                                                                             \
    X(charge, (one->state.qop > 0.0f ? 1 : -1) + (other->state.qop > 0.0f ? 1 : -1))                  \
    X(pt, vertex->pt)                                                                                 \
    X(cos_opening, fmaf(-0.5f, vertex->chord2, 1.0f))                                                 \
    X(sin2_opening, vertex->chord2 *fmaf(-0.25f, vertex->chord2, 1.0f))                               \
    X(pv_z, vertex->pv_z)                                                                             \
    X(ip, vertex->ip)                                                                                 \
    X(fd, vertex->fd)                                                                                 \
    X(dz, vertex->dz)                                                                                 \
    X(drho, vertex->drho)                                                                             \
    X(fd_chi2, vertex->fd_chi2)                                                                       \
    X(eta, vertex->fd > 0.0f ? pseudorapidity(vertex->dz, vertex->drho) : 0.0f)                       \
    X(dira, vertex->dira)                                                                             \
    X(ctau, D0_MASS * vertex->fd / vertex->p)                                                         \
    X(m_pipi, MASS(PION, PION))                                                                       \
    X(m_kk, MASS(KAON, KAON))                                                                         \
    X(m_kpi, MASS(KAON, PION))                                                                        \
    X(m_pik, MASS(PION, KAON))                                                                        \
    X(m_mumu, MASS(MUON, MUON))                                                                       \
    X(m_ppi, pair_mass(FASTER(p), PROTON_MASS, SLOWER(p), PION_MASS, vertex->chord2))                 \
    X(m_ee, MASS(ELECTRON, ELECTRON) * sqrtf(one->brem_pt * other->brem_pt / (one->pt * other->pt)))  \
    X(m_corrected,                                                                                    \
      vertex->ip < 0.0f ? 0.0f : sqrtf(norm2(MASS(PION, PION), vertex->p_across)) + vertex->p_across) \
    X(min_p, LOWER(p))                                                                                \
    X(min_pt, LOWER(pt))                                                                              \
    X(sum_pt, one->pt + other->pt)                                                                    \
    X(min_brem_pt, LOWER(brem_pt))                                                                    \
    X(sum_brem_pt, one->brem_pt + other->brem_pt)                                                     \
    X(min_ip, LOWER(ip))                                                                              \
    X(min_ip_chi2, LOWER(ip_chi2))                                                                    \
    X(min_chi2_ndof, LOWER(chi2_ndof))                                                                \
    X(max_chi2_ndof, HIGHER(chi2_ndof))                                                               \
    X(max_track_eta, HIGHER(eta))                                                                     \
    X(max_ghost_probability, HIGHER(ghost_probability))                                               \
    X(fast_pt, FASTER(pt))                                                                            \
    X(fast_ip, FASTER(ip))                                                                            \
    X(fast_ip_chi2, FASTER(ip_chi2))                                                                  \
    X(slow_pt, SLOWER(pt))                                                                            \
    X(slow_ip, SLOWER(ip))                                                                            \
    X(slow_ip_chi2, SLOWER(ip_chi2))                                                                  \
    X(is_dimuon, one->is_muon && other->is_muon)                                                      \
    X(min_muon_score, LOWER(muon_score))                                                              \
    X(is_dielectron, one->is_electron && other->is_electron)                                          \
    X(response, response)                                                                             \
    X(model_threshold, threshold)

/* The columns, for algorithms that read such a table. */
#define VERTEX_COLUMN(name, value) VERTEX_##name,
enum { VERTEX_VARIABLES(VERTEX_COLUMN) N_VERTEX_VARIABLES };

#define VERTICES(X, KIND)                                       \
    X(KIND, float, vertices, "the table of two_track_vertices") \
    X(KIND, uint32_t, n_vertices, "for each event")

typedef struct {
    const float *values;
    uint32_t n_rows, count;
} VertexTable;

#define VERTEX_TABLE_OF(a, event)                                                                        \
    {                                                                                                    \
        SHARE((a)->vertices, event), candidate_rows(CAPACITY((a)->vertices, event), N_VERTEX_VARIABLES), \
            (a)->n_vertices[event]                                                                       \
    }
#define VERTEX_VALUE(table, name, row) (table).values[(size_t)VERTEX_##name * (table).n_rows + (row)]
