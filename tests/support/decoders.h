/* Runs the UT, SciFi, muon or ECAL decoder on events, and gives its hits as tables of numbers. It checks
 * their bins on the way. */
#pragma once

#include "formats/encoders.h"
#include "formats/faults.h"
#include "simulation/nominal.h"
#include "tests/support/support.h"

/* The columns of each detector's table. Rows are in ascending order of the first. */
enum {
    UT_ROW_ID,
    UT_ROW_LAYER,
    UT_ROW_X,
    UT_ROW_Z,
    UT_ROW_Y_BEGIN,
    UT_ROW_Y_END,
    UT_ROW_DXDY,
    UT_ROW_WEIGHT
};
enum {
    SCIFI_ROW_ID,
    SCIFI_ROW_LAYER,
    SCIFI_ROW_X,
    SCIFI_ROW_Z,
    SCIFI_ROW_Y_MIN,
    SCIFI_ROW_Y_MAX,
    SCIFI_ROW_DXDY,
    SCIFI_ROW_DZDY,
    SCIFI_ROW_FRACTION,
    SCIFI_ROW_SIZE
};
enum {
    MUON_ROW_TILE,
    MUON_ROW_ID,
    MUON_ROW_STATION,
    MUON_ROW_REGION,
    MUON_ROW_QUARTER,
    MUON_ROW_KIND,
    MUON_ROW_X,
    MUON_ROW_Y,
    MUON_ROW_Z,
    MUON_ROW_DX,
    MUON_ROW_DY,
    MUON_ROW_TIME,
    MUON_ROW_DELTA_TIME,
    MAX_COLUMNS
};
enum { CALO_ROW_CELL, CALO_ROW_ADC, CALO_ROW_ENERGY }; /* a missing cell has no row */

typedef struct {
    double at[MAX_COLUMNS];
} Row;

typedef struct {
    const Row *rows;
    size_t count;
    uint32_t faults; /* a bit for each Fault */
} Decoded;

/* A geometry, and all that it holds. */
typedef struct {
    Geometry files;
    BankVersions versions;
    UtGeometry ut;
    ScifiGeometry scifi;
    MuonGeometry muon;
    CaloGeometry calo;
} Detectors;

/* There is one Detectors, which each of these replaces. The nominal one has the default versions but for one.
 */
Detectors *nominal_detectors(Detector detector, uint8_t version);
Detectors *real_detectors(void);
Detectors *current_detectors(void);
/* After a change to its files. */
void reread_detectors(void);

enum { MAX_DECODED_EVENTS = 64 };

/* What the algorithm tabulate_hits is to keep, and keeps. */
typedef struct {
    Detector detector;
    Bytes rows[MAX_DECODED_EVENTS];
    size_t n_misplaced;
} HitTables;

extern HitTables hit_tables;

/* Runs on every backend, which must agree bit for bit. `setting` is as for --set, or NULL. The result has an
 * entry for each event, and lasts until the next call. */
const Decoded *decode_events(Detector detector, const Bytes *bodies, size_t n_events, const char *setting);
/* Also frees the body. */
Decoded decode_event(Detector detector, Bytes *body);

int rows_compare(const void *one, const void *other);
/* NULL if no row starts with this. */
const Row *find_row(Decoded decoded, double first);

/* Each detector with each version of its banks. */
typedef struct {
    Detector detector;
    uint8_t version;
} Format;

enum { N_FORMATS = 13 };
extern const Format FORMATS[N_FORMATS];

/* Encodes about `count` random channels in runs, for the current Detectors. `fired` gets them, as
 * FiredChannels; for the ECAL, every cell with its ADC count. */
void encode_random_event(Detector detector, size_t count, uint64_t *seed, Bytes *fired, Bytes *body);
