#include "formats/velo_encode.h"

enum { MAX_WORDS = BANK_MAX_PAYLOAD / 4 - 1 };

/* Collects words into the bank of their sensor, and writes each bank when the next one's turn comes. */
typedef struct {
    Bytes *body;
    uint8_t type, version;
    uint32_t bank;
    uint32_t words[1 + MAX_WORDS]; /* the first counts the others */
} Writer;

static void writer_start(Writer *writer, Bytes *body, uint8_t type, uint32_t version)
{
    writer->body = body;
    writer->type = type;
    writer->version = (uint8_t)version;
    writer->bank = writer->words[0] = 0;
}

static void write_banks_before(Writer *writer, uint32_t sensor)
{
    const bool paired = writer->version == VELO_PAIRED_VERSION;
    for (; writer->bank < (paired ? sensor / 2 : sensor); writer->bank++) {
        const bool side_a = 2 * writer->bank / VELO_SENSORS_PER_MODULE % 2;
        const uint32_t system = paired ? bits_put(side_a ? SYSTEM_VELO_A : SYSTEM_VELO_C, SOURCE_SYSTEM) : 0;
        bank_append(writer->body, writer->type, writer->version, (uint16_t)(system | writer->bank),
                    writer->words + paired, sizeof(uint32_t) * (writer->words[0] + !paired));
        writer->words[0] = 0;
    }
}

static void write_word(Writer *writer, uint32_t sensor, uint32_t word)
{
    write_banks_before(writer, sensor);
    if (writer->words[0] < MAX_WORDS)
        writer->words[++writer->words[0]] = word;
}

void velo_encode_superpixels(Bytes *body, uint32_t version, const Superpixel *superpixels, size_t count)
{
    Writer writer;
    writer_start(&writer, body, BANK_VELO_SUPERPIXEL, version);
    for (size_t i = 0; i < count; i++) {
        const Superpixel at = superpixels[i];
        write_word(&writer, at.sensor,
                   bits_put(at.isolated, SUPERPIXEL_ISOLATED) |
                       bits_put(version == VELO_PAIRED_VERSION ? at.sensor : 0, SUPERPIXEL_SENSOR) |
                       bits_put(at.column, SUPERPIXEL_COLUMN) | bits_put(at.row, SUPERPIXEL_ROW) |
                       bits_put(at.pattern, SUPERPIXEL_PATTERN));
    }
    write_banks_before(&writer, VELO_SENSORS);
}

/* A cluster's centre in the steps of its version, halves rounded up. */
typedef struct {
    uint32_t column, row, steps;
} Centre;

static Centre centre_of(const RetinaCluster *cluster, uint32_t version)
{
    const uint32_t steps = version == VELO_FIRST_VERSION ? 8 : 4, n = cluster->n_pixels;
    return (Centre){(2 * steps * cluster->column_sum + n) / (2 * n),
                    (2 * steps * cluster->row_sum + n) / (2 * n), steps};
}

uint32_t velo_retina_id(const RetinaCluster *cluster, uint32_t version)
{
    const Centre at = centre_of(cluster, version);
    const uint32_t id = velo_id(cluster->sensor, at.column / at.steps, at.row / at.steps);
    if (version == VELO_FIRST_VERSION)
        return id;
    return id | bits_put(at.column % at.steps != 0, VELO_ID_COLUMN_FRACTION) |
           bits_put(at.row % at.steps != 0, VELO_ID_ROW_FRACTION);
}

void velo_encode_retina(Bytes *body, uint32_t version, const RetinaCluster *clusters, size_t count)
{
    Writer writer;
    writer_start(&writer, body, BANK_VELO_RETINA, version);
    for (size_t i = 0; i < count; i++) {
        const Centre at = centre_of(&clusters[i], version);
        const uint32_t place = version == VELO_FIRST_VERSION
                                   ? bits_put(at.column, RETINA_V2_COLUMN) | bits_put(at.row, RETINA_V2_ROW)
                                   : bits_put(clusters[i].sensor, RETINA_SENSOR) |
                                         bits_put(at.column, RETINA_COLUMN) | bits_put(at.row, RETINA_ROW);
        write_word(&writer, clusters[i].sensor,
                   bits_put(clusters[i].isolated, RETINA_ISOLATED) | bits_put(1, RETINA_NOT_FILLER) | place);
    }
    write_banks_before(&writer, VELO_SENSORS);
}
