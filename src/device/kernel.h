/* Kernels, each known by its stub: its address on the host, or the handle that a loaded module gave it. These take the
 * lock, and results are CUDA's error codes. */
#ifndef PTRGUARD_DEVICE_KERNEL_H
#define PTRGUARD_DEVICE_KERNEL_H

#include "src/code/cubin.h"

struct device_module;

/* The numbers are CUDA's, which its runtime and driver share. */
enum kernel_attribute {
    KERNEL_MOST_THREADS,
    KERNEL_SHARED_BYTES,
    KERNEL_CONSTANT_BYTES,
    KERNEL_LOCAL_BYTES,
    KERNEL_REGISTERS,
    KERNEL_PTX_VERSION,
    KERNEL_BINARY_VERSION,
    KERNEL_CACHES_GLOBALS,
    KERNEL_DYNAMIC_SHARED_LIMIT,
    KERNEL_CARVEOUT,
    KERNEL_NEEDS_CLUSTER,
    KERNEL_CLUSTER_WIDTH,
    KERNEL_CLUSTER_HEIGHT,
    KERNEL_CLUSTER_DEPTH,
    KERNEL_ALLOWS_LARGE_CLUSTERS,
    KERNEL_CLUSTER_POLICY,
    KERNEL_ATTRIBUTE_COUNT,
};

struct kernel_description {
    const char *name; /* null for a kernel that is not registered */
    struct device_module *module;
    int attributes[KERNEL_ATTRIBUTE_COUNT];
    unsigned launch_bounds;    /* 0 if it has none */
    bool has_exact_registers;  /* they are from a cubin that this device could run */
    uint32_t fixed_block[3];   /* from __block_size__; else zeros */
    bool grid_counts_clusters; /* likewise */
};

void device_kernel_register(struct device_module *module, uintptr_t stub, const char *name);

/* Where kernels are executed, the first call reads the kernel's code. In a dry run every kernel needs the same, and the
 * architecture that it was compiled for is left at 0. */
struct kernel_description device_kernel_describe(uintptr_t stub);
/* Whether a call may name the kernel. A dry run takes any address for one. */
int device_kernel_check(uintptr_t stub);
/* `out` has room for KERNEL_ATTRIBUTE_COUNT. */
int device_kernel_attributes(uintptr_t stub, int *out);
int device_kernel_set_attribute(uintptr_t stub, unsigned attribute, int value);
/* Its KERNEL_DYNAMIC_SHARED_LIMIT, or 0 if it is not registered. Reads no code. */
size_t device_kernel_shared_limit(uintptr_t stub);

/* How many it has, or -1 if that cannot be read. The places last as long as the module. */
int device_kernel_parameters(uintptr_t stub, const struct parameter_place **places);

#endif
