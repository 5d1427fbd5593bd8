#include "app/batch.h"

#include "formats/checksum.h"

#include <inttypes.h>
#include <stdlib.h>

/* Records are read, verified and gathered this many at a time, while they are in the cache. */
enum { GROUP = 64 };

static Status make_room(Batch *batch, Gathered *gathered, size_t n_words, Error *err)
{
    const size_t needed = gathered->size + n_words;
    if (needed <= gathered->capacity)
        return STATUS_OK;
    if (needed > UINT32_MAX)
        return FAIL(err, "a slice holds more than 16 GiB of one kind of bank: lower --events-per-slice");
    /* Pinning is slow, so guess the whole slice's size from the events so far. */
    const size_t n_done = batch->slice.n_events + 1, n_places = batch->places.size / sizeof(RecordPlace);
    const size_t factor = n_places / n_done < 32 ? n_places / n_done + 1 : 32;
    const size_t capacity = needed * (n_done < GROUP / 2 ? 4 : factor) + needed / 4;
    void *words;
    TRY(wn_malloc_host(batch->device, &words, capacity * sizeof(uint32_t), err));
    if (gathered->size)
        memcpy(words, gathered->words, gathered->size * sizeof(uint32_t));
    wn_free_host(batch->device, gathered->words);
    gathered->words = words;
    gathered->capacity = capacity;
    return STATUS_OK;
}

static void begin_slice(Batch *batch)
{
    batch->records.size = batch->events.size = batch->damages.size = 0;
    batch->slice.n_events = 0;
    for (int kind = 0; kind < N_BANK_KINDS; kind++) {
        batch->n_without[kind] = 0;
        batch->gathered[kind].size = batch->gathered[kind].offsets.size = 0;
        BYTES_PUT(&batch->gathered[kind].offsets, uint32_t, 0);
    }
}

