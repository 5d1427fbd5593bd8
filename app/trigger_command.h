/* `winnow [FLAGS]`: runs the trigger. */
#pragma once

#include "app/command.h"

/* `commands` are listed in the help. `damaged` is set if the run finished but lost records. */
Status trigger_command(int argc, char **argv, const Command *commands, bool *damaged, Error *err);
