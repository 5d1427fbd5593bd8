/* CUDA's runtime or HIP's, under one set of names: GPU(Malloc) is cudaMalloc or hipMalloc. */
#pragma once

#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
typedef struct cudaDeviceProp GpuProperties;
typedef enum cudaMemcpyKind GpuMemcpyKind;
#define gpu_malloc_host(out, bytes) cudaHostAlloc(out, bytes, cudaHostAllocPortable)
#define gpu_free_host cudaFreeHost
