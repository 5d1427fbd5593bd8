#include "app/workers.h"

#include "base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Unless it is replayed, a batch ends early at this size: records with truth are large. */
enum { MAX_BATCH_BYTES = 64 << 20 };
enum { STATUS_SECONDS = 5 };

typedef struct {
    const Work *work;
    Batch replayed;

    pthread_mutex_t input_lock;
    uint64_t n_tickets, n_claimed, repetition;

    pthread_mutex_t stream_lock;
    pthread_cond_t stream_freed;
    bool *stream_is_taken;

    pthread_mutex_t lock; /* for the ledger and the rest */
    pthread_cond_t turn_passed, worker_ended;
    uint64_t turn;
    uint32_t n_running;
    Status status;
    Error error;
    atomic_bool failed;
} Crew;

typedef struct {
    Crew *crew;
    uint32_t index;
    pthread_t thread;
    Batch batch;
    Verdicts verdicts;
    Error error;
} Worker;

static Batch empty_batch(const Work *work)
{
    return (Batch){
        work->program->device, work->program->plan->sources_used, {.descriptor = -1}, work->geometry_check};
}

static bool should_stop(const Crew *crew)
{
    return crew->failed || *crew->work->interrupted;
}

static Status claim_places(Crew *crew, Batch *batch, Error *err)
{
    const Work *work = crew->work;
    batch->places.size = 0;
    while (batch->places.size == 0 && crew->repetition < work->repetitions && !should_stop(crew)) {
        const uint64_t left = work->max_events ? work->max_events - crew->n_claimed : UINT64_MAX;
        TRY(input_claim(work->input, left < work->slice_events ? left : work->slice_events,
                        work->replay ? SIZE_MAX : MAX_BATCH_BYTES, &batch->places, err));
        crew->n_claimed += batch->places.size / sizeof(RecordPlace);
        if (batch->places.size == 0) {
            input_rewind(work->input);
            crew->n_claimed = 0;
            if (++crew->repetition == work->repetitions && work->announce)
                puts("Input complete");
        }
    }
    return STATUS_OK;
}

/* Tries its own first, whose memory may still be in this core's cache. */
static uint32_t take_stream(Crew *crew, uint32_t preferred)
{
    const uint32_t count = crew->work->n_streams;
    pthread_mutex_lock(&crew->stream_lock);
    for (;; pthread_cond_wait(&crew->stream_freed, &crew->stream_lock)) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t stream = (preferred + i) % count;
            if (!crew->stream_is_taken[stream]) {
                crew->stream_is_taken[stream] = true;
                pthread_mutex_unlock(&crew->stream_lock);
                return stream;
            }
        }
    }
}

static void return_stream(Crew *crew, uint32_t stream)
{
    pthread_mutex_lock(&crew->stream_lock);
    crew->stream_is_taken[stream] = false;
    pthread_cond_signal(&crew->stream_freed);
    pthread_mutex_unlock(&crew->stream_lock);
}

static Status decide(Worker *worker, const Batch *batch)
{
    Crew *crew = worker->crew;
    TRY(verdicts_prepare(&worker->verdicts, batch->slice.n_events, &worker->error));
    const uint32_t stream = take_stream(crew, worker->index);
    const Status status =
        stream_run(crew->work->streams[stream], &batch->slice, &worker->verdicts.results, &worker->error);
    return_stream(crew, stream);
    TRY(status);
    verdicts_add_marks(&worker->verdicts, batch);
    return crew->work->ledger->output
               ? verdicts_write_records(&worker->verdicts, batch, crew->work->program->key, &worker->error)
               : STATUS_OK;
}

/* A failure takes effect in its turn too, so that all batches before it are kept, and none after. */
static void take_turn(Worker *worker, const Batch *batch, uint64_t ticket, bool is_repeat, Status status)
{
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->work->replay && crew->turn != ticket)
        pthread_cond_wait(&crew->turn_passed, &crew->lock);
    if (!crew->failed && status == STATUS_OK)
        status = ledger_enter(crew->work->ledger, batch, &worker->verdicts,
                              crew->work->replay ? crew->turn > 0 : is_repeat, &worker->error);
    if (!crew->failed && status != STATUS_OK) {
        crew->status = status;
        crew->error = worker->error;
        crew->failed = true;
    }
    crew->turn++;
    pthread_cond_broadcast(&crew->turn_passed);
    pthread_mutex_unlock(&crew->lock);
}

