/* Simulation truth: the particles and collisions of an event. Each is one unaligned byte stream, cut into
 * banks. Lengths in mm, momenta in MeV, times in ps. */
#pragma once

#include "formats/banks.h"

typedef enum { TRUTH_VELO, TRUTH_UT, TRUTH_SCIFI, N_TRUTH_DETECTORS } TruthDetector;

/* In stored order, with the first bank version that has each. */
#define TRUTH_PARTICLE_FIELDS(X) \
    X(uint32_t, key, 1)          \
    X(int32_t, pid, 1)           \
    X(float, p, 1)               \
    X(float, pt, 1)              \
    X(float, eta, 1)             \
    X(float, phi, 1)             \
    X(float, x, 1)               \
    X(float, y, 1)               \
    X(float, z, 1)               \
    X(uint8_t, is_long, 1)       \
    X(uint8_t, is_downstream, 1) \
    X(uint8_t, has_velo, 1)      \
    X(uint8_t, has_ut, 1)        \
    X(uint8_t, has_scifi, 1)     \
    X(uint8_t, from_beauty, 1)   \
    X(uint8_t, from_charm, 1)    \
    X(uint8_t, from_strange, 1)  \
    X(uint8_t, from_signal, 2)   \
    X(uint32_t, mother_key, 1)   \
    X(int32_t, mother_pid, 1)    \
    X(uint32_t, origin_key, 1)   \
    X(int32_t, origin_pid, 1)    \
    X(float, origin_pt, 1)       \
    X(float, origin_lifetime, 1) \
    X(float, charge, 1)          \
    X(uint32_t, n_pvs, 1)

#define AS_TRUTH_MEMBER(type, name, version) type name;
typedef struct {
    TRUTH_PARTICLE_FIELDS(AS_TRUTH_MEMBER)
    uint32_t first_hit[N_TRUTH_DETECTORS], n_hits[N_TRUTH_DETECTORS]; /* in Truth's hit_ids */
} TruthParticle;

typedef struct {
    uint32_t n_tracks; /* from this vertex and reconstructible in the VELO */
    double x, y, z;
} TruthPv;

/* Start zeroed, and reuse for every event. */
typedef struct {
    Bytes particles; /* of TruthParticle */
    Bytes hit_ids;   /* of uint32_t */
    Bytes pvs;       /* of TruthPv */
    Bytes stream;    /* scratch */
} Truth;

/* `banks` is laid out as formats/event_banks.h says. A failure leaves no particles, or no PVs. */
Status truth_read_particles(Truth *truth, const uint32_t *banks, Error *err);
Status truth_read_pvs(Truth *truth, const uint32_t *banks, Error *err);
/* Appends the banks of both. */
void truth_write(Truth *truth, Bytes *body);
void truth_free(Truth *truth);
