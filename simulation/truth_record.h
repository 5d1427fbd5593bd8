/* Describes a simulated event as LHCb's truth banks do. */
#pragma once

#include "formats/truth.h"
#include "simulation/links.h"

/* Fills `truth` with every collision, and each particle that has a link. Sorts the links. */
void truth_record(const SimEvent *event, Bytes links[N_TRUTH_DETECTORS], Bytes *scratch, Truth *truth);
