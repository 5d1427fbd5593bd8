/* CUDA's runtime or HIP's, under one set of names: GPU(Malloc) is cudaMalloc or hipMalloc. */
#pragma once

#ifdef __HIP_PLATFORM_AMD__

#include <hip/hip_runtime_api.h>

#define GPU(name) hip##name
#define GPU_KIND "hip"
typedef hipDeviceProp_t GpuProperties;
typedef hipMemcpyKind GpuMemcpyKind;
typedef hipModule_t GpuModule;
typedef hipFunction_t GpuFunction;
#define gpu_malloc_host(out, bytes) hipHostMalloc(out, bytes, hipHostMallocPortable)
#define gpu_free_host hipHostFree
#define gpu_module_load hipModuleLoadData
#define gpu_module_unload hipModuleUnload
#define gpu_module_function hipModuleGetFunction
#define gpu_keep_shared(function, percent) hipSuccess /* AMD's shared memory is apart from its cache */
#define gpu_launch hipModuleLaunchKernel

#else

#include <cuda.h>
#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
#define GPU_KIND "cuda"
typedef struct cudaDeviceProp GpuProperties;
typedef enum cudaMemcpyKind GpuMemcpyKind;
typedef CUmodule GpuModule;
typedef CUfunction GpuFunction;
#define gpu_malloc_host(out, bytes) cudaHostAlloc(out, bytes, cudaHostAllocPortable)
#define gpu_free_host cudaFreeHost
/* Only the driver loads modules. It numbers its errors as the runtime does. */
#define gpu_module_load(...) ((cudaError_t)cuModuleLoadData(__VA_ARGS__))
#define gpu_module_unload(...) ((cudaError_t)cuModuleUnload(__VA_ARGS__))
#define gpu_module_function(...) ((cudaError_t)cuModuleGetFunction(__VA_ARGS__))
#define gpu_keep_shared(function, percent) \
    ((cudaError_t)cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent))
#define gpu_launch(...) ((cudaError_t)cuLaunchKernel(__VA_ARGS__))

#endif
