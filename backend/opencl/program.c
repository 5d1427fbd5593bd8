/* Turns an image, which is OpenCL C, into a program: from the cache, or else with the driver's compiler. */
#include "backend/opencl/cache.h"
#include "backend/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONS "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -w"
/* As many registers as let a block have 1024 threads, which is what CUDA's kernels get. */
#define NVIDIA_OPTIONS OPTIONS " -cl-nv-maxrregcount=64"

static cl_program program_from_cache(const OpenclDevice *device, const CacheEntry *entry, const char *options)
{
    Bytes binary = {0};
    cl_program program = NULL;
    if (cache_read(entry, &binary))
        program = clCreateProgramWithBinary(device->context, 1, &device->id, &binary.size,
                                            (const unsigned char **)&binary.data, NULL, NULL);
    bytes_free(&binary);
    if (program && clBuildProgram(program, 1, &device->id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void program_to_cache(cl_program program, const CacheEntry *entry)
{
    size_t size = 0;
    if (!entry->path[0] || clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) ||
        !size)
        return;
    unsigned char *binary = malloc(size);
    if (binary && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        cache_write(entry, binary, size);
    free(binary);
}

static Status explain_failure(const OpenclDevice *device, cl_program program, cl_int result, Error *err)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_write(err, "the driver cannot compile it (OpenCL error %d): %s", result, log ? log : "");
    free(log);
    return STATUS_FAILED;
}

static Status program_compile(const OpenclDevice *device, const char *source, const char *options,
                              cl_program *out, Error *err)
{
    cl_int result;
    *out = clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
    TRY(opencl_check(result, err));
    result = clBuildProgram(*out, 1, &device->id, options, NULL, NULL);
    if (result == CL_SUCCESS)
        return STATUS_OK;
    const Status status = explain_failure(device, *out, result, err);
    clReleaseProgram(*out);
    return status;
}

Status opencl_program_load(Device *base, const KernelImage *image, void **out, Error *err)
{
    const OpenclDevice *device = (OpenclDevice *)base;
    const char *options = device->is_nvidia ? NVIDIA_OPTIONS : OPTIONS;
    char target[sizeof device->identity + sizeof NVIDIA_OPTIONS + 1];
    snprintf(target, sizeof target, "%s %s", device->identity, options);
    const CacheEntry entry = cache_entry(image->source, target, image->begin);
    cl_program program = program_from_cache(device, &entry, options);
    if (!program) {
        TRY_AT(program_compile(device, image->begin, options, &program, err), err, "%s", image->source);
        program_to_cache(program, &entry);
    }
    *out = program;
    return STATUS_OK;
}
