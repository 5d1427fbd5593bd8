/* What the conformance kernels and their tests agree on. */
#pragma once

#include "backend/dialect.h"

/* Every block reads the same input, and writes `stride` words of its own. */
typedef struct {
    GLOBAL const uint32_t *in;
    GLOBAL uint32_t *out;
    uint32_t count, stride;
    bool flag;
    float scale;
    int32_t offset;
} Parameters;

INLINE uint32_t *block_output(const Parameters *a)
{
    return a->out + (size_t)block_index() * a->stride;
}

enum { N_BUCKETS = 37, KEY_INDEX_BITS = 12, MAX_ITEMS = 3000 };

/* The words that try_atomics writes, for shared memory and then for the device's. */
enum { ATOMIC_SUM, ATOMIC_LOWEST, ATOMIC_HIGHEST, ATOMIC_BITS, ATOMIC_TICKETS, N_ATOMICS };

/* The columns that try_math writes for each pair of words. */
typedef enum {
    MATH_ADD,
    MATH_MULTIPLY,
    MATH_DIVIDE,
    MATH_DIVIDE_BY_CONSTANT,
    MATH_UNFUSED,
    MATH_FMA,
    MATH_SQRT,
    MATH_ABS,
    MATH_FLOOR,
    MATH_MIN,
    MATH_MAX,
    MATH_CLAMP,
    MATH_NORM2,
    MATH_TO_I32,
    MATH_TO_BIN,
    MATH_FROM_I32,
    MATH_FROM_U32,
    MATH_ATAN2,
    MATH_LOG,
    MATH_EXP,
    MATH_COUNT_ONES,
    MATH_LOWEST_ONE,
    MATH_HIGHEST_ONE,
    N_MATH,
} MathColumn;

/* Devices differ on the bits of a NaN. */
INLINE uint32_t number_bits(float value)
{
    const uint32_t bits = float_bits(value);
    return (bits & 0x7FFFFFFFU) > 0x7F800000U ? NO_KEY : bits;
}

INLINE void math_columns(uint32_t first, uint32_t second, uint32_t *out, size_t stride)
{
    const float x = bits_float(first), y = bits_float(second);
    const bool finite = (first & 0x7FFFFFFFU) < 0x7F800000U && (second & 0x7FFFFFFFU) < 0x7F800000U;
    out[MATH_ADD * stride] = number_bits(x + y);
    out[MATH_MULTIPLY * stride] = number_bits(x * y);
    out[MATH_DIVIDE * stride] = number_bits(x / y);
    out[MATH_DIVIDE_BY_CONSTANT * stride] = number_bits(x / 3.0f);
    out[MATH_UNFUSED * stride] = number_bits(x * x - y);
    out[MATH_FMA * stride] = number_bits(fmaf(x, x, -y));
    out[MATH_SQRT * stride] = number_bits(sqrtf(x));
    out[MATH_ABS * stride] = number_bits(fabsf(x));
    out[MATH_FLOOR * stride] = number_bits(floorf(x));
    out[MATH_MIN * stride] = number_bits(min_f32(x, y));
    out[MATH_MAX * stride] = number_bits(max_f32(x, y));
    out[MATH_CLAMP * stride] = number_bits(clamp_f32(x, 0.0f, 2.0f));
    out[MATH_NORM2 * stride] = number_bits(norm2(x, y));
    out[MATH_TO_I32 * stride] = (uint32_t)float_to_i32(x);
    out[MATH_TO_BIN * stride] = float_to_bin(x, 100);
    out[MATH_FROM_I32 * stride] = float_bits((float)(int32_t)first);
    out[MATH_FROM_U32 * stride] = float_bits((float)first);
    out[MATH_ATAN2 * stride] = finite ? float_bits(atan2_f32(y, x)) : 0;
    out[MATH_LOG * stride] = float_bits(log_f32(x));
    out[MATH_EXP * stride] = float_bits(exp_f32(x));
    out[MATH_COUNT_ONES * stride] = count_ones(first);
    out[MATH_LOWEST_ONE * stride] = first ? lowest_one(first) : 32;
    out[MATH_HIGHEST_ONE * stride] = first ? highest_one(first) : 32;
}
