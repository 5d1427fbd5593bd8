/* Says which long tracks are muons by Allen's rule, and gives each of those a score. Momenta in MeV. */
#include "algorithms/muon/muons.h"
#include "algorithms/muon/score_model.h"
#include "algorithms/muon/search.h"

#define PARAMETERS(X)                                                                             \
    LONG_TRACKS(X, DEVICE_INPUT)                                                                  \
    MUON_HITS(X, DEVICE_INPUT)                                                                    \
    X(CONSTANT, FieldsOfInterest, fields, "how far from a track its hits may be")                 \
    X(DEVICE_SCRATCH, uint32_t, muon_lists, "tracks with a hit in M3, then those that are muons") \
    MUON_IDS(X, DEVICE_OUTPUT)                                                                    \
    X(HOST_PROPERTY, text, fields_file,                                                           \
      "Allen's fields of interest; if empty, those under --params or our copy", "")               \
    X(PROPERTY, float, field_scale, "multiplies the fields of interest", 1.2f)                    \
    X(PROPERTY, float, min_p, "a muon needs this momentum, and hits in M2 and M3, MeV", 3000.0f)  \
    X(PROPERTY, float, three_station_p, "from here on it needs M4 or M5 too, MeV", 6000.0f)       \
    X(PROPERTY, float, four_station_p, "from here on it needs both, MeV", 10000.0f)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    uint32_t n_candidates, n_muons;
} Shared;

/* For a track that has its hit in M3. M2 is by far the busiest, so it comes last. */
INLINE bool has_other_stations(const Parameters *a, const LongTrack *track, const MuonHits *hits)
{
    const float p = long_track_momentum(track);
    const uint32_t n_needed = (uint32_t)(p >= a->three_station_p) + (uint32_t)(p >= a->four_station_p);
    uint32_t n_found = 0;
    NO_UNROLL
    for (uint32_t station = M4; station <= M5 && n_found < n_needed; station++)
        n_found += muon_field_has_hit(a->fields, a->field_scale, track, hits, station);
    return n_found >= n_needed && muon_field_has_hit(a->fields, a->field_scale, track, hits, M2);
}

INLINE void score_muons(const LongTrack *tracks, const MuonHits *hits, const uint32_t *muons,
                        uint32_t n_muons, MuonId *ids)
{
    FOR_EACH_CHUNK (first, n_muons) {
        float inputs[N_MUON_INPUTS][CHUNK] = {{0}}, log_odds[CHUNK];
        const uint32_t count = chunk_size(first, n_muons);
        for (uint32_t k = 0; k < count; k++)
            muon_follow_trail(&tracks[muons[first + k]], hits, inputs, k);
        muon_model(inputs, log_odds);
        for (uint32_t k = 0; k < count; k++) {
            const MuonId id = {1, logistic(log_odds[k])};
            ids[muons[first + k]] = id;
        }
    }
}

INLINE void muon_identify(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const LongTrack *tracks = SHARE(a->long_tracks, event);
    const MuonHits hits = MUON_HITS_OF(a, event);
    const uint32_t n_tracks = a->n_long_tracks[event];
    uint32_t *candidates = SHARE(a->muon_lists, event), *muons = candidates + n_tracks + 1;
    MuonId *ids = SHARE(a->muon_ids, event);
    if (thread_index() == 0) {
        shared->n_candidates = shared->n_muons = 0;
        a->n_muon_ids[event] = n_tracks;
    }
    block_barrier();
    FOR_EACH_THREAD (t, 0, n_tracks) {
        const MuonId none = {0, 0.0f};
        ids[t] = none;
        APPEND_IF(hits.count > 0 && long_track_momentum(&tracks[t]) >= a->min_p &&
                      muon_field_has_hit(a->fields, a->field_scale, &tracks[t], &hits, M3),
                  candidates, &shared->n_candidates, t);
    }
    block_barrier();
    FOR_EACH_THREAD (i, 0, shared->n_candidates)
        APPEND_IF(has_other_stations(a, &tracks[candidates[i]], &hits), muons, &shared->n_muons,
                  candidates[i]);
    block_barrier();
    score_muons(tracks, &hits, muons, shared->n_muons, ids);
}

EVENT_KERNEL(muon_identify, Shared)

#if HOST_SIDE
#include "formats/geometry.h"

/* LHCb's, as Allen has them. */
static const FieldsOfInterest USUAL_FIELDS = {{
    {{5.2f, 3.6f, 2.4f, 2.4f, 3.3f, 2.1f, 1.7f, 1.6f},
     {31, 28, 21, 17, 17, 15, 9, 5},
     {0.06f, 0.08f, 0.1f, 0.15f, 0.13f, 0.19f, 0.19f, 0.24f}},
    {{5.7f, 4.4f, 2.8f, 2.3f, 3.6f, 2.8f, 1.9f, 1.8f},
     {30, 31, 27, 22, 26, 25, 16, 15},
     {0.04f, 0.06f, 0.09f, 0.12f, 0.11f, 0.19f, 0.21f, 0.32f}},
    {{5.1f, 3.1f, 2.3f, 2.1f, 4.4f, 3.3f, 2.2f, 2.2f},
     {28, 33, 35, 47, 30, 49, 57, 92},
     {0.08f, 0.15f, 0.23f, 0.36f, 0.1f, 0.22f, 0.3f, 0.52f}},
    {{5.8f, 3.4f, 2.6f, 2.8f, 4.8f, 3.9f, 2.6f, 2.3f},
     {31, 39, 56, 151, 32, 55, 96, 166},
     {0.07f, 0.14f, 0.24f, 0.49f, 0.08f, 0.2f, 0.34f, 0.52f}},
}};

static const char *const FIELDS_NAMES[] = {"allen_muon_field_of_interest_params.bin",
                                           "field_of_interest_params.bin"};

static Status parse_fields(const Bytes *file, FieldsOfInterest *fields, Error *err)
{
    Cursor cursor = cursor_over(file->data, file->size);
    TRY(geometry_expect(file->size, sizeof *fields, "the size in bytes", err));
    return geometry_read_floats(&cursor, (float *)fields, sizeof *fields / sizeof(float), 1e4f,
                                "a field of interest", err);
}

/* Leaves `fields` as they are if there is no file. */
static Status read_fields(Setup *setup, Bytes *file, FieldsOfInterest *fields, Error *err)
{
    const char *name = setup_text(setup, ARG_fields_file);
    if (name[0])
        TRY(setup_named_file(setup, name, file, err));
    for (size_t i = 0; i < COUNT_OF(FIELDS_NAMES) && file->size == 0; i++) {
        name = FIELDS_NAMES[i];
        TRY(setup_params_file(setup, name, file, err));
    }
    if (file->size > 0)
        TRY_AT(parse_fields(file, fields, err), err, "%s", name);
    return STATUS_OK;
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    FieldsOfInterest fields = USUAL_FIELDS;
    Bytes file = {0};
    const Status status = read_fields(setup, &file, &fields, err);
    bytes_free(&file);
    TRY(status);
    return setup_constant(setup, ARG_fields, &fields, 1, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_muon_ids);
    call_size_like(call, ARG_muon_ids, ARG_long_tracks, 1, 0);
    call_size_like(call, ARG_muon_lists, ARG_long_tracks, 2, 2);
}

ALGORITHM(muon_identify, PARAMETERS, .description = "Says which long tracks are muons, and scores those",
          .block_dim = 64, .prepare = prepare, .set_sizes = set_sizes)
#endif
