/* The CUDA and HIP backends. A context is a stream, with an event to sleep on. */
#include "backend/gpu/runtime.h"
#include "backend/table.h"

#include <stdio.h>

enum { SHARED_PERCENT = 44 };

typedef struct {
    Context base;
    GPU(Stream_t) stream;
    GPU(Event_t) finished, timer_started, timer_stopped;
} GpuContext;

static Status check(GPU(Error_t) result, Error *err)
{
    if (result == GPU(Success))
        return STATUS_OK;
    error_write(err, "%s", GPU(GetErrorString)(result));
    if (result != GPU(ErrorMemoryAllocation))
        return STATUS_FAILED;
    (void)GPU(GetLastError)(); /* the caller can recover, so leave no error behind */
    return STATUS_NO_MEMORY;
}

/* The runtime keeps a current device for each thread. */
static Status select_device(const Device *device, Error *err)
{
    return check(GPU(SetDevice)((int)device->info.index), err);
}

static Status device_count(uint32_t *count, Error *err)
{
    int n_devices = 0;
    TRY_AT(check(GPU(GetDeviceCount)(&n_devices), err), err, "no usable card and driver");
    *count = (uint32_t)n_devices;
    return STATUS_OK;
}

static Status device_at_pci_address(const char *address, uint32_t *index, Error *err)
{
    int found = 0;
    TRY_AT(check(GPU(DeviceGetByPCIBusId)(&found, address), err), err, "PCI address %s", address);
    *index = (uint32_t)found;
    return STATUS_OK;
}

static Status device_open(Device *device, Error *err)
{
    GpuProperties properties;
    TRY(select_device(device, err));
    TRY(check(GPU(GetDeviceProperties)(&properties, (int)device->info.index), err));
    snprintf(device->info.name, sizeof device->info.name, "%s", properties.name);
    device->info.n_processors = (uint32_t)properties.multiProcessorCount;
    device->info.memory_bytes = properties.totalGlobalMem;
    device->info.is_gpu = true;
    device->image_kind = GPU_KIND;
    return STATUS_OK;
}

static void device_close(Device *device)
{
}

static Status device_reset(Device *device, Error *err)
{
    TRY(select_device(device, err));
    (void)GPU(GetLastError)();
    return check(GPU(DeviceReset)(), err);
}

static Status peek_at_last_error(Device *device, Error *err)
{
    return check(GPU(PeekAtLastError)(), err);
}

static Status context_create(Context *context, Error *err)
{
    GpuContext *gpu = (GpuContext *)context;
    TRY(select_device(context->device, err));
    TRY(check(GPU(StreamCreateWithFlags)(&gpu->stream, GPU(StreamNonBlocking)), err));
    /* A blocking event lets the waiting thread sleep; waiting on the stream would spin a core. */
    TRY(check(GPU(EventCreateWithFlags)(&gpu->finished, GPU(EventBlockingSync) | GPU(EventDisableTiming)),
              err));
    TRY(check(GPU(EventCreate)(&gpu->timer_started), err));
    return check(GPU(EventCreate)(&gpu->timer_stopped), err);
}

static void context_destroy(Context *context)
{
    GpuContext *gpu = (GpuContext *)context;
    GPU(Event_t) events[] = {gpu->finished, gpu->timer_started, gpu->timer_stopped};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (events[i])
            (void)GPU(EventDestroy)(events[i]);
    if (gpu->stream)
        (void)GPU(StreamDestroy)(gpu->stream);
}

static Status record(Context *context, GPU(Event_t) event, Error *err)
{
    TRY(select_device(context->device, err));
    return check(GPU(EventRecord)(event, ((GpuContext *)context)->stream), err);
}

static Status synchronize(Context *context, Error *err)
{
    const GpuContext *gpu = (GpuContext *)context;
    TRY(record(context, gpu->finished, err));
    return check(GPU(EventSynchronize)(gpu->finished), err);
}

static Status allocate(Device *device, void **out, size_t bytes, Error *err)
{
    TRY(select_device(device, err));
    return check(GPU(Malloc)(out, bytes), err);
}

static Status allocate_host(Device *device, void **out, size_t bytes, Error *err)
{
    TRY(select_device(device, err));
    return check(gpu_malloc_host(out, bytes), err);
}

