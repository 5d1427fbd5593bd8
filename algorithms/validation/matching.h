/* Matches tracks to simulated particles by their LHCbIDs, by Allen's rules. */
#pragma once

#include "formats/truth.h"
#include "framework/declaration.h"

enum { MAX_MATCHES = 32 };

typedef struct {
    uint32_t particle;
    uint32_t n_shared[N_TRUTH_DETECTORS];
} Match;

/* Start zeroed, and reuse for every event. */
typedef struct {
    Truth truth;
    const TruthParticle *particles;
    uint32_t n_particles;
    Bytes table; /* a hash table from LHCbID to particles */
    Bytes touched;
} Matcher;

/* Reads an event's particles. `has_truth` is false if it has none, or damaged ones: then it is marked. */
Status matcher_load(Matcher *matcher, const uint32_t *banks, Events events, uint32_t event, bool *has_truth,
                    Error *err);
/* The particles that a track matches, at most MAX_MATCHES. */
uint32_t matcher_match(Matcher *matcher, const uint32_t *ids, uint32_t n_ids, Match *matches);
void matcher_free(Matcher *matcher);
