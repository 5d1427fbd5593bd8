/* What lines cut on. An algorithm that makes candidates lists its variables once, as
 *
 *     #define VARIABLES(X) X(name, expression) ...
 *
 * and fills a table with a column for each variable and a row for each candidate. */
#pragma once

#include "framework/algorithm.h"

#define CANDIDATE_OUTPUTS(X)                                          \
    X(DEVICE_OUTPUT, float, candidates, "a column for each variable") \
    X(DEVICE_OUTPUT, uint32_t, n_candidates, "the rows filled, for each event")

#define VARIABLE_INDEX(name, value) VARIABLE_##name,
#define VARIABLE_NAME(name, value) #name,
#define DECLARE_VARIABLES(LIST) enum { LIST(VARIABLE_INDEX) N_VARIABLES }

/* The length of a column. */
INLINE uint32_t candidate_rows(uint32_t capacity, uint32_t n_variables)
{
    return (capacity - VECTOR_SLACK) / n_variables;
}

#define VARIABLE_STORE(name, value) row_start[(size_t)VARIABLE_##name * n_rows] = (float)(value);
#define STORE_CANDIDATE(LIST, a, event, row)                                                   \
    do {                                                                                       \
        float *row_start = SHARE((a)->candidates, event) + (row);                              \
        const uint32_t n_rows = candidate_rows(CAPACITY((a)->candidates, event), N_VARIABLES); \
        LIST(VARIABLE_STORE)                                                                   \
    } while (0)

/* For ALGORITHM's `.variables`. */
#define DEFINE_VARIABLE_NAMES(LIST) static const char *const VARIABLE_NAMES[] = {LIST(VARIABLE_NAME) NULL}
