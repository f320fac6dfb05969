#include "preload/front/modules.h"

#include "preload/front/front.h"
#include "preload/front/heap_hooks.h"
#include "preload/front/module_signs.h"
#include "preload/front/private_code.h"
#include "preload/front/runtimes.h"
#include "preload/front/shim.h"
#include "src/base/dynamic.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct known_module {
    struct known_module *next;
    struct dl_phdr_info loaded;
    struct cuda_module cuda; /* has a path while it waits to be announced */
    bool initialised;
    bool has_finished_starting; /* a later module's constructors have begun */
    bool is_bound_by_release;
};

struct kept_path {
    struct kept_path *next;
    char path[];
};

struct walk {
    struct known_module **cursor;
    uintptr_t initialising;
};

struct search {
    uintptr_t address;
    bool (*matches)(const char *name);
    const char *name;
};

/* In the loader's order, so that a walk nearly always finds the record that it wants next. */
static struct known_module *known_modules;
static struct kept_path *kept_paths;
static bool runtime_was_loaded;

static const char *path_keep(const char *path) {
    for (struct kept_path *kept = kept_paths; kept; kept = kept->next)
        if (strcmp(kept->path, path) == 0)
            return kept->path;
    size_t size = strlen(path) + 1;
    struct kept_path *kept = malloc(sizeof *kept + size);
    if (!kept)
        return NULL;
    memcpy(kept->path, path, size);
    kept->next = kept_paths;
    kept_paths = kept;
    return kept->path;
}

static void examine(struct known_module *known) {
    struct module_signs signs = module_signs_read(&known->loaded);
    known->is_bound_by_release = false;
    runtime_was_loaded |= signs.has_runtime;
    private_code_note_loaded(&known->loaded);
    if (private_code_shares_blocks())
        heap_hooks_note_sharing();
    if (!signs.has_device_code && !signs.has_runtime && !signs.is_driver && !signs.is_compiler && !signs.pool)
        return;
    const char *file = module_signs_file(&known->loaded);
    char resolved[PATH_MAX];
    known->cuda = (struct cuda_module){
        .path = path_keep(realpath(file, resolved) ? resolved : file),
        .bias = known->loaded.dlpi_addr,
        .loaded = &known->loaded,
        .has_device_code = signs.has_device_code,
        .has_runtime = signs.has_runtime,
        .pool = signs.pool,
        .is_driver = signs.is_driver,
        .is_compiler = signs.is_compiler,
    };
}

static bool is_same(const struct dl_phdr_info *a, const struct dl_phdr_info *b) {
    return a->dlpi_addr == b->dlpi_addr && a->dlpi_phdr == b->dlpi_phdr && a->dlpi_phnum == b->dlpi_phnum &&
           a->dlpi_name == b->dlpi_name;
}

static void forget_from(struct known_module **cursor) {
    while (*cursor) {
        struct known_module *gone = *cursor;
        *cursor = gone->next;
        private_code_note_unloaded(gone->loaded.dlpi_addr);
        free(gone);
    }
}

/* Unlinks and returns the record of this module, if it has one. */
static struct known_module *take_record(struct known_module **from, const struct dl_phdr_info *module) {
    while (*from && !is_same(&(*from)->loaded, module))
        from = &(*from)->next;
    struct known_module *known = *from;
    if (known)
        *from = known->next;
    return known;
}

static int visit(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct walk *walk = context;
    struct known_module *known = take_record(walk->cursor, module);
    bool initialising = dynamic_holds(module, walk->initialising, 1);
    bool is_new = !known || (initialising && known->initialised);
    if (!known && !(known = calloc(1, sizeof *known)))
        return 0;
    known->loaded = *module;
    known->has_finished_starting = known->initialised && !initialising;
    known->initialised |= initialising;
    known->next = *walk->cursor;
    *walk->cursor = known;
    walk->cursor = &known->next;
    if (is_new)
        examine(known);
    return 0;
}

/* Modules that came while there was only one release are bound again, since the exported wrappers cannot serve both. */
static void bind_by_release(void) {
    for (struct known_module *known = known_modules; known; known = known->next) {
        if (!known->is_bound_by_release)
            shim_bind_by_release(&known->loaded);
        known->is_bound_by_release = true;
    }
}

void modules_scan(uintptr_t initialising, void (*found)(const struct cuda_module *module)) {
    struct walk walk = {&known_modules, initialising};
    front_thread()->inside = true;
    dl_iterate_phdr(visit, &walk);
    forget_from(walk.cursor);
    if (runtime_was_loaded && runtimes_are_mixed())
        bind_by_release();
    front_thread()->inside = false;

    /* Not from within the walk, where dlopen could deadlock. */
    for (struct known_module *known = known_modules; known; known = known->next) {
        if (known->cuda.path)
            found(&known->cuda);
        known->cuda.path = NULL;
    }
}

const struct dl_phdr_info *modules_scanned_at(uintptr_t address) {
    for (const struct known_module *known = known_modules; known; known = known->next)
        if (dynamic_holds(&known->loaded, address, 1))
            return &known->loaded;
    return NULL;
}

bool modules_have_started(bool (*matches)(const char *name)) {
    for (const struct known_module *known = known_modules; known; known = known->next)
        if (known->has_finished_starting && matches(known->loaded.dlpi_name))
            return true;
    return false;
}

static int search_visit(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    if (search->matches ? search->matches(module->dlpi_name) : dynamic_holds(module, search->address, 1))
        search->name = module->dlpi_name;
    return search->name != NULL;
}

const char *modules_name_at(uintptr_t address) {
    struct search search = {.address = address};
    dl_iterate_phdr(search_visit, &search);
    return search.name;
}

const char *modules_name_matching(bool (*matches)(const char *name)) {
    struct search search = {.matches = matches};
    dl_iterate_phdr(search_visit, &search);
    return search.name;
}
