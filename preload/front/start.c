/* Start-up, and the hooks by which the loader, the driver and AddressSanitizer call in. */
#include "preload/front/assertion.h"
#include "preload/front/core_link.h"
#include "preload/front/dispositions.h"
#include "preload/front/exits.h"
#include "preload/front/front.h"
#include "preload/front/io_hooks.h"
#include "preload/front/modules.h"
#include "preload/front/new_sites.h"
#include "preload/front/next.h"
#include "preload/front/private_new.h"
#include "src/base/frequency.h"
#include "src/base/own_stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_PATIENCE_SECONDS = 5 };

static enum { NOT_STARTED, WATCHING, STANDING_ASIDE } state;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FRONT_THREAD_LOCAL volatile bool holds_lock;
static const char *own_name;
static atomic_bool runs_on_cpu;

FRONT_THREAD_LOCAL struct thread_state front_thread_state;

static void after_fork_in_child(void) {
    if (!holds_lock)
        pthread_mutex_init(&lock, NULL);
    dispositions_after_fork();
    exits_after_fork();
}

static bool is_front_or_libc(const char *name) {
    return name == own_name || strncmp(basename(name), "libc.so", strlen("libc.so")) == 0;
}

/* A child can inherit CUDA_INJECTION64_PATH without LD_PRELOAD. Its driver then loads the front after libc, where no
 * wrapper is in effect. */
static bool is_preloaded(void) {
    return own_name && modules_name_matching(is_front_or_libc) == own_name;
}

static void start(void) {
    next_functions();
    io_hooks_start();
    own_name = modules_name_at((uintptr_t)&state);
    state = is_preloaded() ? WATCHING : STANDING_ASIDE;
    if (state != WATCHING)
        return;
    front_thread()->inside = true;
    runs_on_cpu = assertion_option_is_on(getenv("PTRGUARD_OPTIONS"), "cpu");
    core_link_locate(own_name);
    exits_install();
    pthread_atfork(NULL, NULL, after_fork_in_child);
    new_sites_calibrate();
    front_thread()->inside = false;
}

bool front_runs_on_cpu(void) {
    return runs_on_cpu;
}

static void announce(const struct cuda_module *module) {
    core_link_open();
    const struct core *core = core_link_current();
    if (core && (module->has_device_code || module->has_runtime || module->is_compiler || module->pool || runs_on_cpu))
        core->cuda_module_loaded(module);
}

/* Some callers hold the loader's lock, and the holder of ours may be waiting for it. So the wait is bounded, and what a
 * caller leaves undone falls to the next. */
static bool take_lock(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_PATIENCE_SECONDS;
    return pthread_mutex_timedlock(&lock, &deadline) == 0;
}

struct catching_up {
    uintptr_t initialising;
    bool needs_core;
};

static void catch_up_locked(void *context) {
    const struct catching_up *wanted = context;
    if (state == NOT_STARTED)
        start();
    if (state == WATCHING)
        modules_scan(wanted->initialising, announce);
    if (state == WATCHING && wanted->needs_core)
        core_link_open();
    if (!core_link_current())
        return;
    new_sites_catch_up();
    private_new_bind(modules_scanned_at(wanted->initialising));
}

static void catch_up(uintptr_t initialising, bool needs_core) {
    if (holds_lock || front_thread()->inside)
        return;
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (take_lock()) {
        holds_lock = true;
        own_stack_borrow(catch_up_locked, &(struct catching_up){initialising, needs_core});
        holds_lock = false;
        pthread_mutex_unlock(&lock);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

COMMON const struct core *front_core(void) {
    const struct core *core = core_link_current();
    if (core || core_link_failed())
        return core;
    catch_up(0, true);
    return core_link_current();
}

static atomic_bool libc_is_ready;

/* Needed when the executable has a __gmon_start__ of its own, as one built with -pg has. */
__attribute__((constructor)) static void construct(void) {
    atomic_store(&libc_is_ready, true);
    catch_up(0, false);
    if (runs_on_cpu)
        core_link_supply_driver();
}

/* Every module's _init calls this profiling hook, if there is one, ahead of its constructors. */
FRONT_EXPORT void front_module_initialising(void) __asm__("__gmon_start__");
void front_module_initialising(void) {
    /* A library that does not depend on libc can come before it, when there is no environment yet. */
    if (!environ && !atomic_load(&libc_is_ready))
        return;
    const struct core *core = core_link_current();
    if (core)
        core->modules_changed();
    catch_up((uintptr_t)__builtin_return_address(0), false);
    if (next_functions()->gmon_start)
        next_functions()->gmon_start();
}

static void tell_of_driver(void *core) {
    ((const struct core *)core)->driver_started();
}

FRONT_EXPORT int front_driver_starting(void) __asm__("InitializeInjection");
int front_driver_starting(void) {
    const struct core *core = front_core();
    if (core)
        own_stack_borrow(tell_of_driver, (void *)core);
    return 1;
}

FRONT_EXPORT void *front_driver_function(const char *name) __asm__(FRONT_DRIVER_SYMBOL);
void *front_driver_function(const char *name) {
    catch_up(0, false);
    const struct core *core = runs_on_cpu ? front_core() : NULL;
    return core ? core->driver_function(name) : NULL;
}

/* Before the core is open there is no CUDA allocation for a block to lie in. */
FRONT_EXPORT void front_mark(int kind, uintptr_t address, size_t size) __asm__("ptrguard_mark");
void front_mark(int kind, uintptr_t address, size_t size) {
    const struct core *core = core_link_current();
    if (core)
        core->mark(kind, address, size);
}

/* Without it, a program built with gcc's AddressSanitizer refuses to run under any preload. */
FRONT_EXPORT const char *front_asan_options(void) __asm__("__asan_default_options");
__attribute__((no_sanitize_address)) const char *front_asan_options(void) {
    return "verify_asan_link_order=0";
}
