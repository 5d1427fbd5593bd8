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
    bytes_free(&stream->event_list);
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

static uint32_t *words_of(const Stream *stream, const SliceResults *results, uint32_t event)
{
    return results->events + (size_t)event * stream->plan->result_words;
}

static void commit(const Stream *stream, SliceResults *results)
{
    const size_t n_words = stream->plan->result_words;
    for (uint32_t i = 0; i < stream->n_events; i++) {
        memcpy(words_of(stream, results, stream->events[i]), stream->header[0] + i * n_words,
               n_words * sizeof(uint32_t));
        results->digests[stream->events[i]] = stream->digests[i];
    }
    for (uint32_t i = 0; i < stream->plan->n_counters; i++)
        results->counters[i] += stream->counters[i];
}

/* Whatever an earlier slice or a failed pass attached is forgotten. */
static void clear_attachments(const Stream *stream, Part part)
{
    for (uint32_t i = 0; stream->attachments && i < part.count; i++) {
        stream->attachments[part.events[i]].size = 0;
        stream->attachments[part.events[i]].failed = false;
    }
}

/* A pass, repeated for as long as the arenas can grow to hold it. */
static Status attempt(Stream *stream, Part part, SliceResults *results, Error *err)
{
    for (;;) {
        clear_attachments(stream, part);
        Status status = pass_run(stream, part, err);
        if (status == STATUS_OK && part.count > 1 && fake_shortage(stream))
            status = STATUS_NO_MEMORY;
        Error later;
        if (status == STATUS_OK) {
            commit(stream, results);
        } else if (wn_synchronize(stream->context, &later) != STATUS_OK && status == STATUS_NO_MEMORY) {
            status = FAIL(err, "%s", later.message);
        }
        memory_release_all(&stream->host);
        memory_release_all(&stream->device);
        if (status != STATUS_NO_MEMORY || !(memory_grow(&stream->device) || memory_grow(&stream->host)))
            return status;
    }
}

/* Uses up the part's list of events. */
static Status run_part(Stream *stream, Part part, SliceResults *results, Error *err)
{
    const Status status = part.room > MAX_ROOM ? STATUS_NO_MEMORY : attempt(stream, part, results, err);
    if (status == STATUS_NO_MEMORY && part.count == 1) {
        const Events event = {.results = words_of(stream, results, part.events[0])};
        memset(event.results, 0, stream->plan->result_words * sizeof(uint32_t));
        event_mark(event, 0, MARK_NO_MEMORY);
        results->digests[part.events[0]] = 0;
        clear_attachments(stream, part);
        return STATUS_OK;
    }
    if (status == STATUS_NO_MEMORY) {
        const uint32_t half = part.count / 2;
        results->n_splits++;
        TRY(run_part(stream, (Part){part.slice, part.events, half, part.room}, results, err));
        return run_part(stream, (Part){part.slice, part.events + half, part.count - half, part.room}, results,
                        err);
    }
    TRY(status);
    /* All in one pass: on a GPU a pass takes as long for one event as for hundreds. */
    Part again = {part.slice, part.events, 0, part.room * ROOM_FACTOR};
    for (uint32_t i = 0; i < part.count; i++)
        if (words_of(stream, results, part.events[i])[RESULT_NEEDS_ROOM])
            again.events[again.count++] = part.events[i];
    results->n_reruns += again.count;
    return again.count ? run_part(stream, again, results, err) : STATUS_OK;
}

Status stream_run(Stream *stream, const Slice *slice, SliceResults *results, Error *err)
{
    const uint32_t most = stream->options.max_pass_events ? stream->options.max_pass_events : slice->n_events;
    results->n_splits = results->n_reruns = 0;
    for (uint32_t i = 0; i < stream->plan->n_counters; i++)
        results->counters[i] = 0;
    stream->attachments = results->attachments;
    stream->event_list.size = 0;
    uint32_t *events = bytes_extend(&stream->event_list, most * sizeof *events);
    if (!events)
        return FAIL_NO_MEMORY(err);
    for (uint32_t first = 0; first < slice->n_events; first += most) {
        const Part part = {slice, events, min_u32(most, slice->n_events - first), 1};
        for (uint32_t i = 0; i < part.count; i++)
            events[i] = first + i;
        TRY(run_part(stream, part, results, err));
    }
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
