#include "framework/pass.h"

#include "base/clock.h"

#include <stdalign.h>

static size_t result_words(const Stream *stream)
{
    return (size_t)stream->n_events * stream->plan->result_words;
}

/* Only the sources in use have a row. Any row serves shares of a fixed size, and there is always one. */
uint32_t *pass_unit_offsets(const Stream *stream, uint32_t source, bool on_device)
{
    const uint32_t row = count_ones(stream->plan->sources_used & ((1U << source) - 1));
    return stream->header[on_device] + result_words(stream) + (size_t)row * (stream->n_events + 1);
}

Shares pass_shares(const Stream *stream, uint32_t buffer, bool on_device)
{
    Shares shares = stream->store[buffer].shares;
    shares.unit_offsets = pass_unit_offsets(stream, stream->store[buffer].source, on_device);
    return shares;
}

static Status fill(Stream *stream, bool on_device, void *pointer, int byte, size_t bytes, Error *err)
{
    if (on_device)
        return wn_memset_async(stream->context, pointer, byte, bytes, err);
    if (bytes)
        memset(pointer, byte, bytes);
    return STATUS_OK;
}

static Status reserve(Stream *stream, uint32_t index, StepProfile *profile, Error *err)
{
    const Buffer *buffer = &stream->plan->buffers[index];
    ArgumentData *data = &stream->store[index];
    if (data->layout == LAYOUT_UNSET)
        return FAIL(err, "set_sizes gave %s no size", data->name);
    size_t bytes;
    if (__builtin_mul_overflow(data->size, buffer->element_size, &bytes))
        bytes = SIZE_MAX;
    TRY(memory_reserve(buffer->on_device ? &stream->device : &stream->host, data->name, bytes, &data->pointer,
                       err));
    profile->bytes += bytes;
    if (stream->options.junk < 0)
        return STATUS_OK;
    return fill(stream, buffer->on_device, data->pointer, stream->options.junk, bytes, err);
}

/* Neighbouring events are read where they lie; scattered ones are gathered first. */
static Status bind_source(Stream *stream, const Slice *slice, uint32_t source, ArgumentData *data, Error *err)
{
    const uint32_t *events = stream->events, *offsets = slice->offsets[source], count = stream->n_events;
    uint32_t *rebased = pass_unit_offsets(stream, source, false);
    for (uint32_t i = 0; i < count; i++)
        rebased[i + 1] = rebased[i] + offsets[events[i] + 1] - offsets[events[i]];
    *data = (ArgumentData){data->name,        (void *)(slice->words[source] + offsets[events[0]]),
                           rebased[count],    LAYOUT_SHARES,
                           {.per_unit = 256}, source};
    if (events[count - 1] - events[0] == count - 1)
        return STATUS_OK;
    TRY(memory_reserve(&stream->host, data->name, data->size * sizeof(uint32_t), &data->pointer, err));
    for (uint32_t i = 0; i < count && data->pointer; i++)
        memcpy((uint32_t *)data->pointer + rebased[i], slice->words[source] + offsets[events[i]],
               (rebased[i + 1] - rebased[i]) * sizeof(uint32_t));
    return STATUS_OK;
}

