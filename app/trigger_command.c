#include "app/trigger_command.h"

Status trigger_command(int argc, char **argv, const Command *commands, bool *damaged, Error *err)
{
    return FAIL(err, "the trigger cannot run yet");
}
