/* The log odds of being a ghost, from the cost alone. */
#pragma once
#include "algorithms/training/network.h"
INLINE void forward_model(float inputs[15][CHUNK], float *result)
{
    FOR_EACH_IN_CHUNK (k)
        result[k] = (inputs[0][k] - 30.0f) * 0.25f;
}
