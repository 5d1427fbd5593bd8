#include "app/input.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LIST_BYTES = 16 << 20 };

void input_reader_close(InputReader *reader)
{
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    reader->descriptor = -1;
}

Status input_read(const Input *input, InputReader *reader, uint32_t file, uint64_t offset, void *out,
                  size_t size, Error *err)
{
    if (reader->descriptor < 0 || reader->file != file) {
        input_reader_close(reader);
        *reader = (InputReader){open(input->paths[file], O_RDONLY | O_CLOEXEC), file};
        if (reader->descriptor < 0)
            return FAIL(err, "%s: %s", input->paths[file], strerror(errno));
    }
    for (size_t done = 0; done < size;) {
        const ssize_t n_read =
            pread(reader->descriptor, (char *)out + done, size - done, (off_t)(offset + done));
        if (n_read > 0)
            done += (size_t)n_read;
        else if (n_read == 0 || errno != EINTR)
            return FAIL(err, "%s: byte %" PRIu64 ": %s", input->paths[file], offset + done,
                        n_read ? strerror(errno) : "the file has shrunk since the run began");
    }
    return STATUS_OK;
}

/* Past the end of the file the bytes are zeros. */
static Status peek(Input *input, uint32_t file, uint64_t offset, uint8_t *out, size_t size, Error *err)
{
    const uint64_t left = input->sizes[file] - offset;
    memset(out, 0, size);
    return input_read(input, &input->reader, file, offset, out, left < size ? left : size, err);
}

/* The first sound header that starts in begin .. end - 1, or `end`. */
static Status find_header(Input *input, uint32_t file, uint64_t begin, uint64_t end, uint64_t *found,
                          Error *err)
{
    enum { STRIDE = 4096 };
    uint8_t window[STRIDE + MDF_PREFIX_BYTES];
    for (uint64_t start = begin; start < end; start += STRIDE) {
        TRY(peek(input, file, start, window, sizeof window, err));
        MdfHeader header;
        for (*found = start; *found < end && *found < start + STRIDE; ++*found)
            if (mdf_header_read(window + (*found - start), &header))
                return STATUS_OK;
    }
    *found = end;
    return STATUS_OK;
}

static Status check_file(Input *input, uint32_t file, Error *err)
{
    const char *path = input->paths[file];
    struct stat info;
    if (stat(path, &info) != 0)
        return FAIL(err, "%s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return FAIL(err, "%s: is %s, not an MDF file", path,
                    S_ISDIR(info.st_mode) ? "a folder" : "a pipe or a device");
    if (info.st_size == 0)
        return FAIL(err, "%s: the file is empty", path);
    input->sizes[file] = (uint64_t)info.st_size;

    /* A broken first record is no reason to refuse the rest. */
    const uint64_t end = input->sizes[file] < MDF_MAX_BYTES ? input->sizes[file] : MDF_MAX_BYTES;
    uint64_t first;
    uint8_t prefix[MDF_PREFIX_BYTES];
    MdfHeader header;
    TRY(find_header(input, file, 0, end, &first, err));
    TRY(peek(input, file, first, prefix, sizeof prefix, err));
    if (first == end || !mdf_header_read(prefix, &header))
        return FAIL(err, "%s: not an MDF file: it holds no record header", path);
    return header.holds_mep
               ? FAIL(err, "%s: holds MEP packets, which winnow cannot read yet; give it MDF", path)
               : STATUS_OK;
}

static Status add_file(Input *input, const char *path, Error *err)
{
    input->paths = pool_grow(&input->pool, input->paths, input->n_files, sizeof *input->paths);
    input->sizes = pool_grow(&input->pool, input->sizes, input->n_files, sizeof *input->sizes);
    if (!input->paths || !input->sizes || !path)
        return FAIL_NO_MEMORY(err);
    input->paths[input->n_files] = path;
    return check_file(input, input->n_files++, err);
}

