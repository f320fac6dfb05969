/* The core's start and end, and its answers to the front. */
#include "preload/catch/callbacks.h"
#include "preload/catch/compilers.h"
#include "preload/catch/coverage.h"
#include "preload/catch/dormancy.h"
#include "preload/catch/driver.h"
#include "preload/catch/driver_peers.h"
#include "preload/catch/frequent_callbacks.h"
#include "preload/catch/joins.h"
#include "preload/catch/libraries.h"
#include "preload/catch/pools/pools.h"
#include "preload/catch/tally.h"
#include "preload/catch/watch.h"
#include "preload/core_step.h"
#include "preload/standin/cpu.h"
#include "preload/standin/dry_run.h"
#include "preload/standin/managed.h"
#include "preload/standin/peers.h"
#include "preload/standin/runtime/standin.h"
#include "preload/standin/trapped.h"
#include "preload/test_end.h"
#include "src/base/frequency.h"
#include "src/base/own_stack.h"
#include "src/base/peek.h"
#include "src/base/traps.h"
#include "src/device/devices.h"
#include "src/model/world.h"
#include "src/pipeline.h"
#include "src/rehearse/rehearsal_cache.h"
#include "src/report/test_name.h"
#include "src/site/program/google_test.h"
#include "src/site/program/module.h"
#include "src/site/program/ownership.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <ucontext.h>

enum { STATUS_BAD_OPTIONS = 2, PAGE_FAULT_WAS_WRITE = 2 };

struct ending {
    int status;
    int signal_number;
    struct coverage coverage;
};

static const struct front *front;
static struct options options;
static bool is_forked_child, has_finished;
static atomic_bool modules_have_changed = true;
/* It holds the lock while other handlers of fork run, so what they do goes unchecked. */
static _Atomic(struct thread_state *) forking_thread;

static void finish_run(void *context) {
    struct ending *ending = context;
    struct run_counts counts = tally_counts();
    if (has_finished || (is_forked_child && !report_has_begun()))
        return;
    has_finished = true;
    ending->coverage.saw_calls = counts.calls || counts.launches;
    if (core_step_failure())
        report_gap(GAP_UNWATCHED, "ptrguard %s, and left the rest of the run unchecked", core_step_failure());
    else
        pipeline_finish(ending->status, ending->signal_number || report_wants_halt());
    if (stack_depot_full())
        report_notice("the program has more call stacks than ptrguard keeps, so later findings lack their lines");
    if (python_trouble() && ending->coverage.saw_calls)
        report_notice("%s", python_trouble());
    if (!ending->signal_number)
        coverage_report_allocator(front);
    if (options.verbosity) {
        report_notice("%llu launches were rehearsed", (unsigned long long)kernel_rehearsals());
        report_notice("%llu calls and launches took a shortcut", (unsigned long long)tally_unchecked_count());
        if (dormancy_count())
            report_notice("it lay dormant %llu times", (unsigned long long)dormancy_count());
    }
    if (options_use_standin(&options))
        dry_run_finish(coverage_driver_has_started() || !ending->coverage.owns_injection);
    else if (!report_wants_halt())
        coverage_report_gaps(&ending->coverage);
    ending->status = report_finish(&counts, ending->status, ending->signal_number);
}

static void look_for_driver(void *is_installed) {
    *(bool *)is_installed = driver_is_installed();
}

static int finish(int status, int signal_number) {
    struct ending ending = {
        status, signal_number, {.wants_cupti = options.cupti, .owns_injection = front->owns_injection()}};
    if (options.cpu && signal_number)
        cpu_name_running_kernel();
    else if (options.cpu)
        cpu_finish();
    ending.coverage.loaded_driver = libraries_find_loaded("libcuda.so") != NULL;
    if (!options_use_standin(&options) && !is_forked_child) {
        ending.coverage.has_driver = ending.coverage.loaded_driver;
        if (!ending.coverage.has_driver && !signal_number)
            own_stack_borrow(look_for_driver, &ending.coverage.has_driver);
    }
    if (core_step_run_last(finish_run, &ending))
        return ending.status;
    report_emergency("ptrguard: the run was cut short before its verdict");
    return verdict_of_unchecked_run(verdict_policy_of(&options), status);
}

COMMON static void after_step(void) {
    if (!report_wants_halt() || has_finished)
        return;
    struct ending ending = {0};
    if (!core_step_run_after(finish_run, &ending))
        ending.status = (int)options.exitcode;
    if (options.abort_on_error) {
        core_step_unlock(); /* the handler for SIGABRT asks for it */
        abort();
    }
    front->exit_now(ending.status);
}

