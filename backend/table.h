/* What a backend implements. The rules that all share, such as "zero bytes are no work", are in backend.c.
 * A backend's own device and context structs begin with the ones here. */
#pragma once

#include "backend/backend.h"
#include "backend/images.h"

#include <pthread.h>

typedef struct Backend Backend;
typedef struct LoadedKernel LoadedKernel;

struct Device {
    const Backend *backend;
    DeviceInfo info;
    Context *own_context; /* for the calls that finish before they return */
    pthread_mutex_t own_context_lock;
    const char *image_kind; /* of the images that it runs; NULL where kernels are linked in */
    LoadedKernel *kernels;
    pthread_mutex_t kernels_lock;
};

struct Context {
    Device *device;
};

struct Backend {
    size_t device_size, context_size; /* the caller allocates both, zeroed */

    Status (*device_count)(uint32_t *count, Error *err);
    Status (*device_at_pci_address)(const char *address, uint32_t *index, Error *err); /* may be NULL */
    Status (*device_open)(Device *device, Error *err); /* device->info.index says which; fills the rest */
    void (*device_close)(Device *device);              /* also after a failed open */
    Status (*device_reset)(Device *device, Error *err);
    Status (*peek_at_last_error)(Device *device, Error *err);

    Status (*context_create)(Context *context, Error *err);
    void (*context_destroy)(Context *context); /* also after a failed create */
    Status (*synchronize)(Context *context, Error *err);

    Status (*malloc)(Device *device, void **out, size_t bytes, Error *err);
    Status (*malloc_host)(Device *device, void **out, size_t bytes, Error *err);
    void (*free)(Device *device, void *pointer);
    void (*free_host)(Device *device, void *pointer);
    /* Both NULL where ordinary host memory needs no registration. */
    Status (*host_register)(Device *device, void *pointer, size_t bytes, HostRegisterKind kind, Error *err);
    Status (*host_unregister)(Device *device, void *pointer, Error *err);

    Status (*memcpy_async)(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind,
                           Error *err);
    Status (*memset_async)(Context *context, void *to, int value, size_t bytes, Error *err);

    /* These four are called by one thread at a time, once for each image and kernel. */
    Status (*module_load)(Device *device, const KernelImage *image, void **module, Error *err);
    void (*module_unload)(Device *device, void *module);
    Status (*kernel_load)(Device *device, void *module, const char *name, void **kernel, Error *err);
    void (*kernel_unload)(void *kernel); /* may be NULL */
    Status (*launch)(Context *context, void *kernel, Grid grid, const void *parameters, size_t bytes,
                     Error *err);

    Status (*timer_start)(Context *context, Error *err);
    Status (*timer_stop)(Context *context, double *seconds, Error *err);
};

void device_unload_kernels(Device *device);

/* A backend other than the CPU's is the module libwinnow_NAME.so, which exports this. */
extern const Backend winnow_backend;
extern const Backend CPU_BACKEND;