static Status begin_pass(Stream *stream, const Slice *slice, Error *err)
{
    const Plan *plan = stream->plan;
    const uint32_t count = stream->n_events;
    const size_t n_rows = max_u32(count_ones(plan->sources_used), 1);
    const size_t bytes = (result_words(stream) + n_rows * (count + 1)) * sizeof(uint32_t);
    TRY(memory_reserve(&stream->host, "results and offsets", bytes, (void **)&stream->header[0], err));
    TRY(memory_reserve(&stream->device, "results and offsets", bytes, (void **)&stream->header[1], err));
    TRY(memory_reserve(&stream->host, "fetched results", bytes, (void **)&stream->fetched_results, err));
    TRY(memory_reserve(&stream->host, "digests", count * sizeof(uint64_t), (void **)&stream->digests, err));
    memset(stream->header[0], 0, bytes);
    memset(stream->digests, 0, count * sizeof(uint64_t));
    memset(stream->counters, 0, plan->n_counters * sizeof(uint64_t));

    for (uint32_t i = 0; i < plan->n_buffers; i++) {
        const uint32_t source = plan->buffers[i].source;
        stream->store[i] = (ArgumentData){.name = plan->buffers[i].name};
        if (source != NO_INDEX)
            TRY(bind_source(stream, slice, source, &stream->store[i], err));
    }
    /* From a copy, because host algorithms write their results while this one is still queued. */
    memcpy(stream->fetched_results, stream->header[0], bytes);
    return wn_memcpy_async(stream->context, stream->header[1], stream->fetched_results, bytes,
                           MEMCPY_HOST_TO_DEVICE, err);
}

static void bind_buffer(const Call *call, uint32_t parameter)
{
    const ParameterInfo *info = &call->node->algorithm->parameters[parameter];
    const uint32_t buffer = call->node->buffers[parameter];
    const Shares shares = pass_shares(call->stream, buffer, parameter_on_device(info));
    memcpy((char *)call->parameters + info->offset, &call->stream->store[buffer].pointer, sizeof(void *));
    memcpy((char *)call->parameters + info->shares_offset, &shares, sizeof shares);
}

static Status make_outputs(const Call *call, StepProfile *profile, Error *err)
{
    Stream *stream = call->stream;
    const Node *node = call->node;
    /* A filter leaves events out, and their counts must then read 0. */
    const bool skips_events = node->list != NO_INDEX;
    for (uint32_t i = 0; i < node->algorithm->n_parameters; i++) {
        const ParameterInfo *info = &node->algorithm->parameters[i];
        if (node->buffers[i] == NO_INDEX || parameter_is_input(info))
            continue;
        TRY(reserve(stream, node->buffers[i], profile, err));
        bind_buffer(call, i);
        const ArgumentData *data = &stream->store[node->buffers[i]];
        if (skips_events && data->layout == LAYOUT_PER_EVENT)
            TRY(fill(stream, parameter_on_device(info), data->pointer, 0,
                     stream->n_events * info->element_size, err));
    }
    return STATUS_OK;
}

static Status run_node(Stream *stream, uint32_t index, uint32_t step, StepProfile *profile, Error *err)
{
    const Node *node = &stream->plan->nodes[index];
    const Algorithm *algorithm = node->algorithm;
    alignas(max_align_t) char parameters[MAX_PARAMETER_BYTES];
    Call call = {stream, node, (Parameters *)parameters};
    const Events events = {node->list == NO_INDEX ? NULL : stream->store[node->list].pointer,
                           stream->header[node->on_device],
                           stream->plan->result_words,
                           stream->n_events,
                           stream->room,
                           step + 1};
    memcpy(parameters, stream->program->parameters[index], algorithm->parameters_size);
    memcpy(parameters, &events, sizeof events);
    for (uint32_t i = 0; i < algorithm->n_parameters; i++)
        if (parameter_is_input(&algorithm->parameters[i]) && node->buffers[i] != NO_INDEX)
            bind_buffer(&call, i);
    if (algorithm->set_sizes)
        algorithm->set_sizes(&call, call.parameters);
    TRY(make_outputs(&call, profile, err));

    guards_forbid(stream, node, true);
    const Status status = algorithm->run ? algorithm->run(&call, call.parameters, err)
                                         : call_launch(&call, algorithm->name, stream->n_events, err);
    guards_forbid(stream, node, false);
    if (status != STATUS_OK || stream->options.engine != MULTI_ALLOC)
        return status;
    TRY(wn_synchronize(stream->context, err));
    return guards_check(stream, node, err);
}

