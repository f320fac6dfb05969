/* Modules' variables, and the memory that each device gives them. */
#include "src/device/module_parts.h"

#include "src/base/own_stack.h"
#include "src/device/lock.h"
#include "src/device/result.h"

#include <stdatomic.h>
#include <string.h>

struct variable {
    uintptr_t symbol; /* the host's shadow; for a managed variable, its memory */
    struct device_module *module;
    struct exec_variable declared;
    struct device_block *blocks[DEVICE_MOST_COUNT]; /* where it is loaded */
    struct variable *next;
    UT_hash_handle hh;
};

/* One copy of a variable. It keeps its address when the device is reset. All devices share a managed one, which then
 * keeps its value too. */
struct placement {
    struct device_block *block;
    bool is_taken; /* it has been given its initial value */
    unsigned char *spare_bytes;
    struct placement *next;
    char name[];
};

struct load {
    struct device_module *module;
    struct exec_variable variable; /* its size is 0 if that has to be looked up */
    uintptr_t address;
};

static struct variable *variables;
static atomic_bool has_managed;
static bool (*read_initial_value)(const void *fatbin_wrapper, const char *name, void *out, size_t size);

void device_on_variable(bool (*initial_value)(const void *fatbin_wrapper, const char *name, void *out, size_t size)) {
    read_initial_value = initial_value;
}

static struct variable *find(uintptr_t symbol) {
    struct variable *variable = NULL;
    HASH_FIND(hh, variables, &symbol, sizeof symbol, variable);
    return variable;
}

struct device_block *device_variable_block(uintptr_t symbol) {
    const struct variable *variable = find(symbol);
    return variable ? variable->blocks[device_current()] : NULL;
}

static bool is_shared(const struct placement *placement) {
    return placement->block->kind == MEMORY_MANAGED;
}

static bool is_on(const struct placement *placement, int device) {
    return is_shared(placement) || placement->block->device == device;
}

static struct placement *add_placement(struct device_module *module, int device, const struct exec_variable *variable) {
    enum memory_kind kind = variable->is_managed ? MEMORY_MANAGED : MEMORY_SYMBOL;
    struct device_block *block = device_memory_allocate_on(device, kind, variable->size);
    if (!block)
        return NULL;
    if (variable->is_managed)
        has_managed = true;
    block->is_variable = true;
    block->is_constant = variable->is_constant;
    size_t name_size = strlen(variable->name) + 1;
    struct placement *placement = alloc_zeroed(1, sizeof *placement + name_size);
    placement->block = block;
    memcpy(placement->name, variable->name, name_size);
    LL_PREPEND(module->placements, placement);
    return placement;
}

/* `is_another` if one of that name that is taken must be some other file's private variable. */
static struct placement *placement_for(struct device_module *module, int device, const struct exec_variable *variable,
                                       bool is_another) {
    for (struct placement *placement = module->placements; placement; placement = placement->next) {
        bool is_free = !is_another || !placement->is_taken || is_shared(placement);
        bool fits = placement->block->size == variable->size && is_on(placement, device);
        if (is_free && fits && strcmp(placement->name, variable->name) == 0)
            return placement;
    }
    return add_placement(module, device, variable);
}

/* The executor writes the initial value there, and kernels go by the address. A managed variable that another device
 * has already used keeps what it holds. */
static unsigned char *bytes_to_initialize(struct placement *placement) {
    if (!placement->is_taken)
        return placement->block->bytes;
    if (!placement->spare_bytes)
        placement->spare_bytes = alloc_zeroed(1, placement->block->size);
    return placement->spare_bytes;
}

bool variable_place(void *instance, const struct exec_variable *variable, struct exec_region *out) {
    const struct module_instance *user = instance;
    device_lock();
    struct placement *placement = placement_for(user->module, user->device, variable, true);
    if (placement) {
        const struct device_block *block = placement->block;
        *out = (struct exec_region){.address = block->address,
                                    .size = block->size,
                                    .bytes = bytes_to_initialize(placement),
                                    .is_read_only = variable->is_constant};
        placement->is_taken = true;
    }
    device_unlock();
    return placement != NULL;
}

static bool take_size(const struct code_variable *variable, void *context) {
    struct exec_variable *wanted = context;
    bool is_wanted = strcmp(variable->name, wanted->name) == 0;
    if (is_wanted)
        wanted->size = variable->size;
    return is_wanted;
}

static void load_without_executor(void *context) {
    struct load *load = context;
    const void *wrapper = load->module->fatbin_wrapper;
    if (!load->variable.size && !image_wrapper_has_variable(wrapper, take_size, &load->variable))
        return;
    size_t size = load->variable.size = load->variable.size ? load->variable.size : 1;
    unsigned char *value = calloc(1, size);
    bool is_known = value && read_initial_value && read_initial_value(wrapper, load->variable.name, value, size);
    bool is_zero = !is_known || arena_all_zero(value, size);
    device_lock();
    struct placement *placement = placement_for(load->module, device_current(), &load->variable, false);
    if (placement) {
        if (!placement->is_taken && !is_zero)
            memcpy(placement->block->bytes, value, size);
        placement->is_taken = true;
        load->address = placement->block->address;
    }
    device_unlock();
    free(value);
}

