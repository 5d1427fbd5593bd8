/* Tracks of the muon system alone as candidates. Lengths in mm. */
#include "algorithms/lines/candidates.h"
#include "algorithms/muon/muons.h"

#define PARAMETERS(X)           \
    MUON_STUBS(X, DEVICE_INPUT) \
    CANDIDATE_OUTPUTS(X)
DECLARE_PARAMETERS(PARAMETERS);

#define VARIABLES(X)            \
    X(x, stub.x)                \
    X(y, stub.y)                \
    X(chi2_ndof_x, stub.chi2_x) \
    X(chi2_ndof_y, stub.chi2_y)
DECLARE_VARIABLES(VARIABLES);

INLINE void muon_stub_candidates(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    FOR_EACH_THREAD (i, 0, a->n_muon_stubs[event]) {
        const MuonStub stub = SHARE(a->muon_stubs, event)[i];
        STORE_CANDIDATE(VARIABLES, a, event, i);
    }
    if (thread_index() == 0)
        a->n_candidates[event] = a->n_muon_stubs[event];
}
EVENT_KERNEL(muon_stub_candidates, NoShared)

#if HOST_SIDE
DEFINE_VARIABLE_NAMES(VARIABLES);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_candidates, ARG_muon_stubs, N_VARIABLES, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(muon_stub_candidates, PARAMETERS, .description = "Offers lines each muon stub", .block_dim = 32,
          .variables = VARIABLE_NAMES, .set_sizes = set_sizes)
#endif
