/* Finds a backend's table, and holds the rules that every backend shares. */
#include "backend/table.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const BACKEND_NAMES[] = {"cpu", "cuda", "hip", "opencl", NULL};

/* A whole path, because a sanitizer's dlopen does not search the executable's run path. */
static Status module_path(const char *name, char out[PATH_MAX], Error *err)
{
    char executable[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        return FAIL(err, "cannot find the executable's folder: /proc/self/exe: %s", strerror(errno));
    snprintf(out, PATH_MAX, "%s/libwinnow_%s.so", dirname(executable), name);
    return STATUS_OK;
}

/* Modules stay loaded: their runtimes keep threads and exit handlers. */
static Status backend_load(const char *name, const Backend **out, const char **known_name, Error *err)
{
    unsigned index;
    TRY(text_choose(name, BACKEND_NAMES, "backend", &index, err));
    *known_name = BACKEND_NAMES[index];
    *out = &CPU_BACKEND;
    if (index == 0)
        return STATUS_OK;
    if (!strstr(WINNOW_BUILT_BACKENDS, name))
        return FAIL(err, "not built: its toolkit was not found, or was turned off, when winnow was built");
    char file[PATH_MAX];
    TRY(module_path(name, file, err));
    void *module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    *out = module ? dlsym(module, "winnow_backend") : NULL;
    return *out ? STATUS_OK : FAIL(err, "cannot be loaded: %s", dlerror());
}

static Status count_devices(const Backend *backend, uint32_t *count, Error *err)
{
    *count = 0;
    TRY(backend->device_count(count, err));
    return *count ? STATUS_OK : FAIL(err, "no device found");
}

Status wn_device_count(const char *backend, uint32_t *count, Error *err)
{
    const Backend *table;
    *count = 0;
    TRY(backend_load(backend, &table, &backend, err));
    return count_devices(table, count, err);
}

static Status device_index(const Backend *backend, const char *which, uint32_t *index, Error *err)
{
    uint32_t count;
    TRY(count_devices(backend, &count, err));
    if (strchr(which, ':') && backend->device_at_pci_address)
        return backend->device_at_pci_address(which, index, err);
    uint64_t number;
    TRY_AT(text_to_count(which, 0, count - 1, &number, err), err, "device number");
    *index = (uint32_t)number;
    return STATUS_OK;
}

Status wn_device_open(const char *backend, const char *which, Device **out, Error *err)
{
    const Backend *table;
    uint32_t index;
    *out = NULL;
    TRY_AT(backend_load(backend, &table, &backend, err), err, "backend %s", backend);
    TRY_AT(device_index(table, which, &index, err), err, "backend %s", backend);
    Device *device = calloc(1, table->device_size);
    if (!device)
        return FAIL_NO_MEMORY(err);
    *device = (Device){.backend = table, .info = {.backend = backend, .index = index}};
    pthread_mutex_init(&device->own_context_lock, NULL);
    pthread_mutex_init(&device->kernels_lock, NULL);
    const Status status = table->device_open(device, err);
    if (status == STATUS_OK)
        *out = device;
    else
        wn_device_close(device);
    TRY_AT(status, err, "backend %s", backend);
    return STATUS_OK;
}

void wn_device_close(Device *device)
{
    if (!device)
        return;
    wn_context_destroy(device->own_context);
    device_unload_kernels(device);
    device->backend->device_close(device);
    pthread_mutex_destroy(&device->kernels_lock);
    pthread_mutex_destroy(&device->own_context_lock);
    free(device);
}

const DeviceInfo *wn_device_info(const Device *device)
{
    return &device->info;
}

Status wn_device_reset(Device *device, Error *err)
{
    wn_context_destroy(device->own_context);
    device->own_context = NULL;
    device_unload_kernels(device);
    return device->backend->device_reset(device, err);
}

Status wn_peek_at_last_error(Device *device, Error *err)
{
    return device->backend->peek_at_last_error(device, err);
}

Status wn_context_create(Device *device, Context **out, Error *err)
{
    *out = calloc(1, device->backend->context_size);
    if (!*out)
        return FAIL_NO_MEMORY(err);
    (*out)->device = device;
    const Status status = device->backend->context_create(*out, err);
    if (status != STATUS_OK) {
        wn_context_destroy(*out);
        *out = NULL;
    }
    return status;
}

void wn_context_destroy(Context *context)
{
    if (!context)
        return;
    context->device->backend->context_destroy(context);
    free(context);
}

Status wn_synchronize(Context *context, Error *err)
{
    return context->device->backend->synchronize(context, err);
}

static Status allocate(Device *device, bool on_host, void **out, size_t bytes, Error *err)
{
    /* No machine has this much, and some runtimes and sanitizers treat the request as a fault. */
    const size_t absurd = (size_t)1 << 40;
    *out = NULL;
    if (bytes == 0)
        return STATUS_OK;
    const Backend *backend = device->backend;
    const Status status = bytes >= absurd
                              ? STATUS_NO_MEMORY
                              : (on_host ? backend->malloc_host : backend->malloc)(device, out, bytes, err);
    if (status == STATUS_NO_MEMORY) {
        *out = NULL;
        error_write(err, "%s: no room for %zu bytes of %s memory", device->info.name, bytes,
                    on_host ? "host" : "device");
    }
    return status;
}

Status wn_malloc(Device *device, void **out, size_t bytes, Error *err)
{
    return allocate(device, false, out, bytes, err);
}

Status wn_malloc_host(Device *device, void **out, size_t bytes, Error *err)
{
    return allocate(device, true, out, bytes, err);
}

void wn_free(Device *device, void *pointer)
{
    if (pointer)
        device->backend->free(device, pointer);
}

void wn_free_host(Device *device, void *pointer)
{
    if (pointer)
        device->backend->free_host(device, pointer);
}

Status wn_host_register(Device *device, void *pointer, size_t bytes, HostRegisterKind kind, Error *err)
{
    if (!pointer || !bytes)
        return FAIL(err, "cannot register an empty range of host memory");
    if (!device->backend->host_register)
        return STATUS_OK;
    return device->backend->host_register(device, pointer, bytes, kind, err);
}

Status wn_host_unregister(Device *device, void *pointer, Error *err)
{
    return device->backend->host_unregister ? device->backend->host_unregister(device, pointer, err)
                                            : STATUS_OK;
}

static Status own_context_take(Device *device, Error *err)
{
    pthread_mutex_lock(&device->own_context_lock);
    return device->own_context ? STATUS_OK : wn_context_create(device, &device->own_context, err);
}

static Status own_context_finish(Device *device, Status status, Error *err)
{
    if (status == STATUS_OK)
        status = wn_synchronize(device->own_context, err);
    pthread_mutex_unlock(&device->own_context_lock);
    return status;
}

Status wn_memcpy(Device *device, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err)
{
    Status status = own_context_take(device, err);
    if (status == STATUS_OK)
        status = wn_memcpy_async(device->own_context, to, from, bytes, kind, err);
    return own_context_finish(device, status, err);
}

Status wn_memset(Device *device, void *to, int value, size_t bytes, Error *err)
{
    Status status = own_context_take(device, err);
    if (status == STATUS_OK)
        status = wn_memset_async(device->own_context, to, value, bytes, err);
    return own_context_finish(device, status, err);
}

Status wn_memcpy_async(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind,
                       Error *err)
{
    return bytes ? context->device->backend->memcpy_async(context, to, from, bytes, kind, err) : STATUS_OK;
}

Status wn_memset_async(Context *context, void *to, int value, size_t bytes, Error *err)
{
    return bytes ? context->device->backend->memset_async(context, to, value, bytes, err) : STATUS_OK;
}

Status wn_timer_start(Context *context, Error *err)
{
    return context->device->backend->timer_start(context, err);
}

Status wn_timer_stop(Context *context, double *seconds, Error *err)
{
    return context->device->backend->timer_stop(context, seconds, err);
}
