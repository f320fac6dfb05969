#include "preload/catch/driver.h"

#include "preload/catch/callbacks.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdatomic.h>

#define DRIVER_LIBRARY "libcuda.so.1"

typedef CUresult parameter_query(void *kernel, size_t index, size_t *offset, size_t *size);

static struct {
    __typeof__(cuPointerGetAttributes) *pointer_attributes;
    __typeof__(cuCtxGetDevice) *current_device;
    __typeof__(cuDeviceGetAttribute) *device_attribute;
    __typeof__(cuDevicePrimaryCtxGetState) *context_state;
    __typeof__(cuMemRetainAllocationHandle) *retain_mapping;
    __typeof__(cuMemGetAllocationPropertiesFromHandle) *mapping_properties;
    __typeof__(cuMemRelease) *release_mapping;
    __typeof__(cuFuncGetAttribute) *function_attribute;
    __typeof__(cuKernelGetAttribute) *kernel_attribute;
    parameter_query *parameter_queries[2]; /* of a CUfunction and of a CUkernel; null before driver 550 */
} driver;
static atomic_bool is_bound;

void driver_bind(void) {
    static atomic_flag is_binding = ATOMIC_FLAG_INIT;
    void *library = is_bound ? NULL : dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!library || atomic_flag_test_and_set(&is_binding))
        return;
    driver.pointer_attributes = dlsym(library, "cuPointerGetAttributes");
    driver.current_device = dlsym(library, "cuCtxGetDevice");
    driver.device_attribute = dlsym(library, "cuDeviceGetAttribute");
    driver.context_state = dlsym(library, "cuDevicePrimaryCtxGetState");
    driver.retain_mapping = dlsym(library, "cuMemRetainAllocationHandle");
    driver.mapping_properties = dlsym(library, "cuMemGetAllocationPropertiesFromHandle");
    driver.release_mapping = dlsym(library, "cuMemRelease");
    driver.function_attribute = dlsym(library, "cuFuncGetAttribute");
    driver.kernel_attribute = dlsym(library, "cuKernelGetAttribute");
    driver.parameter_queries[0] = dlsym(library, "cuFuncGetParamInfo");
    driver.parameter_queries[1] = dlsym(library, "cuKernelGetParamInfo");
    is_bound = driver.pointer_attributes && driver.current_device && driver.device_attribute;
}

bool driver_is_bound(void) {
    return is_bound;
}

bool driver_is_installed(void) {
    return dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

bool driver_context_has_gone(int device) {
    unsigned flags = 0;
    int is_active = 1;
    return is_bound && driver.context_state && driver.context_state(device, &flags, &is_active) == CUDA_SUCCESS &&
           !is_active;
}

/* A pointer's attributes may call any mapping device memory, whatever cuMemCreate put behind it. */
static bool maps_host_memory(uintptr_t address) {
    CUmemGenericAllocationHandle handle = 0;
    CUmemAllocationProp properties = {0};
    bool can_ask = driver.retain_mapping && driver.mapping_properties && driver.release_mapping;
    if (!can_ask || driver.retain_mapping(&handle, (void *)address) != CUDA_SUCCESS)
        return false;
    bool is_known = driver.mapping_properties(&properties, handle) == CUDA_SUCCESS;
    (void)driver.release_mapping(handle);
    return is_known && properties.location.type > CU_MEM_LOCATION_TYPE_DEVICE;
}

static enum device_answer describe(uintptr_t address, struct device_range *out) {
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    unsigned is_managed = 0;
    *out = (struct device_range){.kind = MEMORY_DEVICE};
    void *answers[] = {&type, &is_managed, &out->start, &out->size};
    if (!is_bound ||
        driver.pointer_attributes(sizeof wanted / sizeof *wanted, wanted, answers, address) != CUDA_SUCCESS)
        return DEVICE_CANNOT_TELL;
    if (is_managed)
        out->kind = MEMORY_MANAGED;
    else if (type == CU_MEMORYTYPE_HOST || (type && maps_host_memory(address)))
        out->kind = MEMORY_PINNED;
    return type ? DEVICE_MINE : DEVICE_NOT_MINE;
}

static int attribute(CUdevice_attribute which) {
    CUdevice device = 0;
    int value = 0;
    if (!is_bound)
        return 0;
    if (driver.current_device(&device) != CUDA_SUCCESS)
        device = 0;
    return driver.device_attribute(&value, which, device) == CUDA_SUCCESS ? value : 0;
}

static bool reads_pageable_memory(void) {
    return attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
}

static unsigned architecture(void) {
    return (unsigned)(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

/* A launch may name either kind of handle, and each query refuses the other's. */
static int kernel_parameter(uintptr_t kernel, size_t index, size_t *offset, size_t *size) {
    for (size_t i = 0; is_bound && i < 2; i++) {
        CUresult result = driver.parameter_queries[i] ? driver.parameter_queries[i]((void *)kernel, index, offset, size)
                                                      : CUDA_ERROR_NOT_FOUND;
        if (result == CUDA_SUCCESS || result == CUDA_ERROR_INVALID_VALUE)
            return result == CUDA_SUCCESS;
    }
    return -1;
}

static size_t kernel_shared_limit(uintptr_t launched, uintptr_t handle) {
    const CUfunction_attribute wanted = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    CUdevice device = 0;
    int limit = 0;
    (void)launched;
    if (!is_bound || !handle || !driver.function_attribute || !driver.kernel_attribute)
        return 0;
    if (driver.function_attribute(&limit, wanted, (CUfunction)handle) == CUDA_SUCCESS)
        return (size_t)limit;
    bool is_known = driver.current_device(&device) == CUDA_SUCCESS &&
                    driver.kernel_attribute(&limit, wanted, (CUkernel)handle, device) == CUDA_SUCCESS;
    return is_known ? (size_t)limit : 0;
}

static bool may_miss_calls(void) {
    return callbacks_state() != CALLBACKS_ON;
}

const struct device driver_device = {
    true, describe, reads_pageable_memory, architecture, kernel_parameter, kernel_shared_limit, may_miss_calls};