COMMON static void before_step(void) {
    if (atomic_load_explicit(&modules_have_changed, memory_order_relaxed) &&
        atomic_exchange(&modules_have_changed, false))
        module_refresh();
    dormancy_catch_up();
    joins_catch_up();
}

static void cuda_module_loaded(const struct cuda_module *module) {
    pools_watch(module);
    if (module->pool && !module->has_runtime && !module->has_device_code)
        return;
    enum owner owner = ownership_of_module(module->loaded, module->path);
    python_start();
    if (module->is_compiler) {
        compilers_follow(module);
        return;
    }
    /* NVIDIA's own libraries all have a static runtime, and what they do inside is not the user's code. */
    if (module->has_runtime && owner != OWNER_NVIDIA && owner != OWNER_RUNTIME)
        coverage_note_static_runtime();
    if (options_use_standin(&options)) {
        dry_run_take_over(module);
        return;
    }
    if (options.cupti)
        callbacks_provide_for(module, owner, options.detours);
    if (owner == OWNER_NVIDIA)
        libraries_watch(module);
}

static void modules_changed(void) {
    modules_have_changed = true;
}

/* The little of the runtime that the stand-in leaves in place starts a real driver just to name an error. */
static void note_start_under_standin(void *unused) {
    (void)unused;
    if (!stack_called_by_runtime(stack_capture()))
        coverage_note_driver_started();
}

static void bind_driver(void *unused) {
    (void)unused;
    driver_bind();
    driver_peers_bind();
}

static void driver_started(void) {
    if (options_use_standin(&options)) {
        core_step_run(note_start_under_standin, NULL);
        return;
    }
    coverage_note_driver_started();
    bind_driver(NULL);
    if (options.cupti)
        callbacks_start();
}

COMMON __attribute__((noinline)) static uintptr_t call_awake(unsigned row, bool is_cuda_12, void *real,
                                                             const struct call_words *words) {
    if (call_rows[row].kind == EVENT_PROFILER) {
        if (call_rows[row].action == ACTION_DETACH)
            frequent_callbacks_stop();
        return coverage_pass_profiler_call(call_rows[row].action, real, words);
    }
    /* Under the stand-in `real` has been redirected, and comes back through the checks by itself. */
    if (options_use_standin(&options))
        return words_forward(real, words);
    const struct call_row *form = is_cuda_12 ? call_row_in_cuda_12(&call_rows[row]) : &call_rows[row];
    uintptr_t returned = watch_wrapped_call(form, real, words);
    /* Where another tool has the injection, an allocation is the first sign of the driver. */
    if (call_rows[row].kind == EVENT_ALLOCATE && !driver_is_bound() && !core_step_thread()->inside)
        own_stack_borrow(bind_driver, NULL);
    return returned;
}

COMMON static uintptr_t call(unsigned row, bool is_cuda_12, void *real, const struct call_words *words) {
    bool may_pass = dormancy_holds() && watch_may_pass_dormant(row, words);
    return may_pass ? watch_pass_dormant(row, real, words) : call_awake(row, is_cuda_12, real, words);
}

/* A forked child has the parent's records, but none of its CUDA state. */
static bool has_own_records(void) {
    return !has_finished && (!is_forked_child || report_has_begun());
}

static void check_unknown_block(void *address) {
    pipeline_libc_free((uintptr_t)address);
}

static void check_watched_block(void *address) {
    if (has_own_records())
        pipeline_libc_free((uintptr_t)address);
}

static void block_freed(uintptr_t address, bool is_watched) {
    if (forking_thread == front->thread())
        return;
    if (is_watched || registry_may_hold(address))
        core_step_run(is_watched ? check_watched_block : check_unknown_block, (void *)address);
}

static void check_fault(void *fault) {
    if (!has_finished && !core_step_failure())
        pipeline_host_fault(fault);
}

/* Narrows a vector to its first piece that may be CUDA's memory, and returns whether there is any. */
static bool find_cuda_buffer(struct refused_io *io) {
    if (!io->is_vector)
        return registry_may_hold(io->buffer);
    struct iovec piece;
    for (size_t i = 0; i < io->size && peek(io->buffer + i * sizeof piece, &piece, sizeof piece); i++) {
        if (piece.iov_len && registry_may_hold((uintptr_t)piece.iov_base) &&
            !peek_readable((uintptr_t)piece.iov_base)) {
            io->buffer = (uintptr_t)piece.iov_base;
            io->size = piece.iov_len;
            return true;
        }
    }
    return false;
}

