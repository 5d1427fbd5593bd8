/* Little-endian bytes, written to a growing buffer and read through a bounded cursor.
 * Both remember a failure, so a run of calls needs one check at its end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed; /* memory ran out; nothing has been added since */
} Bytes;

/* Adds `size` bytes for the caller to fill. NULL on failure. */
void *bytes_extend(Bytes *bytes, size_t size);
void bytes_append(Bytes *bytes, const void *data, size_t size);
void bytes_append_zeros(Bytes *bytes, size_t size);
void bytes_free(Bytes *bytes);

#define BYTES_PUT(bytes, type, value) bytes_append(bytes, &(type){value}, sizeof(type))

typedef struct {
    const uint8_t *data;
    size_t size, position;
    bool failed; /* a read passed the end; it and all later ones gave zeros */
} Cursor;

Cursor cursor_over(const void *data, size_t size);
size_t cursor_left(const Cursor *cursor);
/* Steps over `count` items and gives their start, which may be unaligned. NULL past the end. */
const uint8_t *cursor_take(Cursor *cursor, size_t count, size_t item_size);
void cursor_read(Cursor *cursor, void *out, size_t size);
uint8_t cursor_u8(Cursor *cursor);
uint16_t cursor_u16(Cursor *cursor);
uint32_t cursor_u32(Cursor *cursor);
uint64_t cursor_u64(Cursor *cursor);
float cursor_f32(Cursor *cursor);
double cursor_f64(Cursor *cursor);
