/* Where the beam is, in mm. Usable in kernels. */
#pragma once

typedef struct {
    float x, y;
} Beamline;
