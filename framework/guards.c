/* An overrun usually lands in the next event's share, where no sanitizer sees it. So MULTI_ALLOC leaves a
 * guard of junk after every share and every buffer, and looks at it after the algorithm has run. */
#include "framework/pass.h"

#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { GUARD_BYTES = 128 };

uint32_t guard_elements(const Stream *stream, size_t element_size)
{
    return stream->options.engine == MULTI_ALLOC ? (uint32_t)((GUARD_BYTES + element_size - 1) / element_size)
                                                 : 0;
}

typedef struct {
    size_t begin, end; /* in bytes */
} Guard;

static uint32_t guard_count(const Stream *stream, uint32_t buffer)
{
    const ArgumentData *data = &stream->store[buffer];
    return data->shares.guard == 0 ? 0 : data->layout == LAYOUT_SHARES ? stream->n_events : 1;
}

static Guard guard_after(const Stream *stream, uint32_t buffer, uint32_t event)
{
    const ArgumentData *data = &stream->store[buffer];
    const size_t element_size = stream->plan->buffers[buffer].element_size;
    if (data->layout != LAYOUT_SHARES)
        return (Guard){(data->size - data->shares.guard) * element_size, data->size * element_size};
    const Shares shares = pass_shares(stream, buffer, false);
    return (Guard){(share_begin(shares, event) + share_capacity(shares, event)) * element_size,
                   share_begin(shares, event + 1) * element_size};
}

void guards_forbid(const Stream *stream, const Node *node, bool forbidden)
{
    const bool on_cpu = strcmp(wn_device_info(stream->program->device)->backend, "cpu") == 0;
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const uint32_t buffer = node->buffers[i];
        if (buffer == NO_INDEX || (stream->plan->buffers[buffer].on_device && !on_cpu))
            continue;
        for (uint32_t event = 0; event < guard_count(stream, buffer); event++) {
            const Guard guard = guard_after(stream, buffer, event);
            const char *start = (const char *)stream->store[buffer].pointer + guard.begin;
            if (forbidden) // NOLINT(bugprone-branch-clone): they differ under the sanitizer
                ASAN_POISON_MEMORY_REGION(start, guard.end - guard.begin);
            else
                ASAN_UNPOISON_MEMORY_REGION(start, guard.end - guard.begin);
        }
    }
}

static Status check_bytes(const Stream *stream, uint32_t buffer, const uint8_t *bytes, Error *err)
{
    const ArgumentData *data = &stream->store[buffer];
    for (uint32_t event = 0; event < guard_count(stream, buffer); event++) {
        const Guard guard = guard_after(stream, buffer, event);
        for (size_t i = guard.begin; i < guard.end; i++) {
            if (bytes[i] == stream->options.junk)
                continue;
            const size_t distance = (i - guard.begin) / stream->plan->buffers[buffer].element_size + 1;
            if (data->layout == LAYOUT_SHARES)
                return FAIL(err, "wrote %zu element(s) past the share of event %u in %s", distance, event,
                            data->name);
            return FAIL(err, "wrote %zu element(s) past the end of %s", distance, data->name);
        }
    }
    return STATUS_OK;
}

static Status check_buffer(const Stream *stream, uint32_t buffer, Error *err)
{
    const ArgumentData *data = &stream->store[buffer];
    if (!stream->plan->buffers[buffer].on_device)
        return check_bytes(stream, buffer, data->pointer, err);
    const size_t bytes = data->size * stream->plan->buffers[buffer].element_size;
    uint8_t *copy = malloc(bytes);
    if (!copy)
        return FAIL_NO_MEMORY(err);
    Status status =
        wn_memcpy(stream->program->device, copy, data->pointer, bytes, MEMCPY_DEVICE_TO_HOST, err);
    if (status == STATUS_OK)
        status = check_bytes(stream, buffer, copy, err);
    free(copy);
    return status;
}

Status guards_check(const Stream *stream, const Node *node, Error *err)
{
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++)
        if (node->buffers[i] != NO_INDEX && !parameter_is_input(&node->algorithm->parameters[i]))
            TRY(check_buffer(stream, node->buffers[i], err));
    return STATUS_OK;
}
