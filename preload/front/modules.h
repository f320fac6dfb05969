/* Follows the loader's list of modules, and picks out the new ones that use CUDA. */
#ifndef PTRGUARD_PRELOAD_FRONT_MODULES_H
#define PTRGUARD_PRELOAD_FRONT_MODULES_H

#include "preload/bridge.h"

/* Calls `found` for each CUDA module loaded since the last call. Paths stay valid for good.
 * `initialising` is an address in the module whose constructors are about to run, or 0: that happens once per
 * load, and so reveals a module that was unloaded and came back at the same address. One caller at a time. */
void modules_scan(uintptr_t initialising, void (*found)(const struct cuda_module *module));

/* The loader's name for a module, or null if there is no such module. */
const char *modules_name_at(uintptr_t address);
const char *modules_name_matching(bool (*matches)(const char *name));

/* The module that the last scan found around this address, or null. For whoever may scan. */
const struct dl_phdr_info *modules_scanned_at(uintptr_t address);

/* Whether such a module had run its constructors by the last scan. For whoever may scan. */
bool modules_have_started(bool (*matches)(const char *name));

#endif
