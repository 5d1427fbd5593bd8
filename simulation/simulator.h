/* From a seed and an event number to an MDF record. */
#pragma once

#include "formats/geometry_stamp.h"
#include "formats/truth.h"
#include "simulation/field_map.h"
#include "simulation/generator.h"
#include "simulation/material.h"
#include "simulation/response.h"

typedef struct {
    Generator generator;
    uint64_t seed;
    bool with_truth, with_superpixels;
} SimulationSettings;

/* Never changes once made, so threads may share it. */
typedef struct {
    SimulationSettings settings;
    GeometryStamp stamp;
    Material material;
    FieldMap field;
    VeloGeometry velo;
    UtGeometry ut;
    ScifiGeometry scifi;
    CaloGeometry ecal;
    MuonGeometry muon;
    Patches ut_sectors, scifi_mats;
} Simulator;

/* One for each thread. Start zeroed, and reuse for every event. */
typedef struct {
    SimEvent event;
    Response response;
    Bytes links[N_TRUTH_DETECTORS];
    Truth truth;
} Workbench;

/* Fails unless the geometry is one for these bank versions. */
Status simulator_create(const SimulationSettings *settings, Geometry *geometry, const BankVersions *versions,
                        Simulator **out, Error *err);
void simulator_destroy(Simulator *simulator);

/* Appends a record, still to be sealed, whose bytes depend on the simulator and the number alone. The event
 * stays on the bench. */
Status simulator_event(const Simulator *simulator, uint64_t number, Workbench *bench, Bytes *records,
                       Error *err);
void workbench_free(Workbench *bench);
