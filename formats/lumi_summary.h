/* HltLumiSummary: counters that measure the luminosity, as bit fields. The list is usable in kernels. */
#pragma once

#include "formats/bits.h"

/* The name, the word, the lowest bit, the width, and for a scaled counter its shift and its scale. Runs of
 * counters are in the order in which they are indexed. */
/* clang-format off */
#define LUMI_COUNTERS(X) \
    X(T0Low, 1, 0, 32, 0, 1) X(T0High, 2, 0, 32, 0, 1) X(BCIDLow, 3, 0, 32, 0, 1) X(BCIDHigh, 8, 18, 14, 0, 1) \
    X(BXType, 16, 27, 2, 0, 1) X(GEC, 12, 31, 1, 0, 1) \
    X(VeloTracks, 14, 13, 11, 0, 1) X(VeloFiducialTracks, 15, 0, 11, 0, 1) \
    X(VeloTracksEtaBin0, 20, 0, 7, 0, 1) X(VeloTracksEtaBin1, 16, 0, 9, 0, 1) \
    X(VeloTracksEtaBin2, 16, 9, 9, 0, 1) X(VeloTracksEtaBin3, 16, 18, 9, 0, 1) \
    X(VeloTracksEtaBin4, 17, 0, 9, 0, 1) X(VeloTracksEtaBin5, 17, 9, 9, 0, 1) \
    X(VeloTracksEtaBin6, 17, 18, 9, 0, 1) X(VeloTracksEtaBin7, 20, 7, 7, 0, 1) \
    X(VeloVertices, 21, 7, 6, 0, 1) X(FiducialVeloVertices, 21, 13, 6, 0, 1) \
    X(VeloVertexX, 9, 18, 14, 8192, 1638.4) X(VeloVertexY, 10, 18, 14, 8192, 1638.4) \
    X(VeloVertexZ, 11, 18, 14, 8192, 16.384) \
    X(SciFiT1M123, 12, 18, 13, 0, 1) X(SciFiT2M123, 13, 18, 13, 0, 1) X(SciFiT3M123, 14, 0, 13, 0, 1) \
    X(SciFiT1M4, 4, 22, 10, 0, 1) X(SciFiT2M4, 5, 22, 10, 0, 1) X(SciFiT3M45, 15, 11, 11, 0, 1) \
    X(ECalEtot, 4, 0, 22, 65536, 0.0667) X(ECalET, 7, 0, 20, 65536, 0.2) \
    X(ECalETOuterTop, 10, 0, 18, 16384, 0.2) X(ECalETMiddleTop, 9, 0, 18, 16384, 0.2) \
    X(ECalETInnerTop, 8, 0, 18, 16384, 0.2) X(ECalETOuterBottom, 13, 0, 18, 16384, 0.2) \
    X(ECalETMiddleBottom, 12, 0, 18, 16384, 0.2) X(ECalETInnerBottom, 11, 0, 18, 16384, 0.2) \
    X(MuonTracks, 21, 0, 7, 0, 1) \
    X(MuonHitsM2R1, 6, 22, 10, 0, 1) X(MuonHitsM2R2, 15, 22, 10, 0, 1) X(MuonHitsM2R3, 18, 0, 9, 0, 1) \
    X(MuonHitsM2R4, 14, 24, 8, 0, 1) X(MuonHitsM3R1, 18, 9, 9, 0, 1) X(MuonHitsM3R2, 19, 0, 8, 0, 1) \
    X(MuonHitsM3R3, 19, 8, 8, 0, 1) X(MuonHitsM3R4, 20, 14, 7, 0, 1) X(MuonHitsM4R1, 19, 16, 8, 0, 1) \
    X(MuonHitsM4R2, 20, 21, 7, 0, 1) X(MuonHitsM4R3, 18, 18, 9, 0, 1) X(MuonHitsM4R4, 19, 24, 8, 0, 1)
/* clang-format on */

#define AS_LUMI_COUNTER(name, word, bit, width, shift, scale) LUMI_##name,
enum { LUMI_COUNTERS(AS_LUMI_COUNTER) N_LUMI_COUNTERS };

#if HOST_SIDE
#include "formats/banks.h"

extern const char *const LUMI_COUNTER_NAMES[N_LUMI_COUNTERS];

/* NAN stands for a counter that was not computed. That, or a count that does not fit, is stored as all ones.
 */
void lumi_summary_append(const double counters[N_LUMI_COUNTERS], Bytes *body);
/* False unless the bank has the version and the key of this layout. */
bool lumi_summary_read(const Bank *bank, double counters[N_LUMI_COUNTERS]);
#endif
