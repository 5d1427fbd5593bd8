#include "simulation/simulator.h"

#include "formats/mdf.h"
#include "formats/odin.h"
#include "simulation/transport.h"
#include "simulation/truth_record.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each stage has random numbers of its own, so a change to one detector leaves the others' hits alone. */
enum { STAGE_GENERATOR, STAGE_TRANSPORT, STAGE_DETECTORS };
enum { N_RUNS = 1000000000, BUNCHES_PER_ORBIT = 3564 };

static Status read_detector(Simulator *simulator, Geometry *geometry, const BankVersions *versions,
                            Error *err)
{
    TRY(bank_versions_check(versions, geometry, err));
    TRY(geometry_stamp_make(geometry, versions, &simulator->stamp, err));
    TRY(geometry_read_velo(geometry, &simulator->velo, err));
    TRY(geometry_read_ut(geometry, &simulator->ut, err));
    TRY(geometry_read_scifi(geometry, &simulator->scifi, err));
    TRY(geometry_read_calo(geometry, &simulator->ecal, err));
    TRY(geometry_read_muon(geometry, &simulator->muon, err));
    const DetectorPlanes planes = {simulator->velo.module_z, simulator->ut.layer_z, simulator->scifi.layer_z,
                                   calo_plane_z(simulator->ecal.planes[CALO_FRONT], 0, 0, 0, 0, 0)};
    TRY(material_build(&simulator->material, &planes, err));
    field_map_build(&simulator->field, simulator->stamp.settings.polarity);
    ut_list_sectors(&simulator->ut, &simulator->ut_sectors);
    scifi_list_mats(&simulator->scifi, &simulator->scifi_mats);
    return simulator->ut_sectors.failed || simulator->scifi_mats.failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

Status simulator_create(const SimulationSettings *settings, Geometry *geometry, const BankVersions *versions,
                        Simulator **out, Error *err)
{
    Simulator *simulator = calloc(1, sizeof *simulator);
    *out = NULL;
    if (!simulator)
        return FAIL_NO_MEMORY(err);
    simulator->settings = *settings;
    const Status status = read_detector(simulator, geometry, versions, err);
    if (status == STATUS_OK)
        *out = simulator;
    else
        simulator_destroy(simulator);
    return status;
}

void simulator_destroy(Simulator *simulator)
{
    if (!simulator)
        return;
    patches_free(&simulator->ut_sectors);
    patches_free(&simulator->scifi_mats);
    free(simulator);
}

/* The run number comes from the seed, so that samples can be joined without two events of one name. */
static size_t begin_record(const Simulator *simulator, uint64_t number, Bytes *records)
{
    const Odin odin = {
        .run = (uint32_t)(1 + simulator->settings.seed % N_RUNS),
        .event_low = (uint32_t)number,
        .event_high = (uint32_t)(number >> 32),
        .orbit = (uint32_t)(number / BUNCHES_PER_ORBIT),
        .bunch = (uint32_t)(number % BUNCHES_PER_ORBIT),
        .crossing_type = CROSSING_BOTH,
    };
    const MdfIdentity identity = {{~0U, ~0U, ~0U, ~0U}, odin.run, odin.orbit, odin.bunch};
    const size_t start = mdf_record_begin(records, &identity);
    const uint8_t version = simulator->stamp.settings.versions.odin;
    uint32_t words[ODIN_WORDS];
    odin_encode(&odin, version, words);
    bank_append(records, BANK_ODIN, version, 0, words, sizeof words);
    geometry_stamp_append(records, &simulator->stamp);
    return start;
}

static Response *prepare(Response *response, Random random, Detector detector, Bytes *links)
{
    response->random = random_branch(random, STAGE_DETECTORS + detector);
    response->links = links;
    if (links)
        links->size = 0;
    return response;
}

static void respond(const Simulator *simulator, Random random, Workbench *bench, Bytes *records)
{
    const BankVersions *versions = &simulator->stamp.settings.versions;
    Response *response = &bench->response;
    response->event = &bench->event;
    response->body = records;
    velo_respond(&simulator->velo, versions, simulator->settings.with_superpixels,
                 prepare(response, random, DETECTOR_VELO, &bench->links[TRUTH_VELO]));
    ut_respond(&simulator->ut, &simulator->ut_sectors,
               prepare(response, random, DETECTOR_UT, &bench->links[TRUTH_UT]));
    scifi_respond(&simulator->scifi, &simulator->scifi_mats, versions->scifi,
                  prepare(response, random, DETECTOR_SCIFI, &bench->links[TRUTH_SCIFI]));
    ecal_respond(&simulator->ecal, versions->ecal, prepare(response, random, DETECTOR_ECAL, NULL));
    muon_respond(&simulator->muon, prepare(response, random, DETECTOR_MUON, NULL));
}

static bool workbench_failed(const Workbench *bench)
{
    bool failed = event_failed(&bench->event) || response_failed(&bench->response);
    for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++)
        failed |= bench->links[detector].failed;
    return failed || bench->truth.particles.failed || bench->truth.hit_ids.failed || bench->truth.pvs.failed;
}

Status simulator_event(const Simulator *simulator, uint64_t number, Workbench *bench, Bytes *records,
                       Error *err)
{
    const SimulationSettings *settings = &simulator->settings;
    const DetectorSettings *detector = &simulator->stamp.settings;
    const Random random = random_branch((Random){settings->seed}, number);
    generator_fill(&settings->generator, detector->beam, random_branch(random, STAGE_GENERATOR),
                   &bench->event);
    transport_event(&simulator->material, &simulator->field, random_branch(random, STAGE_TRANSPORT),
                    &bench->event);
    const size_t start = begin_record(simulator, number, records);
    respond(simulator, random, bench, records);
    if (settings->with_truth)
        truth_record(&bench->event, bench->links, &bench->response.scratch, &bench->truth);
    if (settings->with_truth && !workbench_failed(bench))
        truth_write(&bench->truth, records);
    mdf_record_end(records, start);
    if (records->failed || workbench_failed(bench))
        return FAIL_NO_MEMORY(err);
    if (records->size - start > MDF_MAX_BYTES)
        return FAIL(err, "event %" PRIu64 " has %zu bytes, and a record holds %d", number,
                    records->size - start, MDF_MAX_BYTES);
    return STATUS_OK;
}

void workbench_free(Workbench *bench)
{
    event_free(&bench->event);
    response_free(&bench->response);
    for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++)
        bytes_free(&bench->links[detector]);
    truth_free(&bench->truth);
}
