/* `winnow devices`: what each backend can run on here, or why it cannot. */
#include "app/command.h"
#include "backend/backend.h"

static void print_device(const char *backend, uint32_t index)
{
    Error reason;
    Device *device;
    char number[16];
    snprintf(number, sizeof number, "%u", index);
    if (wn_device_open(backend, number, &device, &reason) != STATUS_OK) {
        printf("%-8s %-7u %s\n", backend, index, reason.message);
        return;
    }
    const DeviceInfo *info = wn_device_info(device);
    printf("%-8s %-7u %s, %u processors, %.1f GiB\n", backend, index, info->name, info->n_processors,
           (double)info->memory_bytes / (1 << 30));
    wn_device_close(device);
}

static Status devices_command(int argc, char **argv, Error *err)
{
    bool helped = false;
    TRY(options_parse(NULL, 0, "winnow devices", argc, argv, NULL, &helped, err));
    if (helped)
        return STATUS_OK;
    printf("%-8s %s\n", "backend", "device");
    for (const char *const *backend = BACKEND_NAMES; *backend; backend++) {
        Error reason;
        uint32_t count;
        if (wn_device_count(*backend, &count, &reason) != STATUS_OK)
            printf("%-8s %-7s %s\n", *backend, "none", reason.message);
        for (uint32_t index = 0; index < count; index++)
            print_device(*backend, index);
    }
    return STATUS_OK;
}

COMMAND(devices, "List the devices that can be used, and why a backend cannot", devices_command)
