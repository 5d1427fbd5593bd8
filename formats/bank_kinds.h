/* Sorts an event's raw banks into the kinds that algorithms name as inputs, and packs each kind as
 * formats/event_banks.h describes. */
#pragma once

#include "formats/banks.h"
#include "formats/faults.h"
#include "formats/geometry_stamp.h"

#define BANK_KINDS(X)                                               \
    X(KIND_ODIN, "odin_banks", DETECTOR_ODIN)                       \
    X(KIND_VELO_RETINA, "velo_retina_banks", DETECTOR_VELO)         \
    X(KIND_VELO_SUPERPIXEL, "velo_superpixel_banks", DETECTOR_VELO) \
    X(KIND_UT, "ut_banks", DETECTOR_UT)                             \
    X(KIND_SCIFI, "scifi_banks", DETECTOR_SCIFI)                    \
    X(KIND_MUON, "muon_banks", DETECTOR_MUON)                       \
    X(KIND_ECAL, "ecal_banks", DETECTOR_ECAL)                       \
    X(KIND_TRUTH_PARTICLES, "truth_particle_banks", DETECTOR_TRUTH) \
    X(KIND_TRUTH_PVS, "truth_pv_banks", DETECTOR_TRUTH)

#define AS_BANK_KIND(kind, name, detector) kind,
typedef enum { BANK_KINDS(AS_BANK_KIND) N_BANK_KINDS } BankKind;

/* Ends with NULL. */
extern const char *const BANK_KIND_NAMES[N_BANK_KINDS + 1];

/* Start zeroed, and reuse for every event. */
typedef struct {
    Bytes banks[N_BANK_KINDS]; /* arrays of Bank, pointing into the body */
    size_t payload_words[N_BANK_KINDS];
    uint64_t marks; /* error banks and duplicates, of the wanted kinds */
    GeometryStamp stamp;
    bool has_stamp;
} SortedBanks;

/* `wanted` has a bit for each kind. Fails if the body is not a run of sound banks. */
Status banks_sort(SortedBanks *sorted, Cursor body, uint32_t wanted, Error *err);
size_t banks_count(const SortedBanks *sorted, BankKind kind);
size_t banks_packed_words(const SortedBanks *sorted, BankKind kind);
void banks_pack(const SortedBanks *sorted, BankKind kind, uint32_t *out);
void banks_free(SortedBanks *sorted);

/* Such as "velo.bad_length". */
void fault_mark_name(uint32_t mark, char *out, size_t size);
