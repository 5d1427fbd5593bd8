/* A pass: one run of the plan's steps over part of a slice. For the framework's own use. */
#pragma once

#include "framework/stream.h"

/* The store has one for each buffer of the plan. */
typedef struct {
    const char *name;
    void *pointer;
    size_t size; /* in elements, guards included */
    enum { LAYOUT_UNSET, LAYOUT_PLAIN, LAYOUT_PER_EVENT, LAYOUT_SHARES } layout;
    Shares shares;   /* without unit_offsets, which differ between host and device */
    uint32_t source; /* whose words are the shares' units */
} ArgumentData;

struct Stream {
    const Program *program;
    const Plan *plan;
    StreamOptions options;
    Context *context;
    MemoryManager host, device;
    ArgumentData *store;
    StepProfile *profile;
    uint64_t *counters; /* of this pass */
    uint64_t random;
    Bytes event_list;

    /* The pass in progress. Its header is every event's results, then each source's offsets. */
    const uint32_t *events; /* their places in the slice */
    uint32_t n_events, room;
    uint32_t *header[2]; /* on the host and on the device */
    uint32_t *fetched_results;
    uint64_t *digests;
    Bytes *attachments; /* the caller's, for the whole slice */
};

struct Call {
    Stream *stream;
    const Node *node;
    Parameters *parameters;
};

/* Some events of a slice, in ascending order. */
typedef struct {
    const Slice *slice;
    uint32_t *events;
    uint32_t count, room;
} Part;

/* Leaves the results in stream->header[0], and memory reserved. After a failure, work may still be queued. */
Status pass_run(Stream *stream, Part part, Error *err);

/* A source's offsets within the pass. */
uint32_t *pass_unit_offsets(const Stream *stream, uint32_t source, bool on_device);
/* How a buffer is divided, for use on the host or on the device. */
Shares pass_shares(const Stream *stream, uint32_t buffer, bool on_device);

/* guards.c: catches writes past a buffer, or past an event's share of one. */
uint32_t guard_elements(const Stream *stream, size_t element_size);
/* Tells AddressSanitizer, where it is built in, so that reads are caught too. */
void guards_forbid(const Stream *stream, const Node *node, bool forbidden);
Status guards_check(const Stream *stream, const Node *node, Error *err);
