#include "src/device/module_parts.h"

#include "src/base/bits.h"
#include "src/base/own_stack.h"
#include "src/code/selection.h"
#include "src/device/architecture.h"
#include "src/device/execution.h"
#include "src/device/fault.h"
#include "src/device/lock.h"
#include "src/device/occupancy.h"
#include "src/device/result.h"

#include <string.h>

enum { USUAL_REGISTERS = 32, DEFAULT_CARVEOUT = -1, WHOLE_CARVEOUT = 100, LAST_CLUSTER_POLICY = 2 };

struct kernel {
    uintptr_t stub;
    struct kernel_description description;
    bool has_fixed_cluster;
    struct parameter_place *places; /* null until its code is read */
    int parameter_count;
    UT_hash_handle hh;
    char name[];
};

/* What is learnt from a kernel's code, without the lock. */
struct reading {
    struct kernel_description description;
    struct module_instance *instance;
    struct parameter_place *places;
    int parameter_count;
};

static const struct kernel_description unread = {.attributes = {
                                                     [KERNEL_MOST_THREADS] = DEVICE_BLOCK_THREADS,
                                                     [KERNEL_REGISTERS] = USUAL_REGISTERS,
                                                     [KERNEL_BINARY_VERSION] = DEVICE_ARCHITECTURE,
                                                     [KERNEL_DYNAMIC_SHARED_LIMIT] = DEVICE_SHARED_BYTES,
                                                     [KERNEL_CARVEOUT] = DEFAULT_CARVEOUT,
                                                 }};

static struct kernel *kernels;

static struct kernel *find(uintptr_t stub) {
    struct kernel *kernel = NULL;
    HASH_FIND_BYHASHVALUE(hh, kernels, &stub, sizeof stub, hash_word(stub), kernel);
    return kernel;
}

static void add(struct device_module *module, struct kernel *kernel, uintptr_t stub, const char *name) {
    kernel->stub = stub;
    kernel->description = unread;
    kernel->description.name = name;
    kernel->description.module = module;
    HASH_ADD_BYHASHVALUE(hh, kernels, stub, sizeof stub, hash_word(stub), kernel);
    handle_list_append(&module->kernels, (uintptr_t)kernel);
}

void device_kernel_register(struct device_module *module, uintptr_t stub, const char *name) {
    device_lock();
    if (!find(stub))
        add(module, alloc_zeroed(1, sizeof(struct kernel)), stub, name);
    device_unlock();
}

static struct kernel *kernel_at(const struct device_module *module, size_t index) {
    return module && index < module->kernels.count ? (struct kernel *)module->kernels.items[index] : NULL;
}

static struct kernel *kernel_named(const struct device_module *module, const char *name) {
    struct kernel *kernel = NULL;
    for (size_t i = 0; (kernel = kernel_at(module, i)); i++)
        if (strcmp(kernel->description.name, name) == 0)
            break;
    return kernel;
}

void kernel_add_named(struct device_module *module, const char *name) {
    if (kernel_named(module, name))
        return;
    size_t name_size = strlen(name) + 1;
    struct kernel *kernel = alloc_zeroed(1, sizeof *kernel + name_size);
    add(module, kernel, (uintptr_t)kernel, memcpy(kernel->name, name, name_size));
}

void kernels_forget(struct device_module *module) {
    struct kernel *kernel = NULL;
    for (size_t i = 0; (kernel = kernel_at(module, i)); i++) {
        if (kernels)
            HASH_DEL(kernels, kernel);
        free(kernel->places);
        free(kernel);
    }
    free(module->kernels.items);
    module->kernels = (struct handle_list){0};
}

/* By its name, or with none by its index. */
static uintptr_t stub_in(const struct device_module *module, const char *name, size_t index) {
    device_lock();
    struct device_module *live = module_hold(module);
    const struct kernel *kernel = name ? kernel_named(live, name) : kernel_at(live, index);
    uintptr_t stub = kernel ? kernel->stub : 0;
    module_drop(live);
    device_unlock();
    return stub;
}

uintptr_t device_module_kernel(struct device_module *module, const char *name) {
    char *copy = alloc_string(name);
    uintptr_t stub = stub_in(module, copy, 0);
    free(copy);
    return stub;
}

uintptr_t device_module_kernel_at(struct device_module *module, size_t index) {
    return stub_in(module, NULL, index);
}

size_t device_module_kernel_count(struct device_module *module) {
    device_lock();
    struct device_module *live = module_hold(module);
    size_t count = live ? live->kernels.count : 0;
    module_drop(live);
    device_unlock();
    return count;
}

