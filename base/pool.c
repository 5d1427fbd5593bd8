#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *adopt(Pool *pool, void *block)
{
    BYTES_PUT(&pool->blocks, void *, block);
    if (!pool->blocks.failed)
        return block;
    free(block);
    return NULL;
}

void *pool_alloc(Pool *pool, size_t count, size_t size)
{
    return adopt(pool, calloc(count ? count : 1, size));
}

const char *pool_text(Pool *pool, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : adopt(pool, text);
}

void *pool_grow(Pool *pool, const void *array, size_t count, size_t size)
{
    const bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!is_full)
        return (void *)array;
    void *larger = pool_alloc(pool, 2 * count, size);
    if (larger && count)
        memcpy(larger, array, count * size);
    return larger;
}

bool pool_append_text(Pool *pool, const char ***texts, uint32_t *count, const char *text)
{
    const char **larger = pool_grow(pool, *texts, *count, sizeof *larger),
               *copy = pool_text(pool, "%s", text);
    if (!larger || !copy)
        return false;
    larger[(*count)++] = copy;
    *texts = larger;
    return true;
}

void pool_free(Pool *pool)
{
    for (size_t i = 0; i < pool->blocks.size / sizeof(void *); i++)
        free(((void **)pool->blocks.data)[i]);
    bytes_free(&pool->blocks);
}
