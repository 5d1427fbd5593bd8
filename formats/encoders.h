/* Writes the UT, SciFi, muon and ECAL banks of an event, every board's, empty or not. Each appends to an
 * event's body, and sets `body->failed` if memory runs out. The geometry must carry the version: see
 * bank_versions_check. Several threads may share a geometry. */
#pragma once

#include "formats/banks.h"
#include "formats/calo.h"
#include "formats/muon.h"
#include "formats/scifi.h"
#include "formats/ut.h"

/* A list of these may be in any order, which stays as it is, and may name a channel many times. */
typedef struct {
    uint32_t channel, value;
    /* Set by the encoder: the hit in which a reader finds this channel. 0 if it was not written: the
     * channel is not connected, or its board is full. */
    uint32_t lhcb_id;
} FiredChannel;

/* `channel` is UT_STRIPS * sector + strip, and `value` ADC counts, which add up to at most UT_MAX_ADC. Each
 * run of neighbouring strips is one hit. The version is the geometry's. */
void ut_encode(Bytes *body, const UtGeometry *geometry, FiredChannel *strips, size_t count);

/* `channel` is a cell's channel, and `value` its light, in any unit up to 65535. Each run of neighbouring
 * cells in a die is one cluster: a narrow one is placed by its light, and a wide one may be several hits. */
void scifi_encode(Bytes *body, const ScifiGeometry *geometry, uint32_t version, FiredChannel *cells,
                  size_t count);

/* `channel` is a tile word, and `value` a time of 0 to 15; the earliest counts. A pad fires its two strips,
 * or itself. A strip may be listed too, as noise, and gets no LHCbID. The version is the geometry's. */
void muon_encode(Bytes *body, const MuonGeometry *geometry, FiredChannel *tiles, size_t count);

/* Takes each cell's ADC count, and clamps it to what a bank can hold. */
void calo_encode(Bytes *body, const CaloGeometry *geometry, uint32_t version, const int16_t adc[CALO_CELLS]);
