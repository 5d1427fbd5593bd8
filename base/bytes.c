#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "LHCb's formats are read as native integers");

void *bytes_extend(Bytes *bytes, size_t size)
{
    if (bytes->failed)
        return NULL;
    if (!bytes->data || size > bytes->capacity - bytes->size) {
        const size_t capacity = bytes->size + size + bytes->capacity / 2 + 64;
        uint8_t *data = capacity > size ? realloc(bytes->data, capacity) : NULL;
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

void bytes_append(Bytes *bytes, const void *data, size_t size)
{
    void *end = bytes_extend(bytes, size);
    if (end && size)
        memcpy(end, data, size);
}

void bytes_append_zeros(Bytes *bytes, size_t size)
{
    void *end = bytes_extend(bytes, size);
    if (end)
        memset(end, 0, size);
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}

Cursor cursor_over(const void *data, size_t size)
{
    return (Cursor){.data = data, .size = size};
}

size_t cursor_left(const Cursor *cursor)
{
    return cursor->size - cursor->position;
}

const uint8_t *cursor_take(Cursor *cursor, size_t count, size_t item_size)
{
    size_t size;
    if (cursor->failed || __builtin_mul_overflow(count, item_size, &size) || size > cursor_left(cursor)) {
        cursor->failed = true;
        return NULL;
    }
    if (!cursor->data)
        return NULL;
    cursor->position += size;
    return cursor->data + cursor->position - size;
}

void cursor_read(Cursor *cursor, void *out, size_t size)
{
    const uint8_t *data = cursor_take(cursor, size, 1);
    if (data)
        memcpy(out, data, size);
    else
        memset(out, 0, size);
}

#define DEFINE_READER(name, type)                  \
    type name(Cursor *cursor)                      \
    {                                              \
        type value;                                \
        cursor_read(cursor, &value, sizeof value); \
        return value;                              \
    }

DEFINE_READER(cursor_u8, uint8_t)
DEFINE_READER(cursor_u16, uint16_t)
DEFINE_READER(cursor_u32, uint32_t)
DEFINE_READER(cursor_u64, uint64_t)
DEFINE_READER(cursor_f32, float)
DEFINE_READER(cursor_f64, double)
