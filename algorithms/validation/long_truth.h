/* Matches every long track of a slice to the truth, for validators and samplers that judge what was made of
 * the tracks. */
#pragma once

#include "algorithms/validation/matching.h"
#include "algorithms/validation/track_ids.h"

#define LONG_TRUTH(X) TRUTH_AND_VELO_IDS(X) LONG_TRACKS(X, HOST_INPUT)

typedef struct {
    Events events;
    LONG_TRUTH(PARAMETER_MEMBER)
} LongTruthInputs;

/* A track matches two particles if one decayed into the other on its way. */
typedef struct {
    uint32_t n_particles;
    uint32_t particles[MAX_MATCHES]; /* none for a ghost */
} TrackTruth;

typedef struct {
    uint32_t event, n_particles, n_tracks;
    const TruthParticle *particles;
    const TrackTruth *tracks;
} LongTruth;

typedef Status (*LongTruthVisitor)(const Parameters *a, const LongTruth *truth, void *context, Error *err);

/* Calls `visit` for each listed event that has truth. `a` lists LONG_TRUTH. */
#define VISIT_LONG_TRUTH(visit, context, err) \
    long_truth_visit(&(LongTruthInputs){a->events, LONG_TRUTH(LONG_TRUTH_COPY)}, a, visit, context, err)
#define LONG_TRUTH_COPY(kind, type, name, ...) a->name, a->name##_shares,
Status long_truth_visit(const LongTruthInputs *inputs, const Parameters *a, LongTruthVisitor visit,
                        void *context, Error *err);

/* The particle of this kind, or its antiparticle, that the track matches; or NULL. */
const TruthParticle *long_truth_particle(const LongTruth *truth, uint32_t track, int32_t pid);

enum { TRUE_ELECTRON = 11, TRUE_MUON = 13 };

/* A row of a table of identified particles, in Allen's format, and {"count", "of"} under `key`. */
void report_share(const char *label, const char *key, uint64_t part, uint64_t whole, double scale, FILE *text,
                  struct cJSON *summary);
