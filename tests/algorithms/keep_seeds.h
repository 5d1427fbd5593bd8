/* What the algorithm keep_seeds kept of the last event that it saw. */
#pragma once

#include "base/bytes.h"

extern Bytes kept_seeds, kept_matched_tracks; /* of Seed, and of LongTrack */
