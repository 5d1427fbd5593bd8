/* The executable: the trigger, or a subcommand. */
#include "app/command.h"
#include "app/trigger_command.h"
#include "base/text.h"

#include <signal.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_DAMAGED = 3 };

static Command *commands;

void command_register(Command *command)
{
    Command **place = &commands;
    while (*place && strcmp((*place)->name, command->name) < 0)
        place = &(*place)->next;
    command->next = *place;
    *place = command;
}

static Status run_subcommand(int argc, char **argv, Error *err)
{
    Spelling spelling = {.typed = argv[0]};
    for (const Command *command = commands; command; command = command->next) {
        if (text_equals(command->name, argv[0]))
            return command->run(argc, argv, err);
        spelling_offer(&spelling, command->name);
    }
    return FAIL_SPELLING(err, &spelling, "command");
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file-size limit is then a failed write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Error err;
    bool damaged = false;
    Status status = argc > 1 && argv[1][0] != '-' ? run_subcommand(argc - 1, argv + 1, &err)
                                                  : trigger_command(argc, argv, commands, &damaged, &err);
    if (status == STATUS_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL(&err, "cannot write to standard output");
    if (status == STATUS_OK)
        return damaged ? EXIT_DAMAGED : EXIT_DONE;
    fprintf(stderr, "winnow: %s\n", err.message);
    return status == STATUS_USAGE ? EXIT_USAGE : EXIT_FAILED;
}