/* On the current device. It releases the lock meanwhile. */
static struct device_block *load_variable(struct device_module *module, struct exec_variable variable) {
    struct load load = {module_hold(module), variable, 0};
    if (!load.module)
        return NULL;
    struct module_instance *instance = module_instance_hold(module, device_current());
    device_unlock();
    struct exec_region region;
    if (module_instance_variable(instance, variable.name, &region))
        load.address = region.address;
    else
        own_stack_borrow(load_without_executor, &load);
    device_lock();
    module_instance_drop(instance);
    module_drop(module);
    return load.address ? device_memory_find(load.address) : NULL;
}

void device_variable_load(uintptr_t symbol) {
    device_lock();
    struct variable *variable = find(symbol);
    if (variable && !variable->blocks[device_current()]) {
        struct device_block *block = load_variable(variable->module, variable->declared);
        if (find(symbol) == variable)
            variable->blocks[device_current()] = block;
    }
    device_unlock();
}

int device_module_variable(struct device_module *module, const char *name, struct variable_place *out) {
    if (!device_module_exists(module))
        return RESULT_INVALID_HANDLE;
    device_lock();
    const struct device_block *block = load_variable(module, (struct exec_variable){.name = name});
    if (block)
        *out = (struct variable_place){block->address, block->size, block->kind == MEMORY_MANAGED};
    device_unlock();
    return block ? RESULT_OK : RESULT_NOT_FOUND;
}

const char *device_variable_name(uintptr_t address) {
    for (const struct device_module *module = module_first(); module; module = module->next)
        for (const struct placement *placement = module->placements; placement; placement = placement->next)
            if (placement->block->address == address)
                return placement->name;
    return NULL;
}

bool device_has_managed_variables(void) {
    return has_managed;
}

const struct device_block *device_managed_variable_named(const char *name) {
    const struct device_block *found = NULL;
    size_t count = 0;
    for (const struct device_module *module = module_first(); module; module = module->next)
        for (const struct placement *placement = module->placements; placement; placement = placement->next)
            if (strcmp(placement->name, name) == 0) {
                found = is_shared(placement) ? placement->block : NULL;
                count++;
            }
    return count == 1 ? found : NULL;
}

static void reset_module(struct device_module *module, int device) {
    module_instance_detach(module, device);
    for (struct placement *placement = module->placements; placement; placement = placement->next) {
        if (!placement->is_taken || is_shared(placement) || placement->block->device != device)
            continue;
        arena_wipe(placement->block->bytes, placement->block->size);
        placement->is_taken = false;
    }
}

void device_variables_reset(void) {
    struct handle_list in_use = {0};
    int device = device_current();
    device_lock();
    for (struct device_module *module = module_first(); module; module = module->next)
        reset_module(module, device);
    for (struct variable *variable = variables; variable; variable = variable->hh.next) {
        if (variable->blocks[device])
            handle_list_append(&in_use, variable->symbol);
        variable->blocks[device] = NULL;
    }
    device_unlock();
    module_instances_sweep();
    for (size_t i = 0; i < in_use.count; i++)
        device_variable_load(in_use.items[i]);
    free(in_use.items);
}

void variables_forget(struct device_module *module) {
    for (struct variable *next = NULL; module->variables; module->variables = next) {
        next = module->variables->next;
        if (variables)
            HASH_DEL(variables, module->variables);
        free(module->variables);
    }
}

/* A registered module's managed variables keep their memory, since a later destructor may still touch them. */
void variables_release_memory(struct device_module *module) {
    for (struct placement *next = NULL; module->placements; module->placements = next) {
        next = module->placements->next;
        if (!is_shared(module->placements) || module->copy.fatbin)
            device_memory_release(module->placements->block);
        free(module->placements->spare_bytes);
        free(module->placements);
    }
}

static struct variable *add(struct device_module *module, uintptr_t symbol, struct exec_variable declared) {
    struct variable *variable = alloc_zeroed(1, sizeof *variable);
    variable->symbol = symbol;
    variable->module = module;
    variable->declared = declared;
    HASH_ADD(hh, variables, symbol, sizeof variable->symbol, variable);
    LL_PREPEND(module->variables, variable);
    return variable;
}

/* With separate compilation, each file that declares a variable may register it, not always with its size. */
void device_variable_register(struct device_module *module, uintptr_t shadow, const char *name, bool is_extern,
                              size_t size) {
    device_lock();
    struct variable *variable = find(shadow);
    if (!variable)
        add(module, shadow, (struct exec_variable){.name = name, .size = size ? size : 1});
    else if (!is_extern && size)
        variable->declared.size = size;
    device_unlock();
}

uintptr_t device_variable_register_managed(struct device_module *module, uintptr_t symbol, const char *name,
                                           size_t size) {
    struct exec_variable declared = {.name = name, .size = size ? size : 1, .is_managed = true};
    device_lock();
    struct device_block *block = find(symbol) ? NULL : load_variable(module, declared);
    if (block)
        symbol = block->address;
    if (block && !find(symbol))
        add(module, symbol, declared)->blocks[device_current()] = block;
    device_unlock();
    return symbol;
}
