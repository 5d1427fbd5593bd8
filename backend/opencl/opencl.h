/* What the files of the OpenCL backend share. */
#pragma once

#include "backend/table.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

typedef struct OpenclContext {
    Context base;
    cl_command_queue queue;
    cl_event timer_started;
    struct OpenclContext *next;
} OpenclContext;

typedef struct {
    size_t bytes;
    cl_mem buffer; /* of pinned memory */
} Allocation;

/* The pointers stand apart, because a launch hands them to the driver. */
typedef struct {
    void **pointers;
    Allocation *allocations;
    size_t count, capacity;
    uint64_t bytes;
} Ledger;

typedef struct {
    Device base;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* maps pinned memory */
    bool is_nvidia;
    char identity[1024]; /* of the device and its driver */
    uint64_t largest_allocation;

    pthread_mutex_t lock; /* for what follows, and for a kernel's arguments until it is queued */
    OpenclContext *contexts;
    Ledger memory, pinned;
} OpenclDevice;

/* device.c */
Status opencl_check(cl_int result, Error *err);
Status opencl_peek_at_last_error(Device *device, Error *err);
Status opencl_device_count(uint32_t *count, Error *err);
Status opencl_device_at_pci_address(const char *address, uint32_t *index, Error *err);
Status opencl_device_open(Device *base, Error *err);
void opencl_device_close(Device *base);
Status opencl_device_reset(Device *device, Error *err);

/* memory.c */
void opencl_ledger_free(Ledger *ledger);
Status opencl_malloc(Device *base, void **out, size_t bytes, Error *err);
Status opencl_malloc_host(Device *base, void **out, size_t bytes, Error *err);
void opencl_free(Device *base, void *pointer);
void opencl_free_host(Device *base, void *pointer);
Status opencl_copy(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err);
Status opencl_fill(Context *context, void *to, int value, size_t bytes, Error *err);

/* program.c */
Status opencl_program_load(Device *base, const KernelImage *image, void **out, Error *err);
