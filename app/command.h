/* Subcommands, and the options of any command. A subcommand's file declares it with COMMAND. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Command {
    const char *name, *description;
    Status (*run)(int argc, char **argv, Error *err); /* argv[0] is the command's name */
    struct Command *next;
} Command;

void command_register(Command *command);

#define COMMAND(NAME, DESCRIPTION, RUN)                           \
    __attribute__((constructor)) static void NAME##_declare(void) \
    {                                                             \
        static Command command = {#NAME, DESCRIPTION, RUN, NULL}; \
        command_register(&command);                               \
    }

enum { MAX_REPEATS = 256 };

typedef struct {
    const char *items[MAX_REPEATS];
    uint32_t count;
} TextList;

/* Exactly one of the pointers is set, and holds the default; with none, the option is refused, and `help`
 * says what to do instead. */
typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* 0 for none */
    const char *value_name, *help;
    bool *flag; /* works alone, and with 0 or 1 after it */
    uint64_t *count;
    double *number;
    const char **text;
    TextList *list;   /* may be repeated */
    double low, high; /* for a count or a number */
} Option;

/* Words that are not options go to `operands`; if that is NULL they are refused. With --help it prints the
 * usage and the options, and sets `helped`. */
Status options_parse(const Option *options, size_t n_options, const char *usage, int argc, char **argv,
                     TextList *operands, bool *helped, Error *err);
