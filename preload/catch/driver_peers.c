#include "preload/catch/driver_peers.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdatomic.h>

static struct {
    __typeof__(cuDeviceGetCount) *device_count;
    __typeof__(cuCtxGetDevice) *current_device;
    __typeof__(cuPointerGetAttribute) *pointer_attribute;
    __typeof__(cuMemPoolGetAccess) *pool_access;
    __typeof__(cuMemGetAccess) *mapping_access;
} driver;
static atomic_bool is_bound;

void driver_peers_bind(void) {
    static atomic_flag is_binding = ATOMIC_FLAG_INIT;
    void *library = is_bound ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library || atomic_flag_test_and_set(&is_binding))
        return;
    driver.device_count = dlsym(library, "cuDeviceGetCount");
    driver.current_device = dlsym(library, "cuCtxGetDevice");
    driver.pointer_attribute = dlsym(library, "cuPointerGetAttribute");
    driver.pool_access = dlsym(library, "cuMemPoolGetAccess");
    driver.mapping_access = dlsym(library, "cuMemGetAccess");
    is_bound = driver.device_count && driver.current_device && driver.pointer_attribute && driver.pool_access &&
               driver.mapping_access;
    if (!is_bound)
        (void)dlerror();
}

static int device_count(void) {
    int count = 0;
    return is_bound && driver.device_count(&count) == CUDA_SUCCESS ? count : 0;
}

static int current_device(void) {
    CUdevice device = 0;
    return is_bound && driver.current_device(&device) == CUDA_SUCCESS ? device : -1;
}

/* The driver refuses to give a pointer "through which kernels running in the current context may access" it. */
static bool has_no_pointer_here(uintptr_t address) {
    CUdeviceptr pointer = 0;
    CUresult result = driver.pointer_attribute(&pointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
    return result == CUDA_ERROR_INVALID_VALUE || (result == CUDA_SUCCESS && !pointer);
}

static bool is_said_to_be_accessible(uintptr_t address) {
    uint64_t flags = 0;
    return driver.pointer_attribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address) == CUDA_SUCCESS && flags;
}

static bool pool_is_closed(uintptr_t address, CUmemLocation *to) {
    CUmemoryPool pool = NULL;
    CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_NONE;
    return driver.pointer_attribute(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address) == CUDA_SUCCESS && pool &&
           driver.pool_access(&flags, pool, to) == CUDA_SUCCESS && flags == CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

static bool mapping_is_closed(uintptr_t address, const CUmemLocation *to) {
    unsigned long long flags = 0;
    return driver.mapping_access(&flags, to, address) == CUDA_SUCCESS && flags == CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

/* Pools and mappings have access lists of their own, in which peer access plays no part. */
static bool is_shut_out(uintptr_t address, enum memory_kind allocator, int *owner) {
    CUmemLocation here = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = current_device()};
    if (here.id < 0 || driver.pointer_attribute(owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) != CUDA_SUCCESS)
        return false;
    if (*owner < 0 || *owner == here.id || is_said_to_be_accessible(address))
        return false;
    if (allocator == MEMORY_POOL)
        return pool_is_closed(address, &here);
    return allocator == MEMORY_MAPPED ? mapping_is_closed(address, &here) : has_no_pointer_here(address);
}

const struct peers driver_peers = {device_count, current_device, is_shut_out};
