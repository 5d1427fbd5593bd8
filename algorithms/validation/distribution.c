#include "algorithms/validation/distribution.h"

#include "backend/dialect.h"

void distribution_add(uint64_t *counters, double range, double value)
{
    counters[float_to_bin((float)((value + range) / (2 * range) * DISTRIBUTION_COUNTERS),
                          DISTRIBUTION_COUNTERS)]++;
}

static double quantile(const uint64_t *counters, double range, double level)
{
    double left = 0;
    for (int bin = 0; bin < DISTRIBUTION_COUNTERS; bin++)
        left += level * (double)counters[bin];
    for (int bin = 0; bin < DISTRIBUTION_COUNTERS; left -= (double)counters[bin++])
        if (counters[bin] && (double)counters[bin] >= left)
            return (bin + left / (double)counters[bin]) / DISTRIBUTION_COUNTERS * 2 * range - range;
    return 0;
}

double distribution_median(const uint64_t *counters, double range)
{
    return quantile(counters, range, 0.5);
}

double distribution_width(const uint64_t *counters, double range)
{
    return (quantile(counters, range, 0.841345) - quantile(counters, range, 0.158655)) / 2;
}
