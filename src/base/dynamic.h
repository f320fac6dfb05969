/* What a loaded module's dynamic section says: its name, what it needs, and where its imports are bound. That is in
 * memory and survives strip and renaming, so no file is opened or trusted. Needs only libc, and never allocates. */
#ifndef PTRGUARD_BASE_DYNAMIC_H
#define PTRGUARD_BASE_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether one of the module's readable segments holds all of these bytes. */
bool dynamic_holds(const struct dl_phdr_info *module, uintptr_t address, size_t size);

/* Null if it has none. */
const char *dynamic_soname(const struct dl_phdr_info *module);

/* A library's name without `.so`, its version, or the hash that a Python wheel adds: `libcudart` for
 * `libcudart-d0da41ae.so.12`. */
struct library_name {
    char text[96];
};
struct library_name library_name_of(const char *soname);
bool library_name_is(const char *soname, const char *name);

/* These two take such a name. A symbol version that is named after a library is a habit of NVIDIA's. */
bool dynamic_needs_library(const struct dl_phdr_info *module, const char *name);
bool dynamic_has_version_named(const struct dl_phdr_info *module, const char *name);

void dynamic_each_import(const struct dl_phdr_info *module, void (*visit)(const char *name, void *context),
                         void *context);

/* A word that the loader fills with the address of a symbol, perhaps not until the first call through it. */
struct binding {
    const char *name;
    const char *version; /* that the module asks for, or null */
    void **slot;
    bool is_call; /* only calls go through it, so the program never sees its value */
};

/* Visits them until `visit` returns true, and returns whether it did. */
bool dynamic_each_binding(const struct dl_phdr_info *module, bool (*visit)(const struct binding *, void *context),
                          void *context);

/* Stores `target` in one step, also where the loader has made the slot read-only. The module must be relocated. */
void dynamic_rebind(const struct dl_phdr_info *module, void **slot, void *target);

#endif
