/* The options that choose a nominal detector, for every command that makes one. */
#pragma once

#include "app/command.h"
#include "simulation/nominal.h"

/* Start zeroed. */
typedef struct {
    const char *polarity, *beam, *bank_versions;
} DetectorOptions;

/* Entries for a command's table of options; `given` points to a DetectorOptions. */
// clang-format off
#define DETECTOR_OPTIONS(given)                                                                        \
    {"polarity", 0, "down|up", "where the magnet's field points (down)", .text = &(given)->polarity},  \
    {"beam", 0, "X,Y", "the beam's position in mm (0,0)", .text = &(given)->beam},                     \
    {"bank-versions", 0, "LIST",                                                                       \
     "run3 for those of today's data, or some of odin=6,retina=3,superpixel=2,ut=3,scifi=5,muon=2,ecal=2", \
     .text = &(given)->bank_versions}
// clang-format on

/* Changes the settings that an option was given for. */
Status detector_options_apply(const DetectorOptions *given, DetectorSettings *settings, Error *err);
