/* The program's device code: modules that nvcc's code has registered or that the program has loaded, and their
 * variables. A registered variable is known by its address on the host, and each device has its own copy of it. Device
 * code is read only when something in it is asked for, and never with the lock held. These take the lock, except where
 * they say otherwise, and results are CUDA's error codes. */
#ifndef PTRGUARD_DEVICE_MODULE_H
#define PTRGUARD_DEVICE_MODULE_H

#include "src/device/kernel.h"
#include "src/device/memory.h"

/* It starts with the address of nvcc's wrapper of the fat binary, as what the real runtime's handle points to does. */
struct device_module;

struct device_module *device_module_register(const void *fatbin_wrapper);
void device_module_unregister(struct device_module *module);

/* Each image is PTX that ends with a zero byte, a cubin, a fat binary or nvcc's wrapper of one. They are copied, and
 * several are linked as one module. */
int device_module_load(const void *const *images, size_t count, struct device_module **out);
int device_module_load_file(const char *path, struct device_module **out);
/* Waits for the device first. */
int device_module_unload(struct device_module *module);

/* The rest of this paragraph accepts any pointer as a module, and fails unless it is a live one. */
bool device_module_exists(const struct device_module *module);
/* These give a handle that serves wherever a host stub does, or 0. */
uintptr_t device_module_kernel(struct device_module *module, const char *name);
uintptr_t device_module_kernel_at(struct device_module *module, size_t index);
size_t device_module_kernel_count(struct device_module *module);

struct variable_place {
    uintptr_t address;
    size_t size;
    bool is_managed;
};

/* The current device's copy. */
int device_module_variable(struct device_module *module, const char *name, struct variable_place *out);

/* Sets the source of the initial bytes of a variable that the executor does not give them to. It is asked at
 * registration for a managed variable, and at first use for the others. On false the variable starts as zeros. */
void device_on_variable(bool (*initial_value)(const void *fatbin_wrapper, const char *name, void *out, size_t size));

void device_variable_register(struct device_module *module, uintptr_t shadow, const char *name, bool is_extern,
                              size_t size);
/* `symbol` is what the host's pointer to it holds now. Returns what that should hold. */
uintptr_t device_variable_register_managed(struct device_module *module, uintptr_t symbol, const char *name,
                                           size_t size);
/* Gives the current device's copy memory and its initial value, unless it has them already. */
void device_variable_load(uintptr_t symbol);
/* Needs the lock. Null until it is loaded. */
struct device_block *device_variable_block(uintptr_t symbol);
/* Needs the lock. The mangled name of the variable that starts there; else null. */
const char *device_variable_name(uintptr_t address);
/* Null unless exactly one variable has the name, and is managed. Needs the lock. */
const struct device_block *device_managed_variable_named(const char *name);
bool device_has_managed_variables(void);
/* Of the current device, which has no work pending. */
void device_variables_reset(void);

#endif
