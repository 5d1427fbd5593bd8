/* Both engines place buffers first-fit in one range of offsets, so that a limit means the same in both. */
#include "memory/manager.h"

#include <string.h>

const MallocEngine BUILT_MALLOC_ENGINE = MALLOC_ENGINE;

enum { ALIGNMENT = 128 };

typedef struct {
    const char *name;
    void *pointer;
    size_t offset, bytes;
} Segment;

static Segment *segments_of(const MemoryManager *manager, size_t *count)
{
    *count = manager->segments.size / sizeof(Segment);
    return (Segment *)manager->segments.data;
}

static Status backend_allocate(const MemoryManager *manager, void **out, size_t bytes, Error *err)
{
    return (manager->on_host ? wn_malloc_host : wn_malloc)(manager->device, out, bytes, err);
}

static void backend_free(const MemoryManager *manager, void *pointer)
{
    (manager->on_host ? wn_free_host : wn_free)(manager->device, pointer);
}

Status memory_reserve(MemoryManager *manager, const char *name, size_t bytes, void **out, Error *err)
{
    *out = NULL;
    if (bytes == 0)
        return STATUS_OK;
    size_t count, place = 0, offset = 0;
    Segment *segments = segments_of(manager, &count);
    for (; place < count && segments[place].offset - offset < bytes; place++)
        offset = (segments[place].offset + segments[place].bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    const size_t end = bytes > manager->limit ? SIZE_MAX : offset + bytes;
    if (end > (manager->engine == SINGLE_ALLOC ? manager->arena_bytes : manager->limit)) {
        manager->wanted_bytes = end;
        error_write(err, "%s: no room for the %zu bytes of %s", manager->name, bytes, name);
        return STATUS_NO_MEMORY;
    }
    if (manager->engine == SINGLE_ALLOC)
        *out = manager->arena + offset;
    else
        TRY(backend_allocate(manager, out, bytes, err));
    if (!bytes_extend(&manager->segments, sizeof(Segment))) {
        if (manager->engine == MULTI_ALLOC)
            backend_free(manager, *out);
        return FAIL(err, "out of host memory");
    }
    segments = (Segment *)manager->segments.data;
    memmove(segments + place + 1, segments + place, (count - place) * sizeof *segments);
    segments[place] = (Segment){name, *out, offset, bytes};
    manager->peak_bytes = end > manager->peak_bytes ? end : manager->peak_bytes;
    return STATUS_OK;
}

void memory_release(MemoryManager *manager, void *pointer)
{
    size_t count;
    Segment *segments = segments_of(manager, &count);
    for (size_t i = 0; i < count; i++) {
        if (segments[i].pointer != pointer)
            continue;
        if (manager->engine == MULTI_ALLOC)
            backend_free(manager, pointer);
        memmove(segments + i, segments + i + 1, (count - i - 1) * sizeof *segments);
        manager->segments.size -= sizeof *segments;
        return;
    }
}

void memory_release_all(MemoryManager *manager)
{
    size_t count;
    const Segment *segments = segments_of(manager, &count);
    while (count > 0)
        memory_release(manager, segments[--count].pointer);
}

bool memory_grow(MemoryManager *manager)
{
    const size_t wanted = manager->wanted_bytes;
    manager->wanted_bytes = 0;
    if (manager->engine != SINGLE_ALLOC || wanted <= manager->arena_bytes || wanted > manager->limit)
        return false;
    /* With a margin if possible. A full device gives back the old size, and the slice is split. */
    const size_t with_margin = wanted + wanted / 3;
    const size_t sizes[] = {with_margin < manager->limit ? with_margin : manager->limit, wanted,
                            manager->arena_bytes};
    backend_free(manager, manager->arena);
    manager->arena = NULL;
    manager->arena_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(sizes) && !manager->arena; i++) {
        Error ignored;
        if (backend_allocate(manager, (void **)&manager->arena, sizes[i], &ignored) == STATUS_OK)
            manager->arena_bytes = sizes[i];
    }
    return manager->arena_bytes >= wanted;
}

void memory_print(const MemoryManager *manager, FILE *out)
{
    size_t count, used = 0;
    const Segment *segments = segments_of(manager, &count);
    for (size_t i = 0; i < count; i++)
        used += segments[i].bytes;
    fprintf(out, "  %s (%s): %.3f MB in use, peak %.3f MB, limit %.3f MB\n", manager->name,
            manager->engine == SINGLE_ALLOC ? "SINGLE_ALLOC" : "MULTI_ALLOC", 1e-6 * (double)used,
            1e-6 * (double)manager->peak_bytes, 1e-6 * (double)manager->limit);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "    at %10zu %10zu bytes  %s\n", segments[i].offset, segments[i].bytes,
                segments[i].name);
}

void memory_close(MemoryManager *manager)
{
    memory_release_all(manager);
    backend_free(manager, manager->arena);
    bytes_free(&manager->segments);
}
