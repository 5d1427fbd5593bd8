/* The one interface to every kind of device: memory, copies, launches and timing.
 *
 * A Device owns memory for life. A Context is a queue on a device: its work runs in order, may outlast the
 * call that asked for it, and has finished after wn_synchronize. Threads may share a Device; each needs its
 * own Context. Zero bytes or zero blocks are no work, and a zero-size allocation is NULL. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Device Device;
typedef struct Context Context;

typedef enum {
    MEMCPY_HOST_TO_HOST,
    MEMCPY_HOST_TO_DEVICE,
    MEMCPY_DEVICE_TO_HOST,
    MEMCPY_DEVICE_TO_DEVICE,
    MEMCPY_DEFAULT, /* told from the pointers */
} MemcpyKind;

typedef enum { HOST_REGISTER_DEFAULT, HOST_REGISTER_PORTABLE, HOST_REGISTER_MAPPED } HostRegisterKind;

typedef struct {
    const char *backend;
    char name[256];
    uint32_t index;
    uint32_t n_processors; /* cores, multiprocessors or compute units */
    uint64_t memory_bytes;
    bool is_gpu;
} DeviceInfo;

typedef struct {
    uint32_t n_blocks, block_size;
} Grid;

/* "cpu", "cuda", "hip", "opencl" and NULL. */
extern const char *const BACKEND_NAMES[];

/* Fails, with the reason, if the backend was not built, cannot be loaded, or finds no device. */
Status wn_device_count(const char *backend, uint32_t *count, Error *err);
/* `which` is a device's number or its PCI address. */
Status wn_device_open(const char *backend, const char *which, Device **out, Error *err);
void wn_device_close(Device *device);
const DeviceInfo *wn_device_info(const Device *device);
/* Clears a device's error state. Free its memory and destroy its contexts first. */
Status wn_device_reset(Device *device, Error *err);
/* The last failure of the device's own runtime on this thread, which stays set. */
Status wn_peek_at_last_error(Device *device, Error *err);

Status wn_context_create(Device *device, Context **out, Error *err);
void wn_context_destroy(Context *context);
Status wn_synchronize(Context *context, Error *err);

/* Both give STATUS_NO_MEMORY when there is no room, and leave the device usable. Host memory is pinned. */
Status wn_malloc(Device *device, void **out, size_t bytes, Error *err);
Status wn_malloc_host(Device *device, void **out, size_t bytes, Error *err);
/* Both wait for the work that is queued on the device. */
void wn_free(Device *device, void *pointer);
void wn_free_host(Device *device, void *pointer);
Status wn_host_register(Device *device, void *pointer, size_t bytes, HostRegisterKind kind, Error *err);
Status wn_host_unregister(Device *device, void *pointer, Error *err);

/* These two have finished when they return, and do not wait for any context. */
Status wn_memcpy(Device *device, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err);
Status wn_memset(Device *device, void *to, int value, size_t bytes, Error *err);
Status wn_memcpy_async(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind,
                       Error *err);
Status wn_memset_async(Context *context, void *to, int value, size_t bytes, Error *err);

/* Loads or compiles a kernel now, so that its first launch does not. */
Status wn_kernel_prepare(Device *device, const char *kernel, Error *err);
/* `parameters` is the kernel's Parameters struct; it is copied before the call returns. */
Status wn_launch(Context *context, const char *kernel, Grid grid, const void *parameters, size_t bytes,
                 Error *err);

/* The device's time for the work queued between the two calls. The second waits for that work. */
Status wn_timer_start(Context *context, Error *err);
Status wn_timer_stop(Context *context, double *seconds, Error *err);
