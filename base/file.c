#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status read_stream(FILE *stream, size_t limit, Bytes *out, Error *err)
{
    uint8_t chunk[1 << 16];
    size_t total = 0;
    while (!feof(stream)) {
        const size_t size = fread(chunk, 1, sizeof chunk, stream);
        if (ferror(stream))
            return FAIL(err, "%s", strerror(errno));
        total += size;
        if (total > limit)
            return FAIL(err, "larger than the limit of %zu bytes", limit);
        bytes_append(out, chunk, size);
    }
    return out->failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

Status file_read(const char *path, size_t limit, Bytes *out, Error *err)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(err, "%s: %s", path, strerror(errno));
    const Status status = read_stream(stream, limit, out, err);
    fclose(stream);
    TRY_AT(status, err, "%s", path);
    return STATUS_OK;
}

Status file_read_text(const char *path, size_t limit, Bytes *out, Error *err)
{
    TRY(file_read(path, limit, out, err));
    if (out->size && memchr(out->data, 0, out->size))
        return FAIL(err, "%s: not UTF-8 text (it holds a NUL byte, as binary and UTF-16 files do)", path);
    BYTES_PUT(out, char, 0);
    if (out->failed)
        return FAIL_NO_MEMORY(err);
    if (strncmp((const char *)out->data, "\xEF\xBB\xBF", 3) == 0) {
        out->size -= 3;
        memmove(out->data, out->data + 3, out->size);
    }
    return STATUS_OK;
}

Status file_write(const char *path, const void *data, size_t size, Error *err)
{
    OutputFile file;
    TRY(output_file_open(&file, path, err));
    const Status status = output_file_write(&file, data, size, err);
    if (status == STATUS_OK)
        return output_file_finish(&file, err);
    output_file_abandon(&file, false);
    return status;
}

static bool is_same_node(const char *path, const char *other)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino && !S_ISCHR(one.st_mode);
}

bool file_is_same(const char *path, const char *other)
{
    if (access(path, F_OK) == 0 || access(other, F_OK) == 0)
        return is_same_node(path, other);
    char one[PATH_MAX], two[PATH_MAX];
    snprintf(one, sizeof one, "%s", path);
    snprintf(two, sizeof two, "%s", other);
    return strcmp(basename(one), basename(two)) == 0 && is_same_node(dirname(one), dirname(two));
}

bool file_is_among(const char *path, const char *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (file_is_same(path, others[i]))
            return true;
    return false;
}

Status output_file_open(OutputFile *file, const char *path, Error *err)
{
    *file = (OutputFile){.descriptor = -1};
    struct stat existing;
    const bool direct = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    /* Resolved, so that the rename replaces the target of a link and not the link. */
    if (direct || !realpath(path, file->path))
        snprintf(file->path, sizeof file->path, "%s", path);
    if (direct) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        snprintf(file->temporary, sizeof file->temporary, "%s.partial-%d", file->path, getpid());
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return file->descriptor < 0 ? FAIL(err, "%s: cannot write: %s", path, strerror(errno)) : STATUS_OK;
}

Status output_file_write(OutputFile *file, const void *data, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->descriptor, (const uint8_t *)data + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            error_write(err, "%s: cannot write: %s", file->path, strerror(errno));
            if (file->temporary[0] && ftruncate(file->descriptor, (off_t)file->size) != 0)
                error_prepend(err, "the last record is incomplete");
            return STATUS_FAILED;
        }
    }
    file->size += size;
    return STATUS_OK;
}

Status output_file_finish(OutputFile *file, Error *err)
{
    const int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 || (file->temporary[0] && rename(file->temporary, file->path) != 0))
        return FAIL(err, "%s: cannot write: %s", file->path, strerror(errno));
    return STATUS_OK;
}

void output_file_abandon(OutputFile *file, bool keep)
{
    if (file->descriptor < 0)
        return;
    close(file->descriptor);
    file->descriptor = -1;
    if (file->temporary[0] && !(keep && file->size))
        unlink(file->temporary);
}
