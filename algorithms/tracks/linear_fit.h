/* Fits a few parameters to measurements that are linear in them, one measurement at a time: a Kalman filter
 * with nothing to transport. There is a fit for each item `k` of a chunk. `n` is the number of parameters in
 * use, and must be a constant. */
#pragma once

#include "backend/dialect.h"

enum { FIT_PARAMETERS = 5 };

typedef struct {
    float value[FIT_PARAMETERS][CHUNK];
    float covariance[FIT_PARAMETERS][FIT_PARAMETERS][CHUNK]; /* only [i][j] with j <= i */
} LinearFit;

/* What a fit expects of a measurement, the sum of slopes[i] times parameter i. */
typedef struct {
    float slopes[FIT_PARAMETERS][CHUNK], noise[CHUNK]; /* given; `noise` is its own variance */
    float value[CHUNK], variance[CHUNK], covariance[FIT_PARAMETERS][CHUNK]; /* with each parameter */
} Expectation;

INLINE void linear_fit_clear(LinearFit *fit, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        FOR_EACH_IN_CHUNK (k)
            fit->value[i][k] = 0.0f;
        for (uint32_t j = 0; j <= i; j++)
            FOR_EACH_IN_CHUNK (k)
                fit->covariance[i][j][k] = 0.0f;
    }
}

INLINE void linear_fit_expect(const LinearFit *fit, uint32_t n, Expectation *e)
{
    FOR_EACH_IN_CHUNK (k) {
        float value = 0.0f, variance = 0.0f;
        UNROLL
        for (uint32_t i = 0; i < n; i++) {
            float covariance = 0.0f;
            UNROLL
            for (uint32_t j = 0; j < n; j++)
                covariance =
                    fmaf(fit->covariance[i > j ? i : j][i > j ? j : i][k], e->slopes[j][k], covariance);
            e->covariance[i][k] = covariance;
            value = fmaf(fit->value[i][k], e->slopes[i][k], value);
            variance = fmaf(covariance, e->slopes[i][k], variance);
        }
        e->value[k] = value;
        e->variance[k] = max_f32(variance, 0.0f) + e->noise[k];
    }
}

/* `misses` are the measurements less what was expected. `weights` are 1 / variance, or 0 for none. */
INLINE void linear_fit_add(LinearFit *fit, uint32_t n, const Expectation *e, const float *misses,
                           const float *weights)
{
    FOR_EACH_IN_CHUNK (k) {
        UNROLL
        for (uint32_t i = 0; i < n; i++) {
            const float gain = e->covariance[i][k] * weights[k];
            fit->value[i][k] = fmaf(gain, misses[k], fit->value[i][k]);
            UNROLL
            for (uint32_t j = 0; j <= i; j++)
                fit->covariance[i][j][k] = fmaf(-gain, e->covariance[j][k], fit->covariance[i][j][k]);
        }
    }
}

/* Within 0.06 of the logarithm of a positive value: a float's bits rise nearly as that does. */
INLINE float rough_log(float value)
{
    return (float)((int32_t)float_bits(value) - 0x3F800000) * (0.693147f / 8388608.0f);
}

/* -2 log of a miss's likelihood, less a constant. */
INLINE float miss_cost(float miss, float variance)
{
    return square(miss) / variance + rough_log(variance);
}

/* A key that orders by a cost, within +-64 and to 1/32, and then by an index below 2^20. Never NO_KEY. */
INLINE uint32_t cost_key(float cost, uint32_t index)
{
    return float_to_bin(fmaf(cost, 32.0f, 2048.0f), 4095) << 20 | index;
}