/* The text up to the next separator, less the spaces around it. Moves `text` past the separator. */
static const char *next_name(Pool *pool, const char **text, const char *separators)
{
    const char *begin = *text + strspn(*text, " \t"), *end = begin + strcspn(begin, separators);
    *text = end + (end[0] == '\r' && end[1] == '\n') + (end[0] != 0);
    while (end > begin && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return pool_text(pool, "%.*s", (int)(end - begin), begin);
}

static Status add_listed(Input *input, const char *list, const char *text, Error *err)
{
    const uint32_t n_before = input->n_files;
    if (!pool_append_text(&input->pool, &input->lists, &input->n_lists, list))
        return FAIL_NO_MEMORY(err);
    for (int line = 1; *text; line++) {
        const char *path = next_name(&input->pool, &text, "\r\n");
        if (!path || (path[0] && path[0] != '#'))
            TRY_AT(add_file(input, path, err), err, "%s, read as a list of MDF files: line %d", list, line);
    }
    return input->n_files > n_before ? STATUS_OK : FAIL(err, "%s: the list names no file", list);
}

static Status add_file_or_list(Input *input, const char *path, Error *err)
{
    const size_t length = strlen(path);
    if (length >= 4 && strcasecmp(path + length - 4, ".mdf") == 0)
        return add_file(input, path, err);
    /* Whatever else it is called, a file with records is MDF. */
    Status status = add_file(input, path, err);
    if (status != STATUS_FAILED || input->sizes[--input->n_files] == 0)
        return status;
    input_reader_close(&input->reader);
    Error as_list;
    Bytes text = {0};
    if (file_read_text(path, MAX_LIST_BYTES, &text, &as_list) == STATUS_OK)
        status = add_listed(input, path, (const char *)text.data, err);
    else if (text.size >= 2 &&
             (memcmp(text.data, "\xFF\xFE", 2) == 0 || memcmp(text.data, "\xFE\xFF", 2) == 0))
        *err = as_list;
    bytes_free(&text);
    return status;
}

Status input_open(Input *input, const char *names, Error *err)
{
    *input = (Input){.reader = {.descriptor = -1}};
    while (*names) {
        const char *path = next_name(&input->pool, &names, ",");
        if (!path)
            return FAIL_NO_MEMORY(err);
        if (path[0])
            TRY(add_file_or_list(input, path, err));
    }
    return input->n_files ? STATUS_OK : FAIL_USAGE(err, "--mdf names no file");
}

void input_close(Input *input)
{
    input_reader_close(&input->reader);
    pool_free(&input->pool);
}

/* A length is believed if another header, or the file's end, follows the record. Failing that, it is believed
 * unless a header lies inside: a length that is too long must not swallow sound records. */
static Status next_place(Input *input, RecordPlace *place, size_t *body_size, Error *err)
{
    const uint64_t offset = input->offset, file_size = input->sizes[input->file];
    *place = (RecordPlace){.file = input->file, .offset = offset};
    *body_size = 0;
    if (!input->has_peeked)
        TRY(peek(input, input->file, offset, input->peeked, MDF_PEEK_BYTES, err));
    const bool is_sound = mdf_header_read(input->peeked, &place->header);
    const uint64_t end = offset + place->header.size;
    const bool fits = is_sound && end <= file_size && place->header.size <= MDF_MAX_BYTES;
    MdfHeader next;
    if (fits) {
        *body_size = mdf_body_size(input->peeked, &place->header);
        TRY(peek(input, input->file, end, input->peeked, MDF_PEEK_BYTES, err));
    }
    input->has_peeked = fits && mdf_header_read(input->peeked, &next);
    input->offset = end;
    if (fits && (input->has_peeked || end == file_size))
        return STATUS_OK;

    TRY(find_header(input, input->file, offset + 1, fits ? end : file_size, &input->offset, err));
    if (fits && input->offset == end)
        return STATUS_OK;
    place->n_skipped = input->offset - offset;
    if (input->offset == file_size && (is_sound ? end > file_size : place->n_skipped < MDF_PREFIX_BYTES))
        place->damage = "the file ends in the middle of a record";
    else if (is_sound && place->header.size > MDF_MAX_BYTES)
        place->damage = "the record's length is above the limit of 32 MiB";
    else
        place->damage = is_sound ? "the record's length is wrong" : "no sound record header";
    return STATUS_OK;
}

Status input_claim(Input *input, size_t max_count, size_t max_bytes, Bytes *places, Error *err)
{
    for (size_t count = 0, bytes = 0; count < max_count && bytes < max_bytes && input->file < input->n_files;
         count++) {
        RecordPlace place;
        size_t body_size;
        TRY(next_place(input, &place, &body_size, err));
        bytes_append(places, &place, sizeof place);
        bytes += place.damage ? 0 : body_size > place.header.size ? body_size : place.header.size;
        if (input->offset == input->sizes[input->file]) {
            input->file++;
            input->offset = 0;
            input->has_peeked = false;
        }
    }
    return places->failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

void input_rewind(Input *input)
{
    input->file = 0;
    input->offset = 0;
    input->has_peeked = false;
}
