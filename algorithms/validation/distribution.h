/* A residual's distribution, kept in a validator's counters, with its median and its width. */
#pragma once

#include <stdint.h>

enum { DISTRIBUTION_COUNTERS = 1024 };

/* Values beyond +-range count at the ends. */
void distribution_add(uint64_t *counters, double range, double value);
double distribution_median(const uint64_t *counters, double range);
/* Half of the central 68 %. */
double distribution_width(const uint64_t *counters, double range);
