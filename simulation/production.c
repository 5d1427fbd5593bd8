/* Each thread takes the next few events, simulates them, and waits for its turn to write. */
#include "simulation/production.h"

#include "formats/mdf.h"

#include <pthread.h>
#include <stdlib.h>

/* Enough for their checksums to be computed side by side. */
enum { EVENTS_PER_BATCH = 16 };

typedef struct {
    const Production *production;
    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t turn;
    uint64_t n_taken, n_written;
    Status status;
    Error *err;
} Team;

typedef struct {
    uint64_t first, count;
} Batch;

/* It is empty when all are taken, and after a failure. */
static Batch take_batch(Team *team)
{
    pthread_mutex_lock(&team->lock);
    const uint64_t left = team->status == STATUS_OK ? team->production->n_events - team->n_taken : 0;
    const Batch batch = {team->n_taken, left < EVENTS_PER_BATCH ? left : EVENTS_PER_BATCH};
    team->n_taken += batch.count;
    pthread_mutex_unlock(&team->lock);
    return batch;
}

static Status simulate_batch(const Production *production, Batch batch, Workbench *bench, Bytes *records,
                             Error *err)
{
    if (!bench)
        return FAIL_NO_MEMORY(err);
    records->size = 0;
    for (uint64_t i = 0; i < batch.count; i++)
        TRY(simulator_event(production->simulator, production->first_event + batch.first + i, bench, records,
                            err));
    mdf_records_seal(records);
    return STATUS_OK;
}

static Status write_batch(Team *team, Batch batch, const Bytes *records)
{
    const Production *production = team->production;
    TRY(output_file_write(production->output, records->data, records->size, team->err));
    team->n_written += batch.count;
    return production->progress(team->n_written, production->context, team->err);
}

static void *work(void *argument)
{
    Team *team = argument;
    Workbench *bench = calloc(1, sizeof *bench);
    Bytes records = {0};
    for (Batch batch = take_batch(team); batch.count > 0; batch = take_batch(team)) {
        Error err;
        const Status status = simulate_batch(team->production, batch, bench, &records, &err);
        pthread_mutex_lock(&team->lock);
        while (team->status == STATUS_OK && team->n_written != batch.first)
            pthread_cond_wait(&team->turn, &team->lock);
        if (team->status == STATUS_OK && status != STATUS_OK)
            *team->err = err;
        if (team->status == STATUS_OK)
            team->status = status == STATUS_OK ? write_batch(team, batch, &records) : status;
        pthread_cond_broadcast(&team->turn);
        pthread_mutex_unlock(&team->lock);
    }
    bytes_free(&records);
    if (bench)
        workbench_free(bench);
    free(bench);
    return NULL;
}

Status production_run(const Production *production, Error *err)
{
    Team team = {production, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .err = err};
    /* A thread that cannot start only costs time. */
    pthread_t helpers[MAX_PRODUCTION_THREADS];
    uint32_t n_helpers = 0;
    while (n_helpers + 1 < production->n_threads && n_helpers < MAX_PRODUCTION_THREADS &&
           pthread_create(&helpers[n_helpers], NULL, work, &team) == 0)
        n_helpers++;
    work(&team);
    for (uint32_t i = 0; i < n_helpers; i++)
        pthread_join(helpers[i], NULL);
    return team.status;
}