static Status copy_buffer(Stream *stream, uint32_t index, StepProfile *profile, Error *err)
{
    const Buffer *buffer = &stream->plan->buffers[index];
    const ArgumentData *original = &stream->store[buffer->original];
    ArgumentData *copy = &stream->store[index];
    *copy = *original;
    TRY(reserve(stream, index, profile, err));
    TRY(wn_memcpy_async(stream->context, copy->pointer, original->pointer, copy->size * buffer->element_size,
                        buffer->on_device ? MEMCPY_HOST_TO_DEVICE : MEMCPY_DEVICE_TO_HOST, err));
    /* This engine really frees the original. */
    return stream->options.engine == MULTI_ALLOC ? wn_synchronize(stream->context, err) : STATUS_OK;
}

static Status wait_for_results(Stream *stream, Error *err)
{
    const size_t n_words = result_words(stream);
    TRY(wn_memcpy_async(stream->context, stream->fetched_results, stream->header[1],
                        n_words * sizeof(uint32_t), MEMCPY_DEVICE_TO_HOST, err));
    TRY(wn_synchronize(stream->context, err));
    uint32_t *results = stream->header[0];
    for (size_t i = 0; i < n_words; i += stream->plan->result_words) {
        const uint32_t *fetched = stream->fetched_results + i;
        results[i + RESULT_NEEDS_ROOM] = max_u32(results[i + RESULT_NEEDS_ROOM], fetched[RESULT_NEEDS_ROOM]);
        for (uint32_t word = RESULT_MARKS; word < stream->plan->result_words; word++)
            results[i + word] |= fetched[word];
    }
    return STATUS_OK;
}

static Status run_step(Stream *stream, uint32_t s, StepProfile *profile, Error *err)
{
    const Step *step = &stream->plan->steps[s];
    if (step->kind == STEP_WAIT)
        return wait_for_results(stream, err);
    if (step->kind == STEP_COPY)
        return copy_buffer(stream, step->index, profile, err);
    TRY_AT(run_node(stream, step->index, s, profile, err), err, "%s", stream->plan->nodes[step->index].name);
    return STATUS_OK;
}

static Status run_step_timed(Stream *stream, uint32_t s, Error *err)
{
    const Step *step = &stream->plan->steps[s];
    const bool on_host = step->kind == STEP_RUN && !stream->plan->nodes[step->index].on_device;
    StepProfile taken = {0};
    TRY(wn_timer_start(stream->context, err));
    const double started = clock_seconds();
    TRY(run_step(stream, s, &taken, err));
    taken.seconds = clock_seconds() - started;
    if (!on_host)
        TRY(wn_timer_stop(stream->context, &taken.seconds, err));
    StepProfile *total = &stream->profile[s];
    total->seconds += taken.seconds;
    total->bytes = taken.bytes > total->bytes ? taken.bytes : total->bytes;
    return STATUS_OK;
}

static void print_memory(const Stream *stream, const Node *node)
{
    flockfile(stdout);
    printf("Memory after %s, for %u events:\n", node->name, stream->n_events);
    memory_print(&stream->device, stdout);
    memory_print(&stream->host, stdout);
    funlockfile(stdout);
}

Status pass_run(Stream *stream, Part part, Error *err)
{
    const Plan *plan = stream->plan;
    stream->events = part.events;
    stream->n_events = part.count;
    stream->room = part.room;
    TRY(begin_pass(stream, part.slice, err));
    for (uint32_t s = 0; s < plan->n_steps; s++) {
        StepProfile unused = {0};
        TRY(stream->options.profile ? run_step_timed(stream, s, err) : run_step(stream, s, &unused, err));
        if (stream->options.print_memory && plan->steps[s].kind == STEP_RUN)
            print_memory(stream, &plan->nodes[plan->steps[s].index]);
        for (uint32_t i = 0; i < plan->n_buffers; i++)
            if (plan->buffers[i].last_step == s && plan->buffers[i].source == NO_INDEX)
                memory_release(plan->buffers[i].on_device ? &stream->device : &stream->host,
                               stream->store[i].pointer);
    }
    return STATUS_OK;
}
