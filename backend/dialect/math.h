/* Arithmetic that gives the same bits on every backend.
 *
 * +, -, *, /, sqrtf and fmaf are IEEE 754 everywhere, denormals included, and nothing is contracted. What
 * devices disagree on is settled here: use these in place of fminf, fmaxf, a cast from float to an integer,
 * and libm's functions. The bits of a NaN do differ, so a kernel never stores one. */
#pragma once

#define PI_F 3.14159265f
#define HUGE_F 3.0e38f
#define NO_INDEX 0xFFFFFFFFU

/* Give `b` if either is NaN, or if both are zeros. */
INLINE float min_f32(float a, float b)
{
    return a < b ? a : b;
}

INLINE float max_f32(float a, float b)
{
    return a > b ? a : b;
}

/* Gives `low` for NaN. */
INLINE float clamp_f32(float value, float low, float high)
{
    return min_f32(max_f32(value, low), high);
}

INLINE uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

INLINE uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

INLINE float square(float value)
{
    return value * value;
}

INLINE float norm2(float x, float y)
{
    return fmaf(x, x, y * y);
}

/* Rounds towards zero and saturates at +-2^30; NaN gives -2^30. */
INLINE int32_t float_to_i32(float value)
{
    return (int32_t)clamp_f32(value, -1073741824.0f, 1073741824.0f);
}

/* Rounds down into 0 .. count - 1, for a count up to 2^24; NaN gives 0. */
INLINE uint32_t float_to_bin(float value, uint32_t count)
{
    return (uint32_t)(int32_t)clamp_f32(value, 0.0f, (float)(int32_t)(count - 1));
}

/* Within 3e-7 of the angle, for finite arguments; 0 at the origin. The sign of a zero is ignored. */
INLINE float atan2_f32(float y, float x)
{
    const float abs_x = fabsf(x), abs_y = fabsf(y), larger = max_f32(abs_x, abs_y);
    const float t = min_f32(abs_x, abs_y) / (larger > 0.0f ? larger : 1.0f), t2 = t * t;
    float series = fmaf(t2, 0.00262223056f, -0.0151324806f);
    series = fmaf(t2, series, 0.0411217696f);
    series = fmaf(t2, series, -0.0736669842f);
    series = fmaf(t2, series, 0.105739285f);
    series = fmaf(t2, series, -0.141859744f);
    series = fmaf(t2, series, 0.199903965f);
    series = fmaf(t2, series, -0.333329871f);
    const float in_octant = fmaf(t * t2, series, t);
    const float in_quadrant = abs_y > abs_x ? 0.5f * PI_F - in_octant : in_octant;
    const float angle = x < 0.0f ? PI_F - in_quadrant : in_quadrant;
    return y < 0.0f ? -angle : angle;
}

/* Within 1.1e-7 of the logarithm, relative to max(1, |result|). Below 1.2e-38, and for NaN, as for 1.2e-38.
 */
INLINE float log_f32(float value)
{
    /* value = 2^exponent * mantissa, with the mantissa within a factor sqrt(2) of 1. */
    const uint32_t root_half = 0x3F3504F3U;
    const uint32_t shifted = float_bits(max_f32(value, 1.17549435e-38f)) + (0x3F800000U - root_half);
    const float exponent = (float)((int32_t)(shifted >> 23) - 127);
    const float mantissa = bits_float((shifted & 0x007FFFFFU) + root_half);
    const float s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    const float series = fmaf(s2, fmaf(s2, fmaf(s2, 2.0f / 9.0f, 2.0f / 7.0f), 2.0f / 5.0f), 2.0f / 3.0f);
    return fmaf(exponent, 0.693147181f, fmaf(s * s2, series, 2.0f * s));
}

/* Within 8e-8 of the exponential, relatively. The argument is clamped to -87 .. 88; NaN reads as -87. */
INLINE float exp_f32(float value)
{
    const float x = clamp_f32(value, -87.0f, 88.0f);
    const float exponent = floorf(fmaf(x, 1.44269504f, 0.5f));
    /* ln 2 in two parts, so that the remainder keeps its digits. */
    const float r = fmaf(exponent, 1.90465430e-9f, fmaf(exponent, -0.693147182f, x));
    float series = fmaf(r, 1.0f / 5040.0f, 1.0f / 720.0f);
    series = fmaf(r, series, 1.0f / 120.0f);
    series = fmaf(r, series, 1.0f / 24.0f);
    series = fmaf(r, series, 1.0f / 6.0f);
    series = fmaf(r, series, 0.5f);
    series = fmaf(r, fmaf(r, series, 1.0f), 1.0f);
    return series * bits_float((uint32_t)((int32_t)exponent + 127) << 23);
}
