/* Geometries and random events for the decoders' tests. */
#include "tests/support/decoders.h"

const Format FORMATS[N_FORMATS] = {
    {DETECTOR_UT, 3},    {DETECTOR_UT, 4},    {DETECTOR_SCIFI, 4}, {DETECTOR_SCIFI, 5}, {DETECTOR_SCIFI, 6},
    {DETECTOR_SCIFI, 7}, {DETECTOR_SCIFI, 8}, {DETECTOR_MUON, 2},  {DETECTOR_MUON, 3},  {DETECTOR_ECAL, 2},
    {DETECTOR_ECAL, 4},  {DETECTOR_ECAL, 5},  {DETECTOR_ECAL, 6}};

static Detectors detectors;

Detectors *current_detectors(void)
{
    return &detectors;
}

void reread_detectors(void)
{
    Error err;
    ASSERT_OK(geometry_read_ut(&detectors.files, &detectors.ut, &err));
    ASSERT_OK(geometry_read_scifi(&detectors.files, &detectors.scifi, &err));
    ASSERT_OK(geometry_read_muon(&detectors.files, &detectors.muon, &err));
    ASSERT_OK(geometry_read_calo(&detectors.files, &detectors.calo, &err));
}

Detectors *nominal_detectors(Detector detector, uint8_t version)
{
    Error err;
    DetectorSettings settings = nominal_defaults();
    uint8_t *const versions[N_DETECTORS] = {[DETECTOR_UT] = &settings.versions.ut,
                                            [DETECTOR_SCIFI] = &settings.versions.scifi,
                                            [DETECTOR_MUON] = &settings.versions.muon,
                                            [DETECTOR_ECAL] = &settings.versions.ecal};
    *versions[detector] = version;
    detectors.versions = settings.versions;
    geometry_free(&detectors.files);
    ASSERT_OK(nominal_geometry(&settings, &detectors.files, &err));
    reread_detectors();
    return &detectors;
}

Detectors *real_detectors(void)
{
    geometry_free(&detectors.files);
    detectors.files.folder = data_path("data/geometry");
    detectors.versions = DEFAULT_BANK_VERSIONS;
    reread_detectors();
    return &detectors;
}

static void fire(Bytes *fired, uint32_t channel, uint32_t value)
{
    const FiredChannel entry = {channel, value};
    bytes_append(fired, &entry, sizeof entry);
}

/* Mostly short, and now and then up to 20 channels. */
static void fire_run(Bytes *fired, uint32_t first, uint64_t *seed)
{
    const uint32_t width = 1 + random_u32(seed) % (random_u32(seed) % 4 ? 4 : 20);
    for (uint32_t i = 0; i < width; i++)
        fire(fired, first + i, 1 + random_u32(seed) % UT_MAX_ADC);
}

static void fire_pad(Bytes *fired, uint64_t *seed)
{
    const uint32_t zone = random_u32(seed) % MUON_ZONES;
    const MuonGrid grid = detectors.muon.regions[zone / MUON_QUARTERS].grids[MUON_PADS];
    const uint32_t pad = muon_cell_tile(zone, grid, random_u32(seed) % muon_grid_tiles(grid));
    fire(fired, pad, random_u32(seed) % 16);
}

static void encode_random_cells(uint64_t *seed, Bytes *fired, Bytes *body)
{
    int16_t adc[CALO_CELLS];
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++) {
        const uint32_t number = random_u32(seed);
        adc[cell] =
            (int16_t)(number % 4 ? (int)(number / 4 % 20) - 10 : (int)(number / 4 % 4096) + CALO_MIN_ADC);
        fire(fired, cell, (uint32_t)adc[cell]);
    }
    calo_encode(body, &detectors.calo, detectors.versions.ecal, adc);
}

void encode_random_event(Detector detector, size_t count, uint64_t *seed, Bytes *fired, Bytes *body)
{
    fired->size = 0;
    if (detector == DETECTOR_ECAL) {
        encode_random_cells(seed, fired, body);
        return;
    }
    while (fired->size < count * sizeof(FiredChannel)) {
        if (detector == DETECTOR_UT)
            fire_run(fired, random_u32(seed) % (UT_SECTORS * UT_STRIPS), seed);
        else if (detector == DETECTOR_SCIFI)
            fire_run(fired, SCIFI_FIRST_CHANNEL + random_u32(seed) % (SCIFI_MAT_SLOTS * SCIFI_MAT_CELLS),
                     seed);
        else
            fire_pad(fired, seed);
    }
    FiredChannel *channels = (FiredChannel *)fired->data;
    count = fired->size / sizeof *channels;
    if (detector == DETECTOR_UT)
        ut_encode(body, &detectors.ut, channels, count);
    else if (detector == DETECTOR_SCIFI)
        scifi_encode(body, &detectors.scifi, detectors.versions.scifi, channels, count);
    else
        muon_encode(body, &detectors.muon, channels, count);
    ck_assert(!body->failed && !fired->failed);
}
