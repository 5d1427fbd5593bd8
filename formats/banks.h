/* Raw banks: the body of an event is a run of them, each an 8-byte header and a padded payload. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"

enum {
    BANK_VELO_SUPERPIXEL_OLD = 8,
    BANK_MUON = 13,
    BANK_ODIN = 16,
    BANK_DEC_REPORTS = 17,
    BANK_ECAL_PACKED = 21,
    BANK_VELO_ERROR = 29,
    BANK_TRUTH_PARTICLES = 32,
    BANK_TRUTH_PVS = 33,
    BANK_TIME_ALIGNMENT = 48,
    BANK_MUON_ERROR = 50,
    BANK_TEST = 51,
    BANK_ROUTING_BITS = 53,
    BANK_SEL_REPORTS = 54,
    BANK_LUMI_SUMMARY = 56,
    BANK_VELO_SUPERPIXEL = 63,
    BANK_SCIFI = 64,
    BANK_UT = 66,
    BANK_UT_ERROR = 68,
    BANK_VELO_RETINA = 73,
    BANK_CALO = 77,
    BANK_CALO_ERROR = 78,
    BANK_SCIFI_ERROR = 88,
};

enum { BANK_HEADER_BYTES = 8, BANK_MAX_PAYLOAD = 65527 };

typedef struct {
    const uint8_t *payload; /* may be unaligned */
    uint16_t size, source;
    uint8_t type, version;
} Bank;

/* Reads the bank at the cursor. False at the end of the body, and at a broken bank: then `body->failed`. */
bool bank_next(Cursor *body, Bank *bank);
/* A payload above BANK_MAX_PAYLOAD is the caller's fault. */
void bank_append(Bytes *body, uint8_t type, uint8_t version, uint16_t source, const void *payload,
                 size_t size);
