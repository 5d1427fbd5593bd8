#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* Those that this process may use. */
static inline uint32_t host_core_count(void)
{
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (uint32_t)(is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
}
