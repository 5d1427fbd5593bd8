/* The VELO's channels, banks and geometry. 52 modules of 4 sensors, each 768 columns by 256 rows of 55 um
 * pixels; two modules, one on each side of the beam, make a station. Lengths in mm. Usable in kernels. */
#pragma once

#include "formats/event_banks.h"
#include "formats/faults.h"

enum {
    VELO_STATIONS = 26,
    VELO_MODULES = 52,
    VELO_SENSORS = 208,
    VELO_SENSORS_PER_MODULE = 4,
    VELO_SENSORS_PER_STATION = 8,
    VELO_COLUMNS = 768,
    VELO_ROWS = 256,
};
#define VELO_PIXEL_SIZE 0.055f

/* The LHCbID. Retina versions 3 and 4 set the top two where the position is not a whole pixel. */
enum {
    VELO_ID_COLUMN_FRACTION = BIT(27),
    VELO_ID_ROW_FRACTION = BIT(26),
    VELO_ID_PIXEL = BITS(25, 0),
    VELO_ID_SENSOR = BITS(25, 18),
    VELO_ID_COLUMN = BITS(17, 8),
    VELO_ID_ROW = BITS(7, 0),
};

INLINE uint32_t velo_id(uint32_t sensor, uint32_t column, uint32_t row)
{
    return bits_put(LHCB_ID_VELO, LHCB_ID_DETECTOR) | bits_put(sensor, VELO_ID_SENSOR) |
           bits_put(column, VELO_ID_COLUMN) | bits_put(row, VELO_ID_ROW);
}

/* A superpixel is 2 columns by 4 rows; pattern bit k is column k / 4, row k % 4. */
enum {
    SUPERPIXEL_ISOLATED = BIT(31),
    SUPERPIXEL_RESERVED = BITS(30, 24),
    SUPERPIXEL_SENSOR = BIT(23), /* version 4 */
    SUPERPIXEL_COLUMN = BITS(22, 14),
    SUPERPIXEL_ROW = BITS(13, 8),
    SUPERPIXEL_PATTERN = BITS(7, 0),
};

/* A Retina cluster, in eighths of a pixel in version 2 and in quarters after. The word 0 is filler. */
enum {
    RETINA_RESERVED = BIT(31),
    RETINA_ISOLATED = BIT(30),
    RETINA_NOT_FILLER = BIT(29), /* a quality bit, which an encoder sets */
    RETINA_SENSOR = BIT(22),
    RETINA_COLUMN = BITS(21, 10),
    RETINA_ROW = BITS(9, 0),
    RETINA_V2_COLUMN = BITS(23, 11),
    RETINA_V2_ROW = BITS(10, 0),
};

/* Versions 2 and 3: a bank a sensor, its words after a count. Version 4: a bank for two sensors, no count. */
enum { VELO_FIRST_VERSION = 2, VELO_PAIRED_VERSION = 4, VELO_PAIRED_SOURCE = BITS(8, 0) };

typedef struct {
    uint32_t begin, end; /* its data words, counted from the start of the event's banks */
    uint32_t sensor;     /* version 4 adds each word's sensor bit */
    uint32_t version;
    uint32_t fault; /* N_FAULTS if it is sound; otherwise it has no words */
} VeloBank;

INLINE VeloBank velo_bank_open(EventBank raw)
{
    const bool paired = raw.version == VELO_PAIRED_VERSION;
    const uint32_t n_words = raw.n_bytes / 4, n_header = !paired && n_words > 0;
    VeloBank bank;
    bank.version = raw.version;
    bank.sensor = paired ? 2 * bits_get(raw.source, VELO_PAIRED_SOURCE) : raw.source;
    bank.fault = N_FAULTS;
    if (raw.version < VELO_FIRST_VERSION || raw.version > VELO_PAIRED_VERSION)
        bank.fault = FAULT_VERSION;
    else if (bank.sensor >= VELO_SENSORS)
        bank.fault = FAULT_SOURCE;
    else if (raw.n_bytes % 4 != 0 || (n_header && raw.words[0] != n_words - 1))
        bank.fault = FAULT_LENGTH;
    bank.begin = raw.offset + n_header;
    bank.end = bank.fault == N_FAULTS ? raw.offset + n_words : bank.begin;
    return bank;
}

/* A point (u, v) of a sensor is at origin + u * along_u + v * along_v. */
typedef struct {
    float along_u[3], along_v[3], origin[3];
} VeloSensor;

typedef struct {
    float module_z[VELO_MODULES];
    float column_u[VELO_COLUMNS];     /* of each column's centre */
    float column_pitch[VELO_COLUMNS]; /* from there to the next */
    VeloSensor sensors[VELO_SENSORS];
    uint32_t missing_stations; /* a bit for each */
} VeloGeometry;