static Status end_slice(Batch *batch, Error *err)
{
    bool failed = batch->events.failed || batch->damages.failed;
    for (int kind = 0; kind < N_BANK_KINDS; kind++) {
        batch->slice.words[kind] = batch->gathered[kind].words;
        batch->slice.offsets[kind] = (const uint32_t *)batch->gathered[kind].offsets.data;
        failed |= batch->gathered[kind].offsets.failed;
    }
    return failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

static Status gather_sorted(Batch *batch, Error *err)
{
    for (BankKind kind = 0; kind < N_BANK_KINDS; kind++) {
        if (!(batch->wanted >> kind & 1))
            continue;
        Gathered *gathered = &batch->gathered[kind];
        const size_t n_words = banks_packed_words(&batch->sorted, kind);
        TRY(make_room(batch, gathered, n_words, err));
        banks_pack(&batch->sorted, kind, gathered->words + gathered->size);
        gathered->size += n_words;
        BYTES_PUT(&gathered->offsets, uint32_t, (uint32_t)gathered->size);
        if (banks_count(&batch->sorted, kind) == 0 && batch->n_without[kind]++ == 0)
            batch->first_without[kind] = batch->slice.n_events;
    }
    batch->slice.n_events++;
    return STATUS_OK;
}

static void add_damage(Batch *batch, const RecordPlace *place, const char *cause)
{
    Damage damage = {place->file, place->offset, place->damage ? place->n_skipped : place->header.size};
    snprintf(damage.cause, sizeof damage.cause, "%s", cause);
    bytes_append(&batch->damages, &damage, sizeof damage);
}

/* STATUS_FAILED means that the record is damaged. */
static Status sort_record(Batch *batch, const BatchEvent *event, uint32_t checksum, Error *err)
{
    const MdfHeader *header = &event->place.header;
    if (event->place.damage)
        return FAIL(err, "%s", event->place.damage);
    if (header->checksum != 0 && header->checksum != checksum)
        return FAIL(err, "the record's checksum is %08x, but its header says %08x", checksum,
                    header->checksum);
    if (header->holds_mep)
        return FAIL(err, "the record holds a MEP packet, which winnow cannot read yet");
    Cursor body;
    TRY_AT(mdf_body(batch->records.data + event->position, header, &batch->expanded, &body, err), err,
           "the record");
    TRY_AT(banks_sort(&batch->sorted, body, batch->wanted, err), err, "the record");
    return STATUS_OK;
}

/* Neighbouring records are read in one call. */
static Status read_group(Batch *batch, const Input *input, BatchEvent *events, size_t count, Error *err)
{
    for (size_t begin = 0, end; begin < count; begin = end) {
        const RecordPlace *first = &events[begin].place;
        size_t size = 0;
        for (end = begin; end < count && !events[end].place.damage && events[end].place.file == first->file;
             end++) {
            events[end].position = batch->records.size + size;
            size += events[end].place.header.size;
        }
        uint8_t *room = bytes_extend(&batch->records, size);
        if (!room)
            return FAIL_NO_MEMORY(err);
        TRY(input_read(input, &batch->reader, first->file, first->offset, room, size, err));
        end += end == begin;
    }
    return STATUS_OK;
}

static Status load_group(Batch *batch, const Input *input, const RecordPlace *places, size_t count,
                         Error *err)
{
    BatchEvent events[GROUP];
    ChecksumJob jobs[GROUP];
    for (size_t i = 0; i < count; i++)
        events[i] = (BatchEvent){.place = places[i]};
    TRY(read_group(batch, input, events, count, err));
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (ChecksumJob){batch->records.data, 0, 0};
        if (!places[i].damage && places[i].header.checksum != 0)
            jobs[i] = (ChecksumJob){batch->records.data + events[i].position + MDF_CHECKSUM_FROM,
                                    places[i].header.size - MDF_CHECKSUM_FROM, 0};
    }
    checksum_many(jobs, count);
    for (size_t i = 0; i < count; i++) {
        const Status status = sort_record(batch, &events[i], jobs[i].checksum, err);
        if (status == STATUS_FAILED) {
            add_damage(batch, &places[i], err->message);
            continue;
        }
        TRY(status);
        if (batch->geometry_check)
            TRY_AT(geometry_check_record(batch->geometry_check,
                                         batch->sorted.has_stamp ? &batch->sorted.stamp : NULL, err),
                   err, "%s: byte %" PRIu64, input->paths[places[i].file], places[i].offset);
        events[i].marks = batch->sorted.marks;
        bytes_append(&batch->events, &events[i], sizeof events[i]);
        TRY(gather_sorted(batch, err));
    }
    return STATUS_OK;
}

Status batch_load(Batch *batch, const Input *input, Error *err)
{
    const RecordPlace *places = (const RecordPlace *)batch->places.data;
    const size_t count = batch->places.size / sizeof *places;
    begin_slice(batch);
    for (size_t first = 0; first < count; first += GROUP)
        TRY(load_group(batch, input, places + first, count - first < GROUP ? count - first : GROUP, err));
    return end_slice(batch, err);
}

Status batch_load_empty_event(Batch *batch, Error *err)
{
    begin_slice(batch);
    TRY(banks_sort(&batch->sorted, cursor_over("", 0), batch->wanted, err));
    TRY(gather_sorted(batch, err));
    return end_slice(batch, err);
}

const BatchEvent *batch_event(const Batch *batch, uint32_t event)
{
    return (const BatchEvent *)batch->events.data + event;
}

void batch_free(Batch *batch)
{
    input_reader_close(&batch->reader);
    for (int kind = 0; kind < N_BANK_KINDS; kind++) {
        wn_free_host(batch->device, batch->gathered[kind].words);
        bytes_free(&batch->gathered[kind].offsets);
    }
    banks_free(&batch->sorted);
    Bytes *all[] = {&batch->places, &batch->records, &batch->events, &batch->damages, &batch->expanded};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bytes_free(all[i]);
}
