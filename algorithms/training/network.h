/* Small dense networks in kernels, for CHUNK items at once. training/train.py writes a header that holds a
 * model's weights and a function that calls these. */
#pragma once

#include "backend/dialect.h"

/* Value i of item k is values[i][k]. `weights` has a row for each output: its bias, then its weights. */
INLINE void network_layer(const float *weights, uint32_t n_inputs, uint32_t n_outputs, float inputs[][CHUNK],
                          float outputs[][CHUNK], bool rectify)
{
    for (uint32_t out = 0; out < n_outputs; out++) {
        const float *row = weights + out * (n_inputs + 1);
        float sums[CHUNK];
        FOR_EACH_IN_CHUNK (k)
            sums[k] = row[0];
        for (uint32_t in = 0; in < n_inputs; in++)
            FOR_EACH_IN_CHUNK (k)
                sums[k] = fmaf(row[in + 1], inputs[in][k], sums[k]);
        FOR_EACH_IN_CHUNK (k)
            outputs[out][k] = rectify ? max_f32(sums[k], 0.0f) : sums[k];
    }
}

/* Turns a classifier's output into a probability. */
INLINE float logistic(float log_odds)
{
    return 1.0f / (1.0f + exp_f32(-log_odds));
}
