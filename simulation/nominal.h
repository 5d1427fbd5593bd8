/* The nominal detector: LHCb as designed, with no misalignment and a cabling of our own, computed as the
 * files of a geometry folder. */
#pragma once

#include "formats/geometry_stamp.h"

/* Field down, beam on the axis, and the default bank versions. */
DetectorSettings nominal_defaults(void);
/* Makes every file of a geometry, in a few milliseconds. The caller frees it, even on failure. */
Status nominal_geometry(const DetectorSettings *settings, Geometry *out, Error *err);
