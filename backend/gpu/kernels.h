/* Each kernel of a CUDA or HIP module registers itself when the module is loaded. */
#pragma once

typedef struct GpuKernel {
    const char *name;
    const void *entry;
    struct GpuKernel *next;
} GpuKernel;

#ifdef __cplusplus
extern "C"
#endif
    void
    gpu_kernel_register(GpuKernel *kernel);
