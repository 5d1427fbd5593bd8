#include "simulation/random.h"

static const double TAIL_START = 3.442619855899, LAYER_AREA = 9.91256303526217e-3;

double gaussian_layer_width[GAUSSIAN_LAYERS + 1];

static double bell(double x)
{
    return exp(-x * x / 2);
}

__attribute__((constructor)) static void build_ziggurat(void)
{
    gaussian_layer_width[0] = LAYER_AREA / bell(TAIL_START);
    gaussian_layer_width[1] = TAIL_START;
    for (int i = 2; i < GAUSSIAN_LAYERS; i++)
        gaussian_layer_width[i] =
            sqrt(-2 * log(LAYER_AREA / gaussian_layer_width[i - 1] + bell(gaussian_layer_width[i - 1])));
}

static double gaussian_tail(Random *random)
{
    for (;;) {
        const double excess = random_exponential(random) / TAIL_START;
        if (2 * random_exponential(random) > excess * excess)
            return TAIL_START + excess;
    }
}

double random_gaussian_edge(Random *random, uint32_t layer, double x)
{
    if (layer == 0)
        return copysign(gaussian_tail(random), x);
    const double height =
        random_in(random, bell(gaussian_layer_width[layer]), bell(gaussian_layer_width[layer + 1]));
    return height < bell(x) ? x : random_gaussian(random);
}

uint32_t random_poisson_from(Random *random, double mean, double uniform)
{
    const double largest_part = 100; /* exp(-mean) must not underflow */
    if (mean > largest_part) {
        const uint32_t half = random_poisson(random, mean / 2);
        return half + random_poisson(random, mean / 2);
    }
    double left = uniform;
    uint32_t count = 0;
    double term = exp(-mean);
    while (left > term && term > 0) {
        left -= term;
        term *= mean / ++count;
    }
    return count;
}

/* Marsaglia and Tsang's method. */
double random_gamma(Random *random, double shape)
{
    const double d = shape - 1. / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = random_gaussian(random), root = 1 + c * x, v = root * root * root;
        const double u = random_uniform(random);
        if (v > 0 && (u < 1 - 0.0331 * x * x * x * x || log(u) < x * x / 2 + d * (1 - v + log(v))))
            return d * v;
    }
}

/* Moyal's approximation. Its tail is short, which suits: hard collisions are simulated as delta rays. */
double random_landau(Random *random, double width)
{
    return 1 - 2 * width * logf((float)fabs(random_gaussian(random)) + 1e-9f);
}

Vector random_azimuth(Random *random, double length)
{
    for (;;) {
        const double x = random_in(random, -1, 1), y = random_in(random, -1, 1), square = x * x + y * y;
        if (square < 1)
            return vector_scale(length / square, (Vector){x * x - y * y, 2 * x * y, 0});
    }
}

Vector random_direction(Random *random)
{
    const double z = random_in(random, -1, 1);
    Vector direction = random_azimuth(random, sqrt(1 - z * z));
    direction.z = z;
    return direction;
}
