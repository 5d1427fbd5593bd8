/* Pairs of vertices that have no track in common and could each be a K0S. Nothing is fitted. Lengths in mm,
 * momenta and masses in MeV. */
#include "algorithms/vertices/vertex_variables.h"

#define PARAMETERS(X)                                                                    \
    VERTICES(X, DEVICE_INPUT)                                                            \
    X(DEVICE_SCRATCH, uint32_t, picked, "the vertices that may make pairs")              \
    CANDIDATE_OUTPUTS(X)                                                                 \
    X(PROPERTY, float, min_mass, "both vertices are above it as two pions, MeV", 400.0f) \
    X(PROPERTY, float, max_mass, "and below this", 600.0f)
DECLARE_PARAMETERS(PARAMETERS);

#define FIRST(name) VERTEX_VALUE(table, name, picked[pair.low])
#define SECOND(name) VERTEX_VALUE(table, name, picked[pair.high])
#define LEAST(name) min_f32(FIRST(name), SECOND(name))
#define MOST(name) max_f32(FIRST(name), SECOND(name))

#define VARIABLES(X)                                                                                \
    X(track_1, FIRST(track_1))                                                                      \
    X(track_2, FIRST(track_2))                                                                      \
    X(x_1, FIRST(x))                                                                                \
    X(y_1, FIRST(y))                                                                                \
    X(z_1, FIRST(z))                                                                                \
    X(chi2_1, FIRST(chi2))                                                                          \
    X(track_3, SECOND(track_1))                                                                     \
    X(track_4, SECOND(track_2))                                                                     \
    X(x_2, SECOND(x))                                                                               \
    X(y_2, SECOND(y))                                                                               \
    X(z_2, SECOND(z))                                                                               \
    X(chi2_2, SECOND(chi2))                                                                         \
    X(min_chi2, LEAST(chi2))                                                                        \
    X(max_chi2, MOST(chi2))                                                                         \
    X(min_m_pipi, LEAST(m_pipi))                                                                    \
    X(max_m_pipi, MOST(m_pipi))                                                                     \
    X(min_eta, LEAST(eta))                                                                          \
    X(max_eta, MOST(eta))                                                                           \
    X(min_dira, LEAST(dira))                                                                        \
    X(min_cos_opening, LEAST(cos_opening))                                                          \
    X(min_pt, LEAST(pt))                                                                            \
    X(min_ip_ratio, min_f32(ip_ratio(table, picked[pair.low]), ip_ratio(table, picked[pair.high]))) \
    X(min_track_pt, LEAST(min_pt))                                                                  \
    X(min_track_p, LEAST(min_p))                                                                    \
    X(min_track_ip_chi2, LEAST(min_ip_chi2))
DECLARE_VARIABLES(VARIABLES);

INLINE float ip_ratio(VertexTable table, uint32_t row)
{
    return VERTEX_VALUE(table, fast_ip, row) * VERTEX_VALUE(table, slow_ip, row) /
           VERTEX_VALUE(table, ip, row);
}

INLINE bool share_no_track(VertexTable table, const uint32_t *picked, IndexPair pair)
{
    return FIRST(track_1) != SECOND(track_1) && FIRST(track_1) != SECOND(track_2) &&
           FIRST(track_2) != SECOND(track_1) && FIRST(track_2) != SECOND(track_2);
}

INLINE void v0_pairs(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const VertexTable table = VERTEX_TABLE_OF(a, event);
    uint32_t *picked = SHARE(a->picked, event), n_picked = 0;
    FOR_EACH_ROUND (i, table.count)
        KEEP_IF(block,
                i < table.count && VERTEX_VALUE(table, m_pipi, i) > a->min_mass &&
                    VERTEX_VALUE(table, m_pipi, i) < a->max_mass,
                picked, n_picked, i);
    STORE_PAIRS(VARIABLES, a, event, block, n_picked, share_no_track(table, picked, pair));
}
EVENT_KERNEL(v0_pairs, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

enum { USUAL_PAIRS = 128 };

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_picked, ARG_vertices, 1.0 / N_VERTEX_VARIABLES, 1);
    call_size_shares(call, ARG_candidates, room_for(a->events, USUAL_PAIRS * N_VARIABLES) + VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(v0_pairs, PARAMETERS, .description = "Offers lines pairs of K0S candidates", .block_dim = 32,
          .variables = VARIABLE_NAMES, .tracks_per_candidate = 4, .set_sizes = set_sizes)
#endif
