/* The input files, as a series of records. Finding the records is quick and serial; reading them is left to
 * whoever claims them, so that many threads can read at once. */
#pragma once

#include "base/pool.h"
#include "formats/mdf.h"

typedef struct {
    uint32_t file;
    uint64_t offset;
    MdfHeader header;
    const char *damage; /* if set, there is no record here but `n_skipped` bytes, for this reason */
    uint64_t n_skipped;
} RecordPlace;

/* One thread's way into the files. Start as {.descriptor = -1}. */
typedef struct {
    int descriptor;
    uint32_t file;
} InputReader;

typedef struct {
    const char **paths;
    uint64_t *sizes;
    uint32_t n_files;
    const char **lists; /* the files that named some of them */
    uint32_t n_lists;
    Pool pool;

    InputReader reader;
    uint32_t file;
    uint64_t offset;
    uint8_t peeked[MDF_PEEK_BYTES]; /* the bytes at `offset`, if `has_peeked` */
    bool has_peeked;
} Input;

/* `names` are MDF files, and lists of them with one a line, separated by commas. Checks that each can be read
 * and is MDF. Close the input even if this fails. */
Status input_open(Input *input, const char *names, Error *err);
void input_close(Input *input);

/* Appends the next places to `places`, until there are `max_count` or their expanded bodies pass
 * `max_bytes`. None means the end. Not for several threads at once. */
Status input_claim(Input *input, size_t max_count, size_t max_bytes, Bytes *places, Error *err);

void input_rewind(Input *input);

Status input_read(const Input *input, InputReader *reader, uint32_t file, uint64_t offset, void *out,
                  size_t size, Error *err);
void input_reader_close(InputReader *reader);