/* Where the driver would compile PTX, the cubin that was made from that is the best guess at the result. */
static bool choose_cubin(struct bytes fatbin, struct fatbin_entry *out) {
    if (!selection_running(fatbin, DEVICE_ARCHITECTURE, out))
        return false;
    if (out->kind == CODE_PTX)
        selection_running(fatbin, out->architecture, out);
    return out->kind == CODE_CUBIN;
}

/* The architecture of the cubin that has the kernel; else 0. */
static unsigned read_cubin(const struct fatbin_wrapper *wrapper, const char *name, struct kernel_resources *out) {
    struct fatbin_entry entry;
    size_t size = 0;
    if (!wrapper || wrapper->magic != FATBIN_WRAPPER_MAGIC || !wrapper->fatbin)
        return 0;
    struct bytes fatbin = {wrapper->fatbin, fatbin_size(wrapper->fatbin)};
    char *cubin = choose_cubin(fatbin, &entry) ? fatbin_unpack(&entry, &size) : NULL;
    bool is_found = cubin && cubin_resources(cubin, size, name, out);
    free(cubin);
    return is_found ? entry.architecture : 0;
}

/* The assembler drops variables that are not used and puts locals in registers, so a cubin knows better. */
static void add_needs(const struct exec_kernel_needs *needs, bool has_cubin, struct kernel_resources *resources) {
    resources->shared_bytes = has_cubin ? smaller(resources->shared_bytes, needs->shared_bytes) : needs->shared_bytes;
    resources->local_bytes = has_cubin ? resources->local_bytes : needs->local_bytes;
    resources->most_threads = needs->most_threads;
    memcpy(resources->cluster, needs->shape.cluster, sizeof resources->cluster);
}

static void set_resources(struct kernel_description *description, const struct kernel_resources *resources) {
    int *attributes = description->attributes;
    size_t shared_bytes = smaller(resources->shared_bytes, DEVICE_SHARED_BYTES);
    unsigned registers = resources->registers ? resources->registers : USUAL_REGISTERS;
    unsigned bounds = resources->most_threads ? resources->most_threads : DEVICE_BLOCK_THREADS;
    description->launch_bounds = resources->most_threads;
    attributes[KERNEL_MOST_THREADS] = (int)smaller(bounds, device_threads_for_registers(registers));
    attributes[KERNEL_REGISTERS] = (int)registers;
    attributes[KERNEL_SHARED_BYTES] = (int)shared_bytes;
    attributes[KERNEL_DYNAMIC_SHARED_LIMIT] = (int)(DEVICE_SHARED_BYTES - shared_bytes);
    attributes[KERNEL_CONSTANT_BYTES] = (int)resources->constant_bytes;
    attributes[KERNEL_LOCAL_BYTES] = (int)resources->local_bytes;
    attributes[KERNEL_NEEDS_CLUSTER] = resources->cluster[0] != 0;
    for (size_t axis = 0; axis < 3; axis++)
        attributes[KERNEL_CLUSTER_WIDTH + axis] = (int)resources->cluster[axis];
}

static void read_resources(struct kernel_description *description, const struct exec_kernel_needs *needs) {
    struct kernel_resources resources = {0};
    unsigned architecture = read_cubin(description->module->fatbin_wrapper, description->name, &resources);
    description->has_exact_registers = architecture == DEVICE_ARCHITECTURE;
    if (needs) {
        add_needs(needs, architecture != 0, &resources);
        memcpy(description->fixed_block, needs->shape.block, sizeof description->fixed_block);
        description->grid_counts_clusters = needs->shape.grid_counts_clusters;
    }
    set_resources(description, &resources);
}

static void read_code(void *context) {
    struct reading *reading = context;
    const char *name = reading->description.name;
    enum ptx_reading why = PTX_ABSENT;
    const struct exec_kernel *code = module_instance_kernel(reading->instance, name, &why);
    const struct exec_kernel_needs *needs = code ? exec_kernel_needs(code) : NULL;
    if (reading->instance)
        read_resources(&reading->description, needs);
    struct parameter_place room[KERNEL_MOST_PARAMETERS];
    const void *wrapper = reading->description.module->fatbin_wrapper;
    int count =
        needs ? (int)needs->parameter_count : image_wrapper_parameters(wrapper, DEVICE_ARCHITECTURE, name, room);
    reading->parameter_count = count;
    reading->places = alloc_zeroed(count > 0 ? (size_t)count : 1, sizeof *room);
    if (count > 0)
        memcpy(reading->places, needs ? needs->parameters : room, (size_t)count * sizeof *room);
}

