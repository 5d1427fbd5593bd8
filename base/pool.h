/* Many small allocations that are freed together. Start zeroed. */
#pragma once

#include "base/bytes.h"

typedef struct {
    Bytes blocks; /* of void * */
} Pool;

/* Zeroed; NULL if memory ran out. */
void *pool_alloc(Pool *pool, size_t count, size_t size);
const char *pool_text(Pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* An array with room for one more than its `count` elements: the same one, or a larger copy. It must be
 * empty or have come from this function. */
void *pool_grow(Pool *pool, const void *array, size_t count, size_t size);
/* Adds a copy of `text` to such an array. False if memory ran out. */
bool pool_append_text(Pool *pool, const char ***texts, uint32_t *count, const char *text);
void pool_free(Pool *pool);
