/* Describes a simulated event as LHCb's truth banks do. */
#pragma once

#include "formats/truth.h"
#include "simulation/deposits.h"

/* Fills `truth` with every collision, and each particle that has a link. `deposits` is scratch. */
void truth_record(const SimEvent *event, const Bytes links[N_TRUTH_DETECTORS], Deposits *deposits,
                  Truth *truth);