static void release(Device *device, void *pointer)
{
    (void)GPU(SetDevice)((int)device->info.index);
    (void)GPU(Free)(pointer);
}

static void release_host(Device *device, void *pointer)
{
    (void)GPU(SetDevice)((int)device->info.index);
    (void)gpu_free_host(pointer);
}

static Status host_register(Device *device, void *pointer, size_t bytes, HostRegisterKind kind, Error *err)
{
    const unsigned flags[] = {GPU(HostRegisterDefault), GPU(HostRegisterPortable), GPU(HostRegisterMapped)};
    TRY(select_device(device, err));
    return check(GPU(HostRegister)(pointer, bytes, flags[kind]), err);
}

static Status host_unregister(Device *device, void *pointer, Error *err)
{
    TRY(select_device(device, err));
    return check(GPU(HostUnregister)(pointer), err);
}

static Status copy(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err)
{
    const GpuMemcpyKind kinds[] = {GPU(MemcpyHostToHost), GPU(MemcpyHostToDevice), GPU(MemcpyDeviceToHost),
                                   GPU(MemcpyDeviceToDevice), GPU(MemcpyDefault)};
    TRY(select_device(context->device, err));
    return check(GPU(MemcpyAsync)(to, from, bytes, kinds[kind], ((GpuContext *)context)->stream), err);
}

static Status fill(Context *context, void *to, int value, size_t bytes, Error *err)
{
    TRY(select_device(context->device, err));
    return check(GPU(MemsetAsync)(to, value, bytes, ((GpuContext *)context)->stream), err);
}

static Status module_load(Device *device, const KernelImage *image, void **out, Error *err)
{
    GpuModule module = NULL;
    TRY(select_device(device, err));
    TRY(check(gpu_module_load(&module, image->begin), err));
    *out = module;
    return STATUS_OK;
}

static void module_unload(Device *device, void *module)
{
    (void)GPU(SetDevice)((int)device->info.index);
    (void)gpu_module_unload(module);
}

static Status kernel_load(Device *device, void *module, const char *name, void **out, Error *err)
{
    char entry[256];
    GpuFunction function = NULL;
    snprintf(entry, sizeof entry, "%s_entry", name);
    TRY(select_device(device, err));
    TRY(check(gpu_module_function(&function, module, entry), err));
    *out = function;
    /* Kernels share a multiprocessor only if they divide its memory alike between shared and cache. */
    return check(gpu_keep_shared(function, SHARED_PERCENT), err);
}

static Status launch(Context *context, void *kernel, Grid grid, const void *parameters, size_t bytes,
                     Error *err)
{
    const GpuContext *gpu = (GpuContext *)context;
    void *arguments[] = {(void *)parameters};
    TRY(select_device(context->device, err));
    return check(
        gpu_launch(kernel, grid.n_blocks, 1, 1, grid.block_size, 1, 1, 0, gpu->stream, arguments, NULL), err);
}

static Status timer_start(Context *context, Error *err)
{
    return record(context, ((GpuContext *)context)->timer_started, err);
}

static Status timer_stop(Context *context, double *seconds, Error *err)
{
    const GpuContext *gpu = (GpuContext *)context;
    float milliseconds = 0;
    TRY(record(context, gpu->timer_stopped, err));
    TRY(check(GPU(EventSynchronize)(gpu->timer_stopped), err));
    TRY(check(GPU(EventElapsedTime)(&milliseconds, gpu->timer_started, gpu->timer_stopped), err));
    *seconds = 1e-3 * milliseconds;
    return STATUS_OK;
}

const Backend winnow_backend = {
    .device_size = sizeof(Device),
    .context_size = sizeof(GpuContext),
    .device_count = device_count,
    .device_at_pci_address = device_at_pci_address,
    .device_open = device_open,
    .device_close = device_close,
    .device_reset = device_reset,
    .peek_at_last_error = peek_at_last_error,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .synchronize = synchronize,
    .malloc = allocate,
    .malloc_host = allocate_host,
    .free = release,
    .free_host = release_host,
    .host_register = host_register,
    .host_unregister = host_unregister,
    .memcpy_async = copy,
    .memset_async = fill,
    .module_load = module_load,
    .module_unload = module_unload,
    .kernel_load = kernel_load,
    .launch = launch,
    .timer_start = timer_start,
    .timer_stop = timer_stop,
};
