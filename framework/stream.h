/* A stream runs a program on slices of events, one slice at a time, with its own context and memory.
 * Whatever the limits, an event's result is the same: a slice that does not fit is split, and events that
 * ran out of room are run again with more. */
#pragma once

#include "framework/program.h"
#include "memory/manager.h"

typedef struct {
    MallocEngine engine; /* MULTI_ALLOC also fills new memory with junk, and checks for overruns */
    size_t device_limit, host_limit;
    uint32_t max_pass_events; /* a slice is run in passes of at most this many; 0 for no limit */
    uint32_t inject_failure;  /* if not 0, fake a shortage of memory in one pass of 2^this */
    int junk;                 /* a byte to fill new memory with, or -1 */
    bool print_memory, profile;
} StreamOptions;

/* The raw data of some events, best in pinned memory. Event e has words offsets[e] .. offsets[e + 1] - 1. */
typedef struct {
    uint32_t n_events;
    const uint32_t *words[MAX_SOURCES], *offsets[MAX_SOURCES];
} Slice;

/* The caller supplies the arrays. */
typedef struct {
    uint32_t *events;   /* plan->result_words for each event, as framework/events.h lays them out */
    uint64_t *digests;  /* one for each event */
    uint64_t *counters; /* plan->n_counters */
    Bytes *attachments; /* one for each event: see call_attachment. May be NULL if no algorithm calls it */
    uint64_t n_splits, n_reruns;
} SliceResults;

typedef struct {
    double seconds;
    size_t bytes; /* the most that the step's outputs took in one pass */
} StepProfile;

typedef struct Stream Stream;

Status stream_create(const Program *program, const StreamOptions *options, Stream **out, Error *err);
void stream_destroy(Stream *stream);
/* Overwrites the results. An event that does not fit even alone gets MARK_NO_MEMORY and nothing else. */
Status stream_run(Stream *stream, const Slice *slice, SliceResults *results, Error *err);
/* As stream_run, but leaves no trace in the profile and prints nothing. It lets the arenas reach their size.
 */
Status stream_rehearse(Stream *stream, const Slice *slice, SliceResults *results, Error *err);

/* One for each step of the plan. */
const StepProfile *stream_profile(const Stream *stream);
size_t stream_peak_bytes(const Stream *stream, bool on_host);
