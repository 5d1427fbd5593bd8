/* The OpenCL backend's table, with its contexts, launches and timers. A context is an in-order queue. */
#include "backend/opencl/opencl.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MAX_ARGUMENT_BYTES = 4096, POLL_NANOSECONDS = 10000, MAX_POLLS = 100000 };

static Status context_create(Context *base, Error *err)
{
    OpenclDevice *device = (OpenclDevice *)base->device;
    OpenclContext *context = (OpenclContext *)base;
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_int result;
    context->queue = clCreateCommandQueueWithProperties(device->context, device->id, properties, &result);
    TRY(opencl_check(result, err));
    pthread_mutex_lock(&device->lock);
    context->next = device->contexts;
    device->contexts = context;
    pthread_mutex_unlock(&device->lock);
    return STATUS_OK;
}

static void context_destroy(Context *base)
{
    OpenclDevice *device = (OpenclDevice *)base->device;
    OpenclContext *context = (OpenclContext *)base;
    if (!context->queue)
        return;
    clFinish(context->queue);
    pthread_mutex_lock(&device->lock);
    OpenclContext **place = &device->contexts;
    while (*place != context)
        place = &(*place)->next;
    *place = context->next;
    pthread_mutex_unlock(&device->lock);
    if (context->timer_started)
        clReleaseEvent(context->timer_started);
    clReleaseCommandQueue(context->queue);
}

static Status mark(const OpenclContext *context, cl_event *event, Error *err)
{
    return opencl_check(clEnqueueMarkerWithWaitList(context->queue, 0, NULL, event), err);
}

/* Gives the event's last state: CL_COMPLETE, which is CL_SUCCESS, or an error. */
static cl_int sleep_until(cl_event event)
{
    for (int poll = 0; poll < MAX_POLLS; poll++) {
        cl_int state;
        const cl_int result =
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (result != CL_SUCCESS || state <= CL_COMPLETE)
            return result != CL_SUCCESS ? result : state;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    /* After seconds, in case the driver reports a faulted kernel only to a call that blocks. */
    return clWaitForEvents(1, &event);
}

static Status synchronize(Context *base, Error *err)
{
    const OpenclContext *context = (OpenclContext *)base;
    if (!((OpenclDevice *)base->device)->is_nvidia)
        return opencl_check(clFinish(context->queue), err);
    /* NVIDIA's driver spins a core in each of its ways to wait, and calls back many milliseconds late. */
    cl_event finished;
    TRY(mark(context, &finished, err));
    cl_int result = clFlush(context->queue);
    if (result == CL_SUCCESS)
        result = sleep_until(finished);
    clReleaseEvent(finished);
    return opencl_check(result, err);
}

static void module_unload(Device *device, void *module)
{
    clReleaseProgram(module);
}

static Status kernel_load(Device *device, void *module, const char *name, void **out, Error *err)
{
    char entry[256];
    cl_int result;
    snprintf(entry, sizeof entry, "%s_entry", name);
    *out = clCreateKernel(module, entry, &result);
    return opencl_check(result, err);
}

static void kernel_unload(void *kernel)
{
    clReleaseKernel(kernel);
}

static Status enqueue(const OpenclContext *context, cl_kernel kernel, Grid grid, const void *words,
                      size_t bytes, Error *err)
{
    const OpenclDevice *device = (OpenclDevice *)context->base.device;
    const size_t block_size = grid.block_size, n_threads = block_size * grid.n_blocks;
    TRY(opencl_check(clSetKernelArg(kernel, 0, bytes, words), err));
    /* The driver cannot see the pointers among the words, and must be told what they may point to. */
    if (device->memory.count)
        TRY(opencl_check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                             device->memory.count * sizeof(void *), device->memory.pointers),
                         err));
    return opencl_check(
        clEnqueueNDRangeKernel(context->queue, kernel, 1, NULL, &n_threads, &block_size, 0, NULL, NULL), err);
}

static Status launch(Context *base, void *kernel, Grid grid, const void *parameters, size_t bytes, Error *err)
{
    OpenclDevice *device = (OpenclDevice *)base->device;
    const OpenclContext *context = (OpenclContext *)base;
    uint64_t words[MAX_ARGUMENT_BYTES / 8 + 1];
    if (bytes > MAX_ARGUMENT_BYTES)
        return FAIL(err, "%zu bytes of parameters are more than %d", bytes, MAX_ARGUMENT_BYTES);
    words[bytes / 8] = 0;
    memcpy(words, parameters, bytes);
    pthread_mutex_lock(&device->lock);
    const Status status = enqueue(context, kernel, grid, words, (bytes + 7) / 8 * 8, err);
    pthread_mutex_unlock(&device->lock);
    return status;
}

static Status timer_start(Context *base, Error *err)
{
    OpenclContext *context = (OpenclContext *)base;
    if (context->timer_started)
        clReleaseEvent(context->timer_started);
    context->timer_started = NULL;
    return mark(context, &context->timer_started, err);
}

static Status time_of(cl_event event, cl_ulong *nanoseconds, Error *err)
{
    TRY(opencl_check(clWaitForEvents(1, &event), err));
    return opencl_check(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *nanoseconds, nanoseconds, NULL),
        err);
}

static Status timer_stop(Context *base, double *seconds, Error *err)
{
    const OpenclContext *context = (OpenclContext *)base;
    cl_event stopped;
    cl_ulong start, stop;
    TRY(mark(context, &stopped, err));
    const Status status = time_of(stopped, &stop, err);
    clReleaseEvent(stopped);
    TRY(status);
    TRY(time_of(context->timer_started, &start, err));
    *seconds = stop > start ? 1e-9 * (double)(stop - start) : 0;
    return STATUS_OK;
}

const Backend winnow_backend = {
    .device_size = sizeof(OpenclDevice),
    .context_size = sizeof(OpenclContext),
    .device_count = opencl_device_count,
    .device_at_pci_address = opencl_device_at_pci_address,
    .device_open = opencl_device_open,
    .device_close = opencl_device_close,
    .device_reset = opencl_device_reset,
    .peek_at_last_error = opencl_peek_at_last_error,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .synchronize = synchronize,
    .malloc = opencl_malloc,
    .malloc_host = opencl_malloc_host,
    .free = opencl_free,
    .free_host = opencl_free_host,
    .memcpy_async = opencl_copy,
    .memset_async = opencl_fill,
    .module_load = opencl_program_load,
    .module_unload = module_unload,
    .kernel_load = kernel_load,
    .kernel_unload = kernel_unload,
    .launch = launch,
    .timer_start = timer_start,
    .timer_stop = timer_stop,
};
