/* Hands out a stream's host or device memory, up to a limit, by one of two engines. */
#pragma once

#include "backend/backend.h"
#include "base/bytes.h"

#include <stdio.h>

typedef enum {
    SINGLE_ALLOC, /* one arena, whose space is reused */
    MULTI_ALLOC,  /* a backend allocation for each buffer, for the sanitizers to watch */
} MallocEngine;

/* The one chosen by -DMALLOC_ENGINE. */
extern const MallocEngine BUILT_MALLOC_ENGINE;

/* Start with the first five members set. */
typedef struct {
    const char *name;
    Device *device;
    bool on_host;
    MallocEngine engine;
    size_t limit;

    uint8_t *arena;
    size_t arena_bytes;
    size_t wanted_bytes; /* what the last failed request would have needed */
    size_t peak_bytes;
    Bytes segments;
} MemoryManager;

/* `name` must outlive the buffer. STATUS_NO_MEMORY if it does not fit. */
Status memory_reserve(MemoryManager *manager, const char *name, size_t bytes, void **out, Error *err);
/* The space may be handed out again at once: the caller knows that queued work comes first. */
void memory_release(MemoryManager *manager, void *pointer);
void memory_release_all(MemoryManager *manager);
/* After a failed request, with everything released: enlarges the arena if the limit allows. The arena starts
 * empty, so a run takes only the memory that its events need. */
bool memory_grow(MemoryManager *manager);
void memory_print(const MemoryManager *manager, FILE *out);
void memory_close(MemoryManager *manager);
