#include "preload/front/core_link.h"

#include "preload/front/assertion.h"
#include "preload/front/exits.h"
#include "preload/front/front.h"
#include "preload/front/heap_check.h"
#include "preload/front/injection.h"
#include "preload/front/modules.h"
#include "preload/front/new_sites.h"
#include "preload/front/signals.h"
#include "src/base/dynamic.h"
#include "src/report/supervisor.h"
#include "src/report/verdict.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CORE_NAME "libptrguard-core.so"
#define DRIVER_NAME "driver/libcuda.so.1"

static const struct front front = {
    .thread = front_thread,
    .heap_find = heap_map_find,
    .heap_each = heap_map_each,
    .heap_is_overrun = heap_check_overrun,
    .heap_find_freed = heap_check_find_freed,
    .heap_is_still_free = heap_check_is_still_free,
    .heap_sees_all = heap_check_sees_all,
    .heap_watch = heap_map_watch,
    .owns_injection = injection_is_ours,
    .catches_faults = signals_catch_faults,
    .exit_now = exits_now,
};

static const char *library_path;
static char real_library_path[PATH_MAX];
static const struct core *_Atomic open_core;
static _Atomic pid_t failed_process;

static void resolve_library_path(void) {
    if (library_path != real_library_path && realpath(library_path, real_library_path))
        library_path = real_library_path;
}

void core_link_locate(const char *library) {
    library_path = library;
    if (library[0] != '/')
        resolve_library_path();
}

/* Installed, ptrguard's other files have a folder of their own. In a build tree they lie beside the front. */
static void find_file(const char *name, char *path, size_t size) {
    int folder_length = (int)(basename(library_path) - library_path);
    (void)snprintf(path, size, "%.*s%s", folder_length, library_path, name);
    bool is_beside = access(path, F_OK) == 0;
    (void)snprintf(path, size, "%.*sptrguard/%s", folder_length, library_path, name);
    if (is_beside && access(path, F_OK) != 0)
        (void)snprintf(path, size, "%.*s%s", folder_length, library_path, name);
}

static bool is_driver(const char *path) {
    return library_name_is(basename(path), "libcuda");
}

void core_link_supply_driver(void) {
    static char path[PATH_MAX + sizeof "ptrguard/" DRIVER_NAME];
    if (modules_name_matching(is_driver))
        return;
    int saved_errno = errno;
    resolve_library_path();
    find_file(DRIVER_NAME, path, sizeof path);
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL))
        (void)dlerror();
    errno = saved_errno;
}

static void explain_failure(const char *cause, const char *detail) {
    dprintf(STDERR_FILENO,
            "ptrguard: this program uses CUDA, but nothing is checked: ptrguard cannot open its core library\n"
            "  cause: %s%s\n"
            "  fix: install ptrguard again, and keep lib/ptrguard/ beside libptrguard.so if you move it\n",
            cause, detail);
}

/* A test runner may discard this process's text and status, and `ptrguard run` would then pass it unchecked. */
static void tell_supervisors(void) {
    static char option[PATH_MAX];
    char run[PROCESS_RUN_ID_SIZE];
    struct text records = {0};
    supervisors_configure(assertion_option(getenv("PTRGUARD_OPTIONS"), "supervisors", option, sizeof option));
    process_new_run_id(run);
    text_printf(&records,
                "{\"type\":\"run\",\"run\":\"%s\",\"format\":1,\"pid\":%d}\n"
                "{\"type\":\"summary\",\"run\":\"%s\",\"gaps\":[{\"kind\":\"%s\",\"detail\":"
                "\"a process that uses CUDA could not open ptrguard's core library\"}]}\n",
                run, (int)getpid(), run, gap_name(GAP_UNWATCHED));
    (void)supervisors_tell(run, records.data, records.length);
    text_release(&records);
}

static const struct core *load_core(void) {
    static char path[PATH_MAX + sizeof "ptrguard/" CORE_NAME];
    find_file(CORE_NAME, path, sizeof path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    core_open_function *entry = library ? dlsym(library, CORE_OPEN_SYMBOL) : NULL;
    if (!entry) {
        const char *error = dlerror();
        explain_failure(error ? error : path, "");
        return NULL;
    }
    const struct core *core = entry(&front, PACKAGE_VERSION);
    if (!core)
        explain_failure(path, " is not from ptrguard " PACKAGE_VERSION);
    return core;
}

void core_link_open(void) {
    if (core_link_current() || core_link_failed())
        return;
    front_thread()->inside = true;
    resolve_library_path();
    injection_claim(library_path);
    heap_check_start();
    const struct core *core = load_core();
    front_thread()->inside = true; /* the core may have cleared it */
    new_sites_calibrate();
    if (core) {
        atomic_store(&open_core, core);
        signals_install();
    } else {
        atomic_store(&failed_process, getpid());
        tell_supervisors();
    }
    front_thread()->inside = false;
}

const struct core *core_link_current(void) {
    return atomic_load_explicit(&open_core, memory_order_acquire);
}

bool core_link_failed(void) {
    return atomic_load(&failed_process) != 0;
}

bool core_link_failed_here(void) {
    return core_link_failed() && atomic_load(&failed_process) == getpid();
}
