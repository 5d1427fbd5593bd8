/* How failures come back: a Status to branch on, and an Error that tells the user the place and the cause. */
#pragma once

typedef enum {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_USAGE,     /* the command line or the sequence is wrong */
    STATUS_NO_MEMORY, /* recoverable: the same work may fit in smaller pieces */
} Status;

typedef struct {
    char message[1024];
} Error;

void error_write(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
void error_prepend(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each sets the message and gives the status to return. */
#define FAIL(err, ...) (error_write(err, __VA_ARGS__), STATUS_FAILED)
#define FAIL_USAGE(err, ...) (error_write(err, __VA_ARGS__), STATUS_USAGE)
#define FAIL_NO_MEMORY(err) (error_write(err, "out of host memory"), STATUS_NO_MEMORY)

#define TRY(call)                    \
    do {                             \
        const Status tried = (call); \
        if (tried != STATUS_OK)      \
            return tried;            \
    } while (0)

/* As TRY, and puts "PLACE: " before the message. */
#define TRY_AT(call, err, ...)               \
    do {                                     \
        const Status tried = (call);         \
        if (tried != STATUS_OK) {            \
            error_prepend(err, __VA_ARGS__); \
            return tried;                    \
        }                                    \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
