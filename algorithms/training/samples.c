#include "algorithms/training/samples.h"

#include "base/file.h"

#include <errno.h>
#include <pthread.h>

Status samples_start(Setup *setup, uint32_t property, uint32_t constant, const char *columns, Error *err)
{
    const char *path = setup_text(setup, property);
    if (!path[0])
        return FAIL_USAGE(err, "say where the samples go, with the property sample_file");
    Bytes line = {0};
    bytes_append(&line, columns, strlen(columns));
    bytes_append(&line, "\n", 1);
    const Status status = line.failed ? FAIL_NO_MEMORY(err) : file_write(path, line.data, line.size, err);
    bytes_free(&line);
    TRY(status);
    return setup_constant(setup, constant, path, strlen(path) + 1, err);
}

static Status append(const char *path, const Bytes *rows, Error *err)
{
    FILE *file = fopen(path, "ab");
    if (!file)
        return FAIL(err, "%s: %s", path, strerror(errno));
    const bool written = rows->size == 0 || fwrite(rows->data, rows->size, 1, file) == 1;
    return fclose(file) == 0 && written ? STATUS_OK : FAIL(err, "%s: %s", path, strerror(errno));
}

Status samples_write(const char *path, Bytes *rows, Error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const Status status = rows->failed ? FAIL_NO_MEMORY(err) : append(path, rows, err);
    pthread_mutex_unlock(&lock);
    bytes_free(rows);
    return status;
}
