/* What an algorithm's hooks ask of the pass that they run in. */
#include "framework/pass.h"

#include <assert.h>
#include <xxhash.h>

static ArgumentData *argument(const Call *call, uint32_t parameter)
{
    assert(parameter < call->node->algorithm->n_parameters && call->node->buffers[parameter] != NO_INDEX);
    return &call->stream->store[call->node->buffers[parameter]];
}

static uint32_t guard_of(const Call *call, uint32_t output)
{
    const ParameterInfo *info = &call->node->algorithm->parameters[output];
    assert(!parameter_is_input(info));
    return guard_elements(call->stream, info->element_size);
}

void call_size(Call *call, uint32_t output, size_t count)
{
    ArgumentData *data = argument(call, output);
    data->layout = LAYOUT_PLAIN;
    data->shares.guard = guard_of(call, output);
    data->size = count + data->shares.guard;
}

void call_size_per_event(Call *call, uint32_t output)
{
    call_size(call, output, call->stream->n_events);
    ArgumentData *data = argument(call, output);
    data->layout = LAYOUT_PER_EVENT;
}

static void size_shares(Call *call, uint32_t output, uint32_t source, double per_unit, double fixed)
{
    const Stream *stream = call->stream;
    ArgumentData *data = argument(call, output);
    const uint32_t guard = guard_of(call, output);
    data->layout = LAYOUT_SHARES;
    data->source = source;
    /* Kernels index with 32 bits; a larger buffer is one that does not fit. */
    data->size = SIZE_MAX;
    if (per_unit < INT32_MAX && fixed < INT32_MAX) {
        data->shares = (Shares){NULL, (uint32_t)per_unit, (uint32_t)fixed + guard, guard};
        const size_t size =
            share_begin(pass_shares(stream, call->node->buffers[output], false), stream->n_events);
        data->size = size <= UINT32_MAX ? size : SIZE_MAX;
    }
}

void call_size_shares(Call *call, uint32_t output, uint32_t count)
{
    size_shares(call, output, 0, 0, count);
}

void call_size_like(Call *call, uint32_t output, uint32_t like, double factor, uint32_t extra)
{
    const ArgumentData *model = argument(call, like);
    assert(model->layout == LAYOUT_SHARES && factor >= 0);
    size_shares(call, output, model->source, ceil(factor * model->shares.per_unit),
                ceil(factor * (model->shares.stride - model->shares.guard)) + extra);
}

Context *call_context(const Call *call)
{
    return call->stream->context;
}

size_t call_count(const Call *call, uint32_t buffer)
{
    const ArgumentData *data = argument(call, buffer);
    return data->layout == LAYOUT_SHARES ? data->size : data->size - data->shares.guard;
}

Status call_launch(Call *call, const char *kernel, uint32_t n_blocks, Error *err)
{
    return wn_launch(call->stream->context, kernel, (Grid){n_blocks, call->node->block_dim}, call->parameters,
                     call->node->algorithm->parameters_size, err);
}

uint64_t *call_counters(const Call *call)
{
    return call->stream->counters + call->node->first_counter;
}

void call_digest(Call *call, uint32_t event, const void *data, size_t size)
{
    uint64_t *digest = &call->stream->digests[event];
    *digest = XXH3_64bits_withSeed(data, size, *digest);
}

Bytes *call_attachment(Call *call, uint32_t event)
{
    return &call->stream->attachments[call->stream->events[event]];
}
