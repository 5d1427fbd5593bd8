/* A list of two-track vertices. It picks the tracks, then the pairs of them that come close, and fits only
 * those. The defaults give the list of displaced hadrons. Lengths in mm, momenta in MeV. */
#include "algorithms/vertices/two_track_network.h"
#include "algorithms/vertices/vertex_variables.h"

#define PARAMETERS(X)                                                                                      \
    PARTICLES(X, DEVICE_INPUT)                                                                             \
    PVS(X, DEVICE_INPUT)                                                                                   \
    CANDIDATE_OUTPUTS(X)                                                                                   \
    X(DEVICE_SCRATCH, uint32_t, picked, "the tracks that may make pairs")                                  \
    X(DEVICE_SCRATCH, IndexPair, pairs, "those to fit")                                                    \
    X(CONSTANT, TwoTrackNetwork, network, "its shape; no layers if there is none")                         \
    X(CONSTANT, float, weights, "the network's")                                                           \
    X(PROPERTY, float, max_chi2_ndof, "both tracks are below it", 10.0f)                                   \
    X(PROPERTY, float, min_pt, "both tracks are above it, MeV", 200.0f)                                    \
    X(PROPERTY, float, min_ip_chi2, "both tracks are above it; -2 also lets in events without a PV", 4.0f) \
    X(PROPERTY, float, min_ip, "likewise, mm", 0.06f)                                                      \
    X(PROPERTY, bool, leptons_only, "both tracks are muons or electrons", false)                           \
    X(PROPERTY, float, min_pt_of_one, "one track reaches it, MeV", 0.0f)                                   \
    X(PROPERTY, float, min_ip_chi2_of_one, "one track reaches it", -2.0f)                                  \
    X(PROPERTY, float, min_ip_of_one, "one track reaches it, mm", -2.0f)                                   \
    X(PROPERTY, float, min_sum_pt, "the two tracks' pT reach it together, MeV", 400.0f)                    \
    X(PROPERTY, bool, opposite_only, "the charges are opposite", false)                                    \
    X(PROPERTY, float, max_prompt_ip_chi2, "two tracks below it must have the same PV", 16.0f)             \
    X(PROPERTY, float, max_doca, "the tracks come at least this close, mm", 1.0f)                          \
    X(PROPERTY, uint32_t, usual_count, "an event with more vertices is run again with more room", 1024)    \
    X(HOST_PROPERTY, text, model,                                                                          \
      "the network: a file, \"none\", \"built_in\", or \"auto\" for one under --params if there is one",   \
      "auto")
DECLARE_PARAMETERS(PARAMETERS);
DECLARE_VARIABLES(VERTEX_VARIABLES);

INLINE bool track_is_picked(const Parameters *a, const ChargedParticle *track)
{
    return (track->chi2_ndof < a->max_chi2_ndof) & (track->pt > a->min_pt) &
           (track->ip_chi2 > a->min_ip_chi2) & (track->ip > a->min_ip) &
           (!a->leptons_only | (track->is_muon != 0) | (track->is_electron != 0));
}

/* Without branches, which a CPU could not predict. */
INLINE bool pair_is_picked(const Parameters *a, const ChargedParticle *one, const ChargedParticle *other)
{
    const float doca = particle_approach(one, other).distance;
    const float pt = HIGHER(pt), ip = HIGHER(ip), ip_chi2 = HIGHER(ip_chi2);
    return (doca >= 0.0f) & (doca <= a->max_doca) & (one->pt + other->pt >= a->min_sum_pt) &
           (pt >= a->min_pt_of_one) & (ip_chi2 >= a->min_ip_chi2_of_one) & (ip >= a->min_ip_of_one) &
           (!a->opposite_only | ((one->state.qop > 0.0f) != (other->state.qop > 0.0f))) &
           ((one->pv == other->pv) | (ip_chi2 >= a->max_prompt_ip_chi2));
}

/* Gives how many there are, even if `pairs` cannot hold them. */
INLINE uint32_t find_pairs(const Parameters *a, uint32_t event, Block *block)
{
    const ChargedParticle *particles = SHARE(a->particles, event);
    uint32_t *picked = SHARE(a->picked, event), n_picked = 0, n_pairs = 0;
    const uint32_t n_particles = a->n_particles[event], capacity = CAPACITY(a->pairs, event);
    FOR_EACH_ROUND (i, n_particles)
        KEEP_IF(block, i < n_particles && track_is_picked(a, &particles[i]), picked, n_picked, i);
    block_barrier();
    if (pair_count(n_picked) > MAX_PAIRS)
        return NO_INDEX;
    const uint32_t n_possible = (uint32_t)pair_count(n_picked);
    FOR_EACH_ROUND (i, n_possible) {
        const IndexPair places = pair_at(min_u32(i, n_possible - 1), n_picked);
        const IndexPair pair = {picked[places.low], picked[places.high]};
        const bool is_picked =
            i < n_possible && pair_is_picked(a, &particles[pair.low], &particles[pair.high]);
        const uint32_t place = block_append(block, is_picked, &n_pairs);
        if (is_picked && place < capacity)
            SHARE(a->pairs, event)[place] = pair;
    }
    block_barrier();
    return n_pairs;
}