/* Releases the lock while it reads. */
static struct kernel *find_and_read(uintptr_t stub) {
    struct kernel *kernel = find(stub);
    if (!kernel || kernel->places)
        return kernel;
    struct reading reading = {.description = kernel->description};
    struct device_module *module = module_hold(kernel->description.module);
    reading.instance = module_instance_hold(module, device_current());
    device_unlock();
    own_stack_borrow(read_code, &reading);
    device_lock();
    module_instance_drop(reading.instance);
    module_drop(module);
    kernel = find(stub);
    if (!kernel || kernel->places) {
        free(reading.places);
        return kernel;
    }
    if (reading.instance)
        kernel->description = reading.description;
    kernel->has_fixed_cluster = kernel->description.attributes[KERNEL_NEEDS_CLUSTER];
    kernel->places = reading.places;
    kernel->parameter_count = reading.parameter_count;
    return kernel;
}

static struct kernel *find_described(uintptr_t stub) {
    return device_executes_kernels() ? find_and_read(stub) : find(stub);
}

struct kernel_description device_kernel_describe(uintptr_t stub) {
    device_lock();
    const struct kernel *kernel = find_described(stub);
    struct kernel_description description = kernel ? kernel->description : unread;
    device_unlock();
    return description;
}

int device_kernel_check(uintptr_t stub) {
    if (!stub)
        return RESULT_INVALID_KERNEL;
    bool is_unknown = device_executes_kernels() && !device_kernel_describe(stub).name;
    return is_unknown ? RESULT_INVALID_HANDLE : device_fault(device_current());
}

/* CUB refuses to launch unless this is one that the program was compiled for. */
static unsigned ptx_version(const void *wrapper) {
    unsigned gpu = device_executes_kernels() ? device_architecture_for(wrapper) : DEVICE_ARCHITECTURE;
    return image_wrapper_architecture(wrapper, gpu);
}

int device_kernel_attributes(uintptr_t stub, int *out) {
    int result = device_kernel_check(stub);
    if (result != RESULT_OK)
        return result;
    struct kernel_description kernel = device_kernel_describe(stub);
    unsigned version = (unsigned)kernel.attributes[KERNEL_PTX_VERSION];
    if (!version && kernel.module)
        version = ptx_version(kernel.module->fatbin_wrapper);
    memcpy(out, kernel.attributes, sizeof kernel.attributes);
    out[KERNEL_PTX_VERSION] = version ? (int)version : DEVICE_ARCHITECTURE;
    device_lock();
    struct kernel *known = find(stub);
    if (known)
        known->description.attributes[KERNEL_PTX_VERSION] = out[KERNEL_PTX_VERSION];
    device_unlock();
    return RESULT_OK;
}

static bool can_set(const struct kernel *kernel, unsigned attribute, int value) {
    const int *attributes = kernel->description.attributes;
    switch (attribute) {
    case KERNEL_DYNAMIC_SHARED_LIMIT:
        return value >= 0 && value <= DEVICE_SHARED_BYTES_OPT_IN - attributes[KERNEL_SHARED_BYTES];
    case KERNEL_CARVEOUT: return value >= DEFAULT_CARVEOUT && value <= WHOLE_CARVEOUT;
    case KERNEL_CLUSTER_WIDTH:
    case KERNEL_CLUSTER_HEIGHT:
    case KERNEL_CLUSTER_DEPTH: return value >= 0 && (!kernel->has_fixed_cluster || value == attributes[attribute]);
    case KERNEL_ALLOWS_LARGE_CLUSTERS: return true;
    case KERNEL_CLUSTER_POLICY: return value >= 0 && value <= LAST_CLUSTER_POLICY;
    default: return false;
    }
}

int device_kernel_set_attribute(uintptr_t stub, unsigned attribute, int value) {
    int result = device_kernel_check(stub);
    if (result != RESULT_OK)
        return result;
    device_lock();
    struct kernel *kernel = find_described(stub);
    bool is_valid = kernel && can_set(kernel, attribute, value);
    if (is_valid)
        kernel->description.attributes[attribute] = value;
    device_unlock();
    if (!kernel)
        return RESULT_INVALID_KERNEL;
    return is_valid ? RESULT_OK : RESULT_INVALID_VALUE;
}

size_t device_kernel_shared_limit(uintptr_t stub) {
    device_lock();
    const struct kernel *kernel = find(stub);
    size_t limit = kernel ? (size_t)kernel->description.attributes[KERNEL_DYNAMIC_SHARED_LIMIT] : 0;
    device_unlock();
    return limit;
}

int device_kernel_parameters(uintptr_t stub, const struct parameter_place **places) {
    device_lock();
    const struct kernel *kernel = find_and_read(stub);
    *places = kernel ? kernel->places : NULL;
    int count = kernel ? kernel->parameter_count : -1;
    device_unlock();
    return count;
}
