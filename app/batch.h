/* A batch: some records of the input, read and verified, with the banks that the sequence needs gathered
 * into a slice in pinned memory. */
#pragma once

#include "app/geometry_check.h"
#include "formats/bank_kinds.h"
#include "framework/stream.h"

typedef struct {
    RecordPlace place;
    size_t position; /* of its record in the batch */
    uint64_t marks;  /* what gathering its banks found */
} BatchEvent;

typedef struct {
    uint32_t file;
    uint64_t offset, n_bytes;
    char cause[200];
} Damage;

typedef struct {
    uint32_t *words;
    size_t size, capacity;
    Bytes offsets; /* of uint32_t */
} Gathered;

/* Start with the first two members set, and `reader` as it asks. */
typedef struct {
    Device *device;
    uint32_t wanted; /* a bit for each BankKind */
    InputReader reader;
    const GeometryCheck *geometry_check; /* for every record, if set */

    Bytes places; /* of RecordPlace: what to load */
    Bytes records;
    Bytes events;                                                  /* of BatchEvent */
    Bytes damages;                                                 /* of Damage, in input order */
    uint32_t n_without[N_BANK_KINDS], first_without[N_BANK_KINDS]; /* events with no bank of a kind */
    Slice slice;

    Gathered gathered[N_BANK_KINDS];
    SortedBanks sorted;
    Bytes expanded;
} Batch;

Status batch_load(Batch *batch, const Input *input, Error *err);
/* Makes the slice one event without any bank. */
Status batch_load_empty_event(Batch *batch, Error *err);
const BatchEvent *batch_event(const Batch *batch, uint32_t event);
void batch_free(Batch *batch);
