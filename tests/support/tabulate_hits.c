/* Turns one detector's hits into rows for tests/support/decoders.h, and checks their bins. */
#include "algorithms/calo/digits.h"
#include "algorithms/muon/hits.h"
#include "algorithms/scifi/hits.h"
#include "algorithms/ut/hits.h"
#include "framework/algorithm.h"
#include "tests/support/decoders.h"

#define PARAMETERS(X)                                                   \
    X(HOST_INPUT, uint32_t, odin_banks, "one word: the event's number") \
    UT_HITS(X, HOST_INPUT)                                              \
    SCIFI_HITS(X, HOST_INPUT)                                           \
    MUON_HITS(X, HOST_INPUT)                                            \
    CALO_DIGITS(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

HitTables hit_tables;

static void add_row(Bytes *rows, Row row)
{
    bytes_append(rows, &row, sizeof row);
}

/* If each hit is within the bounds of its own bin, the last bound is the count, and no bound falls, then
 * every bin holds just its own. */
static void check_bounds(const uint32_t *bins, uint32_t n_bins, uint32_t count)
{
    for (uint32_t bin = 0; bin < n_bins; bin++)
        hit_tables.n_misplaced += bins[bin] > bins[bin + 1];
    hit_tables.n_misplaced += bins[0] != 0 || bins[n_bins] != count;
}

static void check_place(const uint32_t *bins, uint32_t bin, uint32_t hit)
{
    hit_tables.n_misplaced += hit < bins[bin] || hit >= bins[bin + 1];
}

static void add_ut(Bytes *rows, UtHits hits)
{
    check_bounds(hits.bins, UT_BINS, hits.count);
    for (uint32_t i = 0; i < hits.count; i++) {
        const uint32_t layer = bits_get(hits.id[i], UT_ID_LAYER);
        check_place(hits.bins, ut_bin(layer, hits.x[i]), i);
        add_row(rows, (Row){{hits.id[i], layer, hits.x[i], hits.z[i], hits.y_begin[i], hits.y_end[i],
                             hits.dxdy[i], hits.weight[i]}});
    }
}

static void add_scifi(Bytes *rows, ScifiHits hits)
{
    check_bounds(hits.bins, SCIFI_BINS, hits.count);
    for (uint32_t i = 0; i < hits.count; i++) {
        const uint32_t channel = bits_get(hits.id[i], SCIFI_ID_CHANNEL), layer = scifi_zone(channel) / 2;
        const uint32_t fraction = bits_get(hits.shape[i], SCIFI_SHAPE_FRACTION);
        const ScifiMat *mat = scifi_hit_mat(&current_detectors()->scifi, hits.id[i]);
        const float y = scifi_fibre_mirror_y(mat, scifi_cell_u(mat, channel, fraction));
        check_place(hits.bins, scifi_bin(scifi_zone(channel), hits.x[i]), i);
        add_row(rows, (Row){{hits.id[i], layer, hits.x[i], hits.z[i], min_f32(y, y + mat->length_y),
                             max_f32(y, y + mat->length_y), mat->dxdy, mat->dzdy, fraction,
                             bits_get(hits.shape[i], SCIFI_SHAPE_SIZE)}});
    }
}

static void add_muon(Bytes *rows, MuonHits hits)
{
    check_bounds(hits.zones, MUON_ZONES, hits.count);
    for (uint32_t i = 0; i < hits.count; i++) {
        const uint32_t tile = hits.tile[i], time = bits_get(hits.info[i], MUON_INFO_TIME);
        check_place(hits.zones, bits_get(tile, MUON_TILE_ZONE), i);
        add_row(rows,
                (Row){{tile, muon_id(tile), bits_get(tile, MUON_TILE_STATION),
                       bits_get(tile, MUON_TILE_REGION), bits_get(tile, MUON_TILE_QUARTER),
                       bits_get(hits.info[i], MUON_INFO_KIND), hits.x[i], hits.y[i], hits.z[i], hits.dx[i],
                       hits.dy[i], time, (double)time - bits_get(hits.info[i], MUON_INFO_Y_TIME)}});
    }
}

static void add_calo(Bytes *rows, const int16_t *adc)
{
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++)
        if (adc[cell] != CALO_MISSING)
            add_row(rows, (Row){{cell, adc[cell], calo_energy(&current_detectors()->calo, cell, adc[cell])}});
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        Bytes *rows = &hit_tables.rows[event_bank(SHARE(a->odin_banks, event), 0).words[0]];
        rows->size = 0;
        if (hit_tables.detector == DETECTOR_UT)
            add_ut(rows, (UtHits)UT_HITS_OF(a, event));
        else if (hit_tables.detector == DETECTOR_SCIFI)
            add_scifi(rows, (ScifiHits)SCIFI_HITS_OF(a, event));
        else if (hit_tables.detector == DETECTOR_MUON)
            add_muon(rows, (MuonHits)MUON_HITS_OF(a, event));
        else
            add_calo(rows, CALO_DIGITS_OF(a, event));
    }
    return STATUS_OK;
}

ALGORITHM(tabulate_hits, PARAMETERS, .description = "Keeps decoded hits for a test", .run = run)
