/* Whole files in, and files out that appear under their name only when whole. */
#pragma once

#include "base/bytes.h"
#include "base/status.h"

#include <limits.h>

/* Appends the file to `out`, which the caller frees even on failure. A file above `limit` bytes is refused.
 */
Status file_read(const char *path, size_t limit, Bytes *out, Error *err);
/* As file_read, for UTF-8 text: drops a byte-order mark and ends the text with a NUL. */
Status file_read_text(const char *path, size_t limit, Bytes *out, Error *err);
Status file_write(const char *path, const void *data, size_t size, Error *err);
/* Whether both paths lead to one file, existing or about to be made. */
bool file_is_same(const char *path, const char *other);
bool file_is_among(const char *path, const char *const *others, size_t count);

typedef struct {
    int descriptor;
    uint64_t size;
    char path[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* empty for a device or a pipe, which is written directly */
} OutputFile;

Status output_file_open(OutputFile *file, const char *path, Error *err);
/* Writes all of the data or, to a regular file, none of it. */
Status output_file_write(OutputFile *file, const void *data, size_t size, Error *err);
/* Gives the file its name. */
Status output_file_finish(OutputFile *file, Error *err);
/* Closes an unfinished file. It stays under its temporary name if `keep` is set and it holds anything. */
void output_file_abandon(OutputFile *file, bool keep);