INLINE void fit_chunk(const Parameters *a, uint32_t event, uint32_t first, uint32_t count)
{
    const ChargedParticle *particles = SHARE(a->particles, event);
    const IndexPair *pairs = SHARE(a->pairs, event) + first;
    Vertex vertices[CHUNK];
    float inputs[TWO_TRACK_MAX_WIDTH][CHUNK], responses[CHUNK];
    FOR_EACH_IN_CHUNK (k)
        responses[k] = inputs[0][k] = inputs[1][k] = inputs[2][k] = inputs[3][k] = 0.0f;
    for (uint32_t k = 0; k < count; k++) {
        const ChargedParticle *one = &particles[pairs[k].low], *other = &particles[pairs[k].high];
        vertex_fit(&vertices[k], one, other);
        vertex_add_momenta(&vertices[k], one, other);
        vertex_add_flight(&vertices[k], SHARE(a->pvs, event), a->n_pvs[event]);
        two_track_inputs(inputs, k, vertices[k].fd_chi2, one->pt + other->pt, vertices[k].chi2,
                         LOWER(ip_chi2));
    }
    if (a->network->n_layers > 0)
        two_track_responses(a->network, a->weights, inputs, responses);
    for (uint32_t k = 0; k < count; k++) {
        /* Copies, which the stores to the table cannot be taken to change. */
        const IndexPair pair = pairs[k];
        const ChargedParticle tracks[2] = {particles[pair.low], particles[pair.high]};
        const ChargedParticle *one = &tracks[0], *other = &tracks[1];
        const Vertex *vertex = &vertices[k];
        const float response = responses[k], threshold = a->network->threshold;
        STORE_CANDIDATE(VERTEX_VARIABLES, a, event, first + k);
    }
}

INLINE void two_track_vertices(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const uint32_t n_pairs = find_pairs(a, event, block);
    if (n_pairs > CAPACITY(a->pairs, event)) {
        event_needs_room(a->events, event);
        return;
    }
    FOR_EACH_CHUNK (first, n_pairs)
        fit_chunk(a, event, first, chunk_size(first, n_pairs));
    if (thread_index() == 0)
        a->n_candidates[event] = n_pairs;
}
EVENT_KERNEL(two_track_vertices, NoShared)

#if HOST_SIDE
#include "algorithms/vertices/two_track_model.h"
#include "base/text.h"

DEFINE_VARIABLE_NAMES(VERTEX_VARIABLES);

/* Leaves `file` empty for the built-in model. */
static Status find_model(Setup *setup, const char **name, Bytes *file, Error *err)
{
    static const char *const allen_names[] = {"allen_two_track_mva_model_June22.json",
                                              "data/allen_two_track_mva_model_June22.json",
                                              "two_track_mva_model.json", "data/two_track_mva_model.json"};
    if (!text_equals(*name, "auto"))
        return text_equals(*name, "built_in") ? STATUS_OK : setup_named_file(setup, *name, file, err);
    for (size_t i = 0; i < COUNT_OF(allen_names) && file->size == 0; i++) {
        *name = allen_names[i];
        TRY(setup_params_file(setup, *name, file, err));
    }
    return STATUS_OK;
}

static Status load_model(Setup *setup, Bytes *file, Bytes *weights, Error *err)
{
    const char *name = setup_text(setup, ARG_model);
    TwoTrackNetwork network = {.threshold = 1};
    if (text_equals(name, "none"))
        return setup_constant(setup, ARG_network, &network, 1, err);
    TRY(find_model(setup, &name, file, err));
    if (file->size == 0) {
        TRY(setup_constant(setup, ARG_network, &BUILT_IN_NETWORK, 1, err));
        return setup_constant(setup, ARG_weights, BUILT_IN_WEIGHTS, COUNT_OF(BUILT_IN_WEIGHTS), err);
    }
    TRY_AT(two_track_network_read(file, &network, weights, err), err, "%s", name);
    TRY(setup_constant(setup, ARG_network, &network, 1, err));
    return setup_constant(setup, ARG_weights, weights->data, weights->size / sizeof(float), err);
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (a->usual_count == 0)
        return FAIL_USAGE(err, "usual_count must be above 0");
    Bytes file = {0}, weights = {0};
    const Status status = load_model(setup, &file, &weights, err);
    bytes_free(&file);
    bytes_free(&weights);
    return status;
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_picked, ARG_particles, 1, 0);
    call_size_shares(call, ARG_pairs, room_for(a->events, a->usual_count));
    call_size_like(call, ARG_candidates, ARG_pairs, N_VARIABLES, VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

ALGORITHM(two_track_vertices, PARAMETERS, .description = "Offers lines vertices of two long tracks",
          .block_dim = 64, .variables = VARIABLE_NAMES, .tracks_per_candidate = 2, .prepare = prepare,
          .set_sizes = set_sizes)
#endif