static bool work_on_next_batch(Worker *worker)
{
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->input_lock);
    Status status = claim_places(crew, &worker->batch, &worker->error);
    const bool has_work = status != STATUS_OK || worker->batch.places.size > 0;
    const bool is_repeat = crew->repetition > 0;
    const uint64_t ticket = crew->n_tickets;
    crew->n_tickets += has_work;
    pthread_mutex_unlock(&crew->input_lock);
    if (!has_work)
        return false;
    if (status == STATUS_OK)
        status = batch_load(&worker->batch, crew->work->input, &worker->error);
    if (status == STATUS_OK)
        status = decide(worker, &worker->batch);
    take_turn(worker, &worker->batch, ticket, is_repeat, status);
    return true;
}

static void *worker_main(void *argument)
{
    Worker *worker = argument;
    Crew *crew = worker->crew;
    if (crew->work->replay) {
        for (uint64_t i = 0; i < crew->work->repetitions && !should_stop(crew); i++)
            take_turn(worker, &crew->replayed, 0, false, decide(worker, &crew->replayed));
    } else {
        while (work_on_next_batch(worker)) {
        }
    }
    pthread_mutex_lock(&crew->lock);
    crew->n_running--;
    pthread_cond_signal(&crew->worker_ended);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Before the clock starts, as Allen reserves its memory before it does. */
static Status prepare_replay(Crew *crew, Verdicts *verdicts, Error *err)
{
    const Work *work = crew->work;
    TRY(claim_places(crew, &crew->replayed, err));
    TRY(batch_load(&crew->replayed, work->input, err));
    Slice rehearsed = crew->replayed.slice;
    if (!wn_device_info(work->program->device)->is_gpu)
        rehearsed.n_events = min_u32(rehearsed.n_events, 1); /* its memory costs nothing to get */
    TRY(verdicts_prepare(verdicts, rehearsed.n_events, err));
    for (uint32_t i = 0; i < work->n_streams; i++)
        TRY(stream_rehearse(work->streams[i], &rehearsed, &verdicts->results, err));
    return STATUS_OK;
}

static void watch(Crew *crew, double started)
{
    const Ledger *ledger = crew->work->ledger;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STATUS_SECONDS;
    while (crew->n_running > 0) {
        if (pthread_cond_timedwait(&crew->worker_ended, &crew->lock, &deadline) != ETIMEDOUT)
            continue;
        deadline.tv_sec += STATUS_SECONDS;
        if (!crew->work->print_status)
            continue;
        const double seconds = clock_seconds() - started;
        printf("Processed %7li events at a rate of %8.2f events/s\n", (long)ledger_processed(ledger),
               (double)ledger_processed(ledger) / seconds);
        printf("Output %7lu events at a rate of %8.2f events/s\n", (unsigned long)ledger->n_selected,
               (double)ledger->n_selected / seconds);
        fflush(stdout);
    }
}

static Status run_crew(Crew *crew, Worker *workers, double *seconds, Error *err)
{
    const Work *work = crew->work;
    for (uint32_t i = 0; i < work->n_workers; i++)
        workers[i] = (Worker){crew, i, .batch = empty_batch(work), .verdicts = {work->program->plan}};
    if (work->replay)
        TRY(prepare_replay(crew, &workers[0].verdicts, err));
    if (work->announce)
        puts("Starting timer for throughput measurement");
    fflush(stdout);

    const double started = clock_seconds();
    uint32_t n_started = 0;
    pthread_mutex_lock(&crew->lock);
    for (; n_started < work->n_workers; n_started++, crew->n_running++) {
        const int refused =
            pthread_create(&workers[n_started].thread, NULL, worker_main, &workers[n_started]);
        if (refused) {
            crew->status = FAIL(&crew->error, "cannot start thread %u: %s", n_started + 1, strerror(refused));
            crew->failed = true;
            break;
        }
    }
    watch(crew, started);
    pthread_mutex_unlock(&crew->lock);
    *seconds = clock_seconds() - started;
    for (uint32_t i = 0; i < n_started; i++)
        pthread_join(workers[i].thread, NULL);
    *err = crew->error;
    return crew->status;
}

Status workers_run(const Work *work, double *seconds, Error *err)
{
    Crew crew = {
        .work = work,
        .replayed = empty_batch(work),
        .input_lock = PTHREAD_MUTEX_INITIALIZER,
        .stream_lock = PTHREAD_MUTEX_INITIALIZER,
        .stream_freed = PTHREAD_COND_INITIALIZER,
        .stream_is_taken = calloc(work->n_streams, sizeof(bool)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .worker_ended = PTHREAD_COND_INITIALIZER,
    };
    Worker *workers = calloc(work->n_workers, sizeof *workers);
    *seconds = 0;
    const bool allocated = workers && crew.stream_is_taken;
    const Status status = allocated ? run_crew(&crew, workers, seconds, err) : FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; allocated && i < work->n_workers; i++) {
        batch_free(&workers[i].batch);
        verdicts_free(&workers[i].verdicts);
    }
    batch_free(&crew.replayed);
    free(workers);
    free(crew.stream_is_taken);
    return status;
}