static void check_refused_io(void *context) {
    struct refused_io *io = context;
    if (has_own_records() && find_cuda_buffer(io))
        check_fault(&(struct host_fault){.address = io->buffer, .is_write = io->fills_buffer, .io = io});
}

/* The stand-in tests addresses with write, while it holds a lock that a step may be waiting for. */
static bool is_own_code(uintptr_t address) {
    extern __attribute__((visibility("hidden"))) const char __ehdr_start[], core_dynamic[] __asm__("_DYNAMIC");
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)core_dynamic;
}

static void io_refused(const struct refused_io *refused) {
    struct refused_io io = *refused;
    bool may_matter = io.is_vector || registry_may_hold(io.buffer);
    if (may_matter && !is_own_code(io.caller) && forking_thread != front->thread())
        core_step_run(check_refused_io, &io);
}

static void fault(const siginfo_t *info, void *context, bool is_fatal) {
    const ucontext_t *registers = context;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (info->si_code > 0 && (is_fatal || registry_may_hold(address)))
        core_step_run_last(check_fault,
                           &(struct host_fault){address, registers->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WAS_WRITE,
                                                is_fatal, context, watch_current_call(), NULL});
}

static void fault_fallback(int signal_number, const siginfo_t *info) {
    core_step_end_watching();
    bool is_memory_fault = (signal_number == SIGSEGV || signal_number == SIGBUS) && info;
    report_emergency(
        is_memory_fault && registry_may_hold((uintptr_t)info->si_addr)
            ? "ptrguard: the program crashed on an address among its CUDA allocations, too badly to say more"
            : "ptrguard: the program crashed too badly for a verdict");
}

static void terminated(int signal_number) {
    struct run_counts counts = tally_counts();
    if (options.cpu)
        cpu_name_running_kernel();
    report_terminated(&counts, signal_number);
}

static void before_fork(void) {
    core_step_lock();
    standin_lock();
    forking_thread = front->thread();
}

static void after_fork(void) {
    forking_thread = NULL;
    standin_unlock();
    core_step_unlock();
}

static void start_child(void *unused) {
    (void)unused;
    is_forked_child = true;
    tally_reset();
    frequent_callbacks_stop();
    standin_start_child();
    report_after_fork();
}

static void after_fork_in_child(void) {
    after_fork();
    core_step_run_last(start_child, NULL);
}

static const struct device *start_device(void) {
    if (!options_use_standin(&options))
        return &driver_device;
    if (options.trap_host)
        traps_enable(front->catches_faults);
    device_set_count((unsigned)options.devices);
    const struct device *standin = dry_run_start(&options);
    return options.cpu ? cpu_start(&options, standin) : standin;
}

__attribute__((visibility("default"))) const struct core *ptrguard_core_open(const struct front *opener,
                                                                             const char *version) {
    static const struct core core = {
        .cuda_module_loaded = cuda_module_loaded,
        .modules_changed = modules_changed,
        .driver_started = driver_started,
        .driver_function = dry_run_driver_function,
        .call = call,
        .mark = pools_mark,
        .block_freed = block_freed,
        .io_refused = io_refused,
        .trapped = trapped_fault,
        .system_call = trapped_system_call,
        .may_miss_faults = traps_give_up,
        .recover = core_step_recover,
        .fault = fault,
        .fault_fallback = fault_fallback,
        .test_ends = test_end_settle,
        .finish = finish,
        .terminated = terminated,
    };
    if (strcmp(version, PACKAGE_VERSION) != 0)
        return NULL;
    front = opener;
    if (!report_start(&options))
        front->exit_now(STATUS_BAD_OPTIONS);
    pipeline_configure(&options);
    author_set_own_packages(options.own_packages);
    python_start();
    test_name_set_finder(google_test_current);
    core_step_start(front, before_step, after_step);
    world = (struct world){.heap_find = front->heap_find,
                           .heap_each = front->heap_each,
                           .heap_is_overrun = front->heap_is_overrun,
                           .heap_find_freed = front->heap_find_freed,
                           .heap_is_still_free = front->heap_is_still_free,
                           .heap_sees_all = front->heap_sees_all,
                           .heap_watch = front->heap_watch,
                           .device = start_device(),
                           .managed_variables = options_use_standin(&options) ? &standin_managed_variables : NULL,
                           .peers = options_use_standin(&options) ? &standin_peers : &driver_peers};
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (options.pools)
        pools_start();
    return &core;
}
