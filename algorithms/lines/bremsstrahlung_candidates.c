/* The energy in the ECAL along each VELO track as candidates, in MeV. */
#include "algorithms/calo/electrons.h"
#include "algorithms/lines/candidates.h"

#define PARAMETERS(X)                    \
    VELO_BREMSSTRAHLUNG(X, DEVICE_INPUT) \
    CANDIDATE_OUTPUTS(X)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X)              \
    X(energy, deposits[i].energy) \
    X(et, deposits[i].et)
DECLARE_VARIABLES(VARIABLES);

INLINE void bremsstrahlung_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const Bremsstrahlung *deposits = SHARE(a->velo_bremsstrahlung, event);
    const uint32_t count = a->n_velo_bremsstrahlung[event];
    FOR_EACH_IN_SIMD (i, 0, count)
        STORE_CANDIDATE(VARIABLES, a, event, i);
    if (thread_index() == 0)
        a->n_candidates[event] = count;
}
EVENT_KERNEL(bremsstrahlung_candidates, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_candidates, ARG_velo_bremsstrahlung, N_VARIABLES, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(bremsstrahlung_candidates, PARAMETERS,
          .description = "Offers lines the energy in the ECAL along each VELO track", .block_dim = 64,
          .variables = VARIABLE_NAMES, .set_sizes = set_sizes)
#endif
