/* Device memory is shared virtual memory, so that a kernel's parameters can hold pointers. Pinned host
 * memory is a buffer that stays mapped. */
#include "backend/opencl/opencl.h"

#include <assert.h>
#include <stdlib.h>

static bool ledger_make_room(Ledger *ledger)
{
    if (ledger->count < ledger->capacity)
        return true;
    const size_t capacity = 2 * ledger->capacity + 8;
    void **pointers = realloc(ledger->pointers, capacity * sizeof *pointers);
    if (!pointers)
        return false;
    ledger->pointers = pointers;
    Allocation *allocations = realloc(ledger->allocations, capacity * sizeof *allocations);
    if (!allocations)
        return false;
    ledger->allocations = allocations;
    ledger->capacity = capacity;
    return true;
}

static void ledger_add(Ledger *ledger, void *pointer, Allocation allocation)
{
    ledger->pointers[ledger->count] = pointer;
    ledger->allocations[ledger->count++] = allocation;
    ledger->bytes += allocation.bytes;
}

static Allocation ledger_remove(Ledger *ledger, const void *pointer)
{
    size_t i = 0;
    while (i < ledger->count && ledger->pointers[i] != pointer)
        i++;
    assert(i < ledger->count);
    const Allocation found = ledger->allocations[i];
    ledger->count--;
    ledger->pointers[i] = ledger->pointers[ledger->count];
    ledger->allocations[i] = ledger->allocations[ledger->count];
    ledger->bytes -= found.bytes;
    return found;
}

void opencl_ledger_free(Ledger *ledger)
{
    free(ledger->pointers);
    free(ledger->allocations);
}

/* Any queued kernel was told of every allocation, and clSVMFree does not wait. */
static void wait_for_all(const OpenclDevice *device)
{
    for (const OpenclContext *context = device->contexts; context; context = context->next)
        clFinish(context->queue);
}

Status opencl_malloc(Device *base, void **out, size_t bytes, Error *err)
{
    OpenclDevice *device = (OpenclDevice *)base;
    pthread_mutex_lock(&device->lock);
    /* A driver may promise more than the device has, and fail only at a launch. */
    const bool fits =
        bytes <= device->largest_allocation && device->memory.bytes + bytes <= base->info.memory_bytes;
    if (fits && ledger_make_room(&device->memory))
        *out = clSVMAlloc(device->context, CL_MEM_READ_WRITE, bytes, 0);
    if (*out)
        ledger_add(&device->memory, *out, (Allocation){bytes});
    pthread_mutex_unlock(&device->lock);
    return *out ? STATUS_OK : STATUS_NO_MEMORY;
}

void opencl_free(Device *base, void *pointer)
{
    OpenclDevice *device = (OpenclDevice *)base;
    pthread_mutex_lock(&device->lock);
    wait_for_all(device);
    ledger_remove(&device->memory, pointer);
    clSVMFree(device->context, pointer);
    pthread_mutex_unlock(&device->lock);
}

Status opencl_malloc_host(Device *base, void **out, size_t bytes, Error *err)
{
    OpenclDevice *device = (OpenclDevice *)base;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    if (!buffer)
        return STATUS_NO_MEMORY;
    pthread_mutex_lock(&device->lock);
    if (ledger_make_room(&device->pinned))
        *out = clEnqueueMapBuffer(device->queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
                                  NULL, NULL, NULL);
    if (*out)
        ledger_add(&device->pinned, *out, (Allocation){bytes, buffer});
    else
        clReleaseMemObject(buffer);
    pthread_mutex_unlock(&device->lock);
    return *out ? STATUS_OK : STATUS_NO_MEMORY;
}

void opencl_free_host(Device *base, void *pointer)
{
    OpenclDevice *device = (OpenclDevice *)base;
    pthread_mutex_lock(&device->lock);
    wait_for_all(device);
    cl_mem buffer = ledger_remove(&device->pinned, pointer).buffer;
    clEnqueueUnmapMemObject(device->queue, buffer, pointer, 0, NULL, NULL);
    clFinish(device->queue);
    clReleaseMemObject(buffer);
    pthread_mutex_unlock(&device->lock);
}

Status opencl_copy(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err)
{
    cl_command_queue queue = ((OpenclContext *)context)->queue;
    return opencl_check(clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, bytes, 0, NULL, NULL), err);
}

Status opencl_fill(Context *context, void *to, int value, size_t bytes, Error *err)
{
    cl_command_queue queue = ((OpenclContext *)context)->queue;
    const uint32_t pattern = (uint8_t)value * 0x01010101U;
    const size_t width = ((uintptr_t)to | bytes) % sizeof pattern ? 1 : sizeof pattern;
    return opencl_check(clEnqueueSVMMemFill(queue, to, &pattern, width, bytes, 0, NULL, NULL), err);
}
