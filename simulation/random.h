/* Seeded random numbers (wyrand), and the distributions that the simulation draws from. */
#pragma once

#include "simulation/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random)
{
    random->state += 0xA0761D6478BD642F;
    const __uint128_t product = (__uint128_t)random->state * (random->state ^ 0xE7037ED1A0B428DB);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* One of many independent sequences that descend from `parent`. */
static inline Random random_branch(Random parent, uint64_t index)
{
    Random child = {random_bits(&parent) + index * 0x9E3779B97F4A7C15};
    child.state = random_bits(&child);
    return (Random){random_bits(&child)};
}

/* Between 0 and 1, and never either. */
static inline double random_uniform(Random *random)
{
    return (double)(int64_t)(random_bits(random) >> 11 | 1) * 0x1p-53;
}

static inline double random_in(Random *random, double low, double high)
{
    return low + (high - low) * random_uniform(random);
}

/* From 0 to count - 1. */
static inline uint32_t random_below(Random *random, uint32_t count)
{
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}

static inline bool random_chance(Random *random, double probability)
{
    return random_uniform(random) < probability;
}

/* With a mean of 1. */
static inline double random_exponential(Random *random)
{
    return -log(random_uniform(random));
}

/* The ziggurat: boxes of equal area stacked under the Gaussian, each as wide as its entry. */
enum { GAUSSIAN_LAYERS = 128 };
extern double gaussian_layer_width[GAUSSIAN_LAYERS + 1];

/* The rare cases of the next two. */
double random_gaussian_edge(Random *random, uint32_t layer, double x);
uint32_t random_poisson_from(Random *random, double mean, double uniform);

/* Of unit width. */
static inline double random_gaussian(Random *random)
{
    const uint64_t bits = random_bits(random);
    const uint32_t layer = bits % GAUSSIAN_LAYERS;
    const double x = (double)(int64_t)bits * 0x1p-63 * gaussian_layer_width[layer];
    return fabs(x) < gaussian_layer_width[layer + 1] ? x : random_gaussian_edge(random, layer, x);
}

static inline uint32_t random_poisson(Random *random, double mean)
{
    const double uniform = random_uniform(random);
    return uniform < 1 - mean ? 0 : random_poisson_from(random, mean, uniform);
}

/* A vector in the x-y plane, with that width in each. */
static inline Vector random_gaussian_pair(Random *random, double width)
{
    const double x = width * random_gaussian(random);
    return (Vector){x, width * random_gaussian(random), 0};
}

/* With a mean of `shape`, which is at least 1. */
double random_gamma(Random *random, double shape);
/* The energy that a particle leaves in a thin sensor, over its most probable value. */
double random_landau(Random *random, double width);
/* A vector in the x-y plane. */
Vector random_azimuth(Random *random, double length);
Vector random_direction(Random *random);
