/* Why an event is marked: one of its 64 marks for each detector and cause. Usable in kernels. */
#pragma once

#include "backend/dialect.h"

#define DETECTORS(X)           \
    X(DETECTOR_ODIN, "odin")   \
    X(DETECTOR_VELO, "velo")   \
    X(DETECTOR_UT, "ut")       \
    X(DETECTOR_SCIFI, "scifi") \
    X(DETECTOR_MUON, "muon")   \
    X(DETECTOR_ECAL, "ecal")   \
    X(DETECTOR_TRUTH, "truth")

#define FAULTS(X)                                                                     \
    X(FAULT_MISSING, "missing_bank") /* a bank that every event needs is not there */ \
    X(FAULT_LENGTH, "bad_length")    /* the payload contradicts its own counts */     \
    X(FAULT_VERSION, "unknown_version")                                               \
    X(FAULT_SOURCE, "unknown_source")   /* a board that the geometry lacks */         \
    X(FAULT_CHANNEL, "unknown_channel") /* a link, sector or cell that it lacks */    \
    X(FAULT_WORD, "bad_word")           /* reserved bits set, half a cluster pair */  \
    X(FAULT_DUPLICATE, "duplicate")     /* a bank or a channel twice */               \
    X(FAULT_ERROR_BANK, "error_bank")   /* the board itself reported an error */

#define AS_ENUMERATOR(name, text) name,
typedef enum { DETECTORS(AS_ENUMERATOR) N_DETECTORS } Detector;
typedef enum { FAULTS(AS_ENUMERATOR) N_FAULTS } Fault;

/* Marks from N_DETECTORS * N_FAULTS on are the framework's. */
INLINE uint32_t fault_mark(Detector detector, Fault fault)
{
    return (uint32_t)detector * N_FAULTS + (uint32_t)fault;
}
