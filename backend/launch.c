/* Finds a kernel by name, loads its image on a device once, and launches it. */
#include "backend/dialect.h"
#include "backend/table.h"
#include "base/text.h"

#include <stdlib.h>

struct LoadedKernel {
    char *name;
    const KernelImage *image;
    void *module;
    bool owns_module; /* the first of an image's kernels to be used does */
    void *handle;
    LoadedKernel *next;
};

static KernelImage *images;

void kernel_image_register(KernelImage *image)
{
    image->next = images;
    images = image;
}

static bool image_has(const KernelImage *image, const char *name)
{
    for (const char *const *kernel = image->kernels; *kernel; kernel++)
        if (text_equals(*kernel, name))
            return true;
    return false;
}

static Status image_find(const char *kind, const char *name, const KernelImage **out, Error *err)
{
    for (const KernelImage *image = images; image; image = image->next) {
        if (!text_equals(image->kind, kind) || !image_has(image, name))
            continue;
        if (*out)
            return FAIL(err, "both %s and %s define it", (*out)->source, image->source);
        *out = image;
    }
    return STATUS_OK;
}

static Status module_get(Device *device, LoadedKernel *kernel, Error *err)
{
    for (const LoadedKernel *other = device->kernels; other; other = other->next) {
        if (other->image == kernel->image) {
            kernel->module = other->module;
            return STATUS_OK;
        }
    }
    TRY(device->backend->module_load(device, kernel->image, &kernel->module, err));
    kernel->owns_module = true;
    return STATUS_OK;
}

static Status kernel_load(Device *device, LoadedKernel *kernel, Error *err)
{
    if (device->image_kind)
        TRY(image_find(device->image_kind, kernel->name, &kernel->image, err));
    if (kernel->image)
        TRY(module_get(device, kernel, err));
    if (kernel->image || !device->image_kind)
        TRY(device->backend->kernel_load(device, kernel->module, kernel->name, &kernel->handle, err));
    return kernel->handle ? STATUS_OK : FAIL(err, "the %s backend has no such kernel", device->info.backend);
}

static void kernel_unload(Device *device, LoadedKernel *kernel)
{
    if (kernel->handle && device->backend->kernel_unload)
        device->backend->kernel_unload(kernel->handle);
    if (kernel->owns_module)
        device->backend->module_unload(device, kernel->module);
    free(kernel->name);
    free(kernel);
}

void device_unload_kernels(Device *device)
{
    /* Newest first, so that a module outlasts its kernels. */
    while (device->kernels) {
        LoadedKernel *kernel = device->kernels;
        device->kernels = kernel->next;
        kernel_unload(device, kernel);
    }
}

static Status kernel_find_or_load(Device *device, const char *name, void **handle, Error *err)
{
    for (const LoadedKernel *kernel = device->kernels; kernel; kernel = kernel->next) {
        if (text_equals(kernel->name, name)) {
            *handle = kernel->handle;
            return STATUS_OK;
        }
    }
    LoadedKernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return FAIL_NO_MEMORY(err);
    kernel->name = strdup(name);
    const Status status = kernel->name ? kernel_load(device, kernel, err) : FAIL_NO_MEMORY(err);
    if (status != STATUS_OK) {
        kernel_unload(device, kernel);
        return status;
    }
    kernel->next = device->kernels;
    device->kernels = kernel;
    *handle = kernel->handle;
    return STATUS_OK;
}

static Status kernel_get(Device *device, const char *name, void **handle, Error *err)
{
    pthread_mutex_lock(&device->kernels_lock);
    const Status status = kernel_find_or_load(device, name, handle, err);
    pthread_mutex_unlock(&device->kernels_lock);
    TRY_AT(status, err, "kernel %s", name);
    return STATUS_OK;
}

Status wn_kernel_prepare(Device *device, const char *kernel, Error *err)
{
    void *handle;
    return kernel_get(device, kernel, &handle, err);
}

Status wn_launch(Context *context, const char *kernel, Grid grid, const void *parameters, size_t bytes,
                 Error *err)
{
    void *handle;
    TRY(kernel_get(context->device, kernel, &handle, err));
    if (grid.block_size < 1 || grid.block_size > MAX_BLOCK_SIZE)
        return FAIL(err, "kernel %s: a block has 1 to %d threads, not %u", kernel, MAX_BLOCK_SIZE,
                    grid.block_size);
    if (grid.n_blocks > 0)
        TRY_AT(context->device->backend->launch(context, handle, grid, parameters, bytes, err), err,
               "kernel %s", kernel);
    return STATUS_OK;
}
