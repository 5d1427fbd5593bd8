/* Lists the devices of every OpenCL platform, GPUs first, and opens one if it has what the dialect needs. */
#include "backend/opencl/opencl.h"

#include <stdio.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

typedef struct {
    cl_device_id ids[MAX_DEVICES];
    uint32_t count;
} DeviceList;

static _Thread_local cl_int last_error;

static const char *error_text(cl_int result)
{
    switch (result) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is busy or unavailable";
    case CL_OUT_OF_RESOURCES:
        return "out of resources, or a kernel faulted";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "the block is too large for this device";
    case CL_INVALID_ARG_SIZE:
        return "the parameters are not of the kernel's size";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
        return "out of memory";
    default:
        return "the driver refused a call";
    }
}

Status opencl_check(cl_int result, Error *err)
{
    if (result == CL_SUCCESS)
        return STATUS_OK;
    error_write(err, "%s (OpenCL error %d)", error_text(result), result);
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        return STATUS_NO_MEMORY;
    last_error = result;
    return STATUS_FAILED;
}

Status opencl_peek_at_last_error(Device *device, Error *err)
{
    return opencl_check(last_error, err);
}

static Status devices_list(DeviceList *list, Error *err)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint n_platforms = 0;
    list->count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS || n_platforms == 0)
        return FAIL(err, "no driver is registered in /etc/OpenCL/vendors, or in the folder OCL_ICD_VENDORS");
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (cl_uint p = 0; p < n_platforms && p < MAX_PLATFORMS; p++) {
            const cl_uint room = MAX_DEVICES - list->count;
            cl_uint found;
            if (clGetDeviceIDs(platforms[p], types[t], room, list->ids + list->count, &found) == CL_SUCCESS)
                list->count += found < room ? found : room;
        }
    }
    return STATUS_OK;
}

Status opencl_device_count(uint32_t *count, Error *err)
{
    DeviceList list;
    TRY(devices_list(&list, err));
    *count = list.count;
    return STATUS_OK;
}

/* As with CUDA, the domain has eight digits, four or none, and the function may be left out. */
static bool address_matches(const char *address, cl_device_pci_bus_info_khr pci)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%08x:%02x:%02x.%x", pci.pci_domain, pci.pci_bus, pci.pci_device,
             pci.pci_function);
    const char *const forms[] = {whole, whole + 4, whole + 9};
    const size_t length = strlen(address);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strncasecmp(forms[i], address, length) == 0 && (!forms[i][length] || forms[i][length] == '.'))
            return true;
    return false;
}

Status opencl_device_at_pci_address(const char *address, uint32_t *index, Error *err)
{
    DeviceList list;
    TRY(devices_list(&list, err));
    for (*index = 0; *index < list.count; ++*index) {
        cl_device_pci_bus_info_khr pci;
        if (clGetDeviceInfo(list.ids[*index], CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci, NULL) !=
            CL_SUCCESS)
            continue;
        if (address_matches(address, pci))
            return STATUS_OK;
    }
    return FAIL(err, "PCI address %s: no device is there", address);
}

/* Any number of up to 64 bits; 0 if the driver does not know the query. */
static uint64_t device_number(cl_device_id id, cl_device_info query)
{
    uint64_t value = 0;
    return clGetDeviceInfo(id, query, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static void device_text(cl_device_id id, cl_device_info query, char *out, size_t size)
{
    char text[4096] = "";
    clGetDeviceInfo(id, query, sizeof text - 1, text, NULL);
    snprintf(out, size, "%s", text);
}

static Status check_features(const OpenclDevice *device, Error *err)
{
    const uint64_t floats = device_number(device->id, CL_DEVICE_SINGLE_FP_CONFIG);
    const uint64_t memory = device_number(device->id, CL_DEVICE_SVM_CAPABILITIES);
    const struct {
        bool present;
        const char *name;
    } features[] = {
        {device_number(device->id, CL_DEVICE_NUMERIC_VERSION) >= CL_MAKE_VERSION(3, 0, 0), "OpenCL 3.0"},
        {device_number(device->id, CL_DEVICE_COMPILER_AVAILABLE) != 0, "a compiler"},
        {device_number(device->id, CL_DEVICE_ADDRESS_BITS) == 64, "64-bit addresses"},
        {(memory & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0, "shared virtual memory"},
        /* NVIDIA's compiler has it, and its driver does not say so. */
        {device->is_nvidia || device_number(device->id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT),
         "the generic address space"},
        {device->is_nvidia || device_number(device->id, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
         "program-scope global variables"},
        {(floats & CL_FP_DENORM) != 0, "denormal floats"},
        {(floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0, "correctly rounded division and square root"},
    };
    char missing[512] = "";
    for (size_t i = 0, used = 0; i < COUNT_OF(features); i++)
        if (!features[i].present)
            used += (size_t)snprintf(missing + used, sizeof missing - used, "%s%s", used ? ", " : "",
                                     features[i].name);
    return missing[0] ? FAIL(err, "%s lacks %s", device->base.info.name, missing) : STATUS_OK;
}

static void describe(OpenclDevice *device)
{
    DeviceInfo *info = &device->base.info;
    device_text(device->id, CL_DEVICE_NAME, info->name, sizeof info->name);
    info->n_processors = (uint32_t)device_number(device->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->memory_bytes = device_number(device->id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->is_gpu = (device_number(device->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    device->largest_allocation = device_number(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);

    char version[256], driver[256];
    device_text(device->id, CL_DEVICE_VERSION, version, sizeof version);
    device_text(device->id, CL_DRIVER_VERSION, driver, sizeof driver);
    snprintf(device->identity, sizeof device->identity, "%s, %s, %s", info->name, version, driver);
    /* By the driver, not the vendor: PoCL runs NVIDIA's cards too. */
    device->is_nvidia = strstr(version, " CUDA") && !strstr(version, "PoCL");
    device->base.image_kind = device->is_nvidia ? "opencl_nvidia" : "opencl";
}

static Status session_begin(OpenclDevice *device, Error *err)
{
    cl_int result;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &result);
    TRY(opencl_check(result, err));
    device->queue = clCreateCommandQueueWithProperties(device->context, device->id, NULL, &result);
    return opencl_check(result, err);
}

static void session_end(OpenclDevice *device)
{
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    device->queue = NULL;
    device->context = NULL;
}

Status opencl_device_open(Device *base, Error *err)
{
    OpenclDevice *device = (OpenclDevice *)base;
    DeviceList list;
    pthread_mutex_init(&device->lock, NULL);
    TRY(devices_list(&list, err));
    if (base->info.index >= list.count)
        return FAIL(err, "the device has gone");
    device->id = list.ids[base->info.index];
    describe(device);
    TRY(check_features(device, err));
    return session_begin(device, err);
}

void opencl_device_close(Device *base)
{
    OpenclDevice *device = (OpenclDevice *)base;
    session_end(device);
    opencl_ledger_free(&device->memory);
    opencl_ledger_free(&device->pinned);
    pthread_mutex_destroy(&device->lock);
}

Status opencl_device_reset(Device *device, Error *err)
{
    last_error = CL_SUCCESS;
    session_end((OpenclDevice *)device);
    return session_begin((OpenclDevice *)device, err);
}
