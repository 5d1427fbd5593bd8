#include "framework/pass.h"

#include <stdlib.h>

enum { ROOM_FACTOR = 4, MAX_ROOM = 1 << 24, DEFAULT_JUNK = 0xA5 };

Status stream_create(const Program *program, const StreamOptions *options, Stream **out, Error *err)
{
    const Plan *plan = program->plan;
    Stream *stream = *out = malloc(sizeof *stream);
    if (!stream)
        return FAIL_NO_MEMORY(err);
    *stream = (Stream){
        .program = program,
        .plan = plan,
        .options = *options,
        .host = {"host memory", program->device, true, options->engine, options->host_limit},
        .device = {"device memory", program->device, false, options->engine, options->device_limit},
        .store = calloc(plan->n_buffers + 1, sizeof *stream->store),
        .profile = calloc(plan->n_steps + 1, sizeof *stream->profile),
        .counters = calloc(plan->n_counters + 1, sizeof *stream->counters),
    };
    if (options->engine == MULTI_ALLOC && options->junk < 0)
        stream->options.junk = DEFAULT_JUNK;
    if (!stream->store || !stream->profile || !stream->counters)
        return FAIL_NO_MEMORY(err);
    return wn_context_create(program->device, &stream->context, err);
}

void stream_destroy(Stream *stream)
{
    if (!stream)
        return;
    memory_close(&stream->host);
    memory_close(&stream->device);
    wn_context_destroy(stream->context);
    free(stream->store);
    free(stream->profile);
    free(stream->counters);
    free(stream);
}

static bool fake_shortage(Stream *stream)
{
    stream->random = stream->random * 6364136223846793005U + 1442695040888963407U;
    return stream->options.inject_failure && stream->random >> (64 - stream->options.inject_failure) == 0;
}

static void commit(const Stream *stream, uint32_t first, SliceResults *results)
{
    const size_t n_words = stream->plan->result_words;
    memcpy(results->events + first * n_words, stream->header[0],
           stream->n_events * n_words * sizeof(uint32_t));
    memcpy(results->digests + first, stream->digests, stream->n_events * sizeof(uint64_t));
    for (uint32_t i = 0; i < stream->plan->n_counters; i++)
        results->counters[i] += stream->counters[i];
}

/* Whatever an earlier slice or a failed pass attached is forgotten. */
static void clear_attachments(Stream *stream, const SliceResults *results, uint32_t first, uint32_t count)
{
    stream->attachments = results->attachments ? results->attachments + first : NULL;
    for (uint32_t event = 0; stream->attachments && event < count; event++) {
        stream->attachments[event].size = 0;
        stream->attachments[event].failed = false;
    }
}

/* A pass, repeated for as long as the arenas can grow to hold it. */
static Status attempt(Stream *stream, const Slice *slice, uint32_t first, uint32_t count, uint32_t room,
                      SliceResults *results, Error *err)
{
    for (;;) {
        clear_attachments(stream, results, first, count);
        Status status = pass_run(stream, slice, first, count, room, err);
        if (status == STATUS_OK && count > 1 && fake_shortage(stream))
            status = STATUS_NO_MEMORY;
        Error later;
        if (status == STATUS_OK) {
            commit(stream, first, results);
        } else if (wn_synchronize(stream->context, &later) != STATUS_OK && status == STATUS_NO_MEMORY) {
            status = FAIL(err, "%s", later.message);
        }
        memory_release_all(&stream->host);
        memory_release_all(&stream->device);
        if (status != STATUS_NO_MEMORY || !(memory_grow(&stream->device) || memory_grow(&stream->host)))
            return status;
    }
}

static Status run_events(Stream *stream, const Slice *slice, uint32_t first, uint32_t count, uint32_t room,
                         SliceResults *results, Error *err)
{
    const size_t n_words = stream->plan->result_words;
    const Status status =
        room > MAX_ROOM ? STATUS_NO_MEMORY : attempt(stream, slice, first, count, room, results, err);
    if (status == STATUS_NO_MEMORY && count == 1) {
        const Events event = {.results = results->events + first * n_words};
        memset(event.results, 0, n_words * sizeof(uint32_t));
        event_mark(event, 0, MARK_NO_MEMORY);
        results->digests[first] = 0;
        clear_attachments(stream, results, first, 1);
        return STATUS_OK;
    }
    if (status == STATUS_NO_MEMORY) {
        results->n_splits++;
        TRY(run_events(stream, slice, first, count / 2, room, results, err));
        return run_events(stream, slice, first + count / 2, count - count / 2, room, results, err);
    }
    TRY(status);
    for (uint32_t begin = first, end; begin < first + count; begin = end + 1) {
        for (end = begin; end < first + count && results->events[end * n_words + RESULT_NEEDS_ROOM];)
            end++;
        results->n_reruns += end - begin;
        if (end > begin)
            TRY(run_events(stream, slice, begin, end - begin, room * ROOM_FACTOR, results, err));
    }
    return STATUS_OK;
}

Status stream_run(Stream *stream, const Slice *slice, SliceResults *results, Error *err)
{
    const uint32_t most = stream->options.max_pass_events ? stream->options.max_pass_events : slice->n_events;
    results->n_splits = results->n_reruns = 0;
    for (uint32_t i = 0; i < stream->plan->n_counters; i++)
        results->counters[i] = 0;
    for (uint32_t first = 0; first < slice->n_events; first += most)
        TRY(run_events(stream, slice, first, min_u32(most, slice->n_events - first), 1, results, err));
    return STATUS_OK;
}

Status stream_rehearse(Stream *stream, const Slice *slice, SliceResults *results, Error *err)
{
    const StreamOptions options = stream->options;
    stream->options.print_memory = stream->options.profile = false;
    const Status status = stream_run(stream, slice, results, err);
    stream->options = options;
    return status;
}

const StepProfile *stream_profile(const Stream *stream)
{
    return stream->profile;
}

size_t stream_peak_bytes(const Stream *stream, bool on_host)
{
    return (on_host ? &stream->host : &stream->device)->peak_bytes;
}
