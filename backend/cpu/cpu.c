/* The CPU backend. A context does its work at once, on the calling thread; streams supply the threads. */
#include "backend/cpu/kernels.h"
#include "backend/table.h"
#include "base/clock.h"
#include "base/cores.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const LEVEL_NAMES[] = {"baseline", "avx2", "avx512", NULL};

typedef struct {
    Device base;
    CpuLevel level;
} CpuDevice;

typedef struct {
    Context base;
    double started;
} CpuContext;

_Thread_local uint32_t cpu_block_index;
static CpuKernel *kernels;

void cpu_kernel_register(CpuKernel *kernel)
{
    kernel->next = kernels;
    kernels = kernel;
}

CpuLevel cpu_best_level(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq");
        return avx512 ? CPU_AVX512 : CPU_AVX2;
    }
#endif
    return CPU_BASELINE;
}

static Status device_count(uint32_t *count, Error *err)
{
    *count = 1;
    return STATUS_OK;
}

static Status device_open(Device *device, Error *err)
{
    CpuLevel level = cpu_best_level();
    const char *limit = getenv("WINNOW_CPU_LEVEL");
    if (limit) {
        unsigned index;
        TRY_AT(text_choose(limit, LEVEL_NAMES, "level", &index, err), err, "WINNOW_CPU_LEVEL");
        level = index < level ? index : level;
    }
    ((CpuDevice *)device)->level = level;

    device->info.n_processors = host_core_count();
    device->info.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    snprintf(device->info.name, sizeof device->info.name, "CPU (%s)", LEVEL_NAMES[level]);
    return STATUS_OK;
}

static void device_close(Device *device)
{
}

static Status device_succeed(Device *device, Error *err)
{
    return STATUS_OK;
}

static Status context_succeed(Context *context, Error *err)
{
    return STATUS_OK;
}

static void context_destroy(Context *context)
{
}

static Status allocate(Device *device, void **out, size_t bytes, Error *err)
{
    if (bytes > device->info.memory_bytes) /* which Linux might promise, and then not keep */
        return STATUS_NO_MEMORY;
    return posix_memalign(out, 256, bytes) == 0 ? STATUS_OK : STATUS_NO_MEMORY;
}

static void release(Device *device, void *pointer)
{
    free(pointer);
}

static Status copy(Context *context, void *to, const void *from, size_t bytes, MemcpyKind kind, Error *err)
{
    memcpy(to, from, bytes);
    return STATUS_OK;
}

static Status fill(Context *context, void *to, int value, size_t bytes, Error *err)
{
    memset(to, value, bytes);
    return STATUS_OK;
}

static Status kernel_load(Device *device, void *module, const char *name, void **out, Error *err)
{
    CpuKernel *found = NULL;
    for (CpuKernel *kernel = kernels; kernel; kernel = kernel->next) {
        if (kernel->level != ((CpuDevice *)device)->level || !text_equals(kernel->name, name))
            continue;
        if (found)
            return FAIL(err, "two files define it");
        found = kernel;
    }
    *out = found;
    return STATUS_OK;
}

static Status launch(Context *context, void *kernel, Grid grid, const void *parameters, size_t bytes,
                     Error *err)
{
    ((const CpuKernel *)kernel)->entry(parameters, grid.n_blocks);
    return STATUS_OK;
}

static Status timer_start(Context *context, Error *err)
{
    ((CpuContext *)context)->started = clock_seconds();
    return STATUS_OK;
}

static Status timer_stop(Context *context, double *seconds, Error *err)
{
    *seconds = clock_seconds() - ((CpuContext *)context)->started;
    return STATUS_OK;
}

const Backend CPU_BACKEND = {
    .device_size = sizeof(CpuDevice),
    .context_size = sizeof(CpuContext),
    .device_count = device_count,
    .device_open = device_open,
    .device_close = device_close,
    .device_reset = device_succeed,
    .peek_at_last_error = device_succeed,
    .context_create = context_succeed,
    .context_destroy = context_destroy,
    .synchronize = context_succeed,
    .malloc = allocate,
    .malloc_host = allocate,
    .free = release,
    .free_host = release,
    .memcpy_async = copy,
    .memset_async = fill,
    .kernel_load = kernel_load,
    .launch = launch,
    .timer_start = timer_start,
    .timer_stop = timer_stop,
};
