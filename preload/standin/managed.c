#include "preload/standin/managed.h"

#include "src/base/text.h"
#include "src/device/lock.h"
#include "src/device/module.h"

static bool find(const char *name, uintptr_t address, struct managed_variable *out) {
    device_lock();
    const struct device_block *block = name ? device_managed_variable_named(name) : device_memory_find(address);
    const char *found =
        block && block->is_variable && block->kind == MEMORY_MANAGED ? device_variable_name(block->address) : NULL;
    if (found)
        *out = (struct managed_variable){text_intern(found), block->address, block->size};
    device_unlock();
    return found != NULL;
}

const struct managed_variables standin_managed_variables = {device_has_managed_variables, find};
