#include "preload/standin/dry_run.h"

#include "preload/catch/coverage.h"
#include "preload/catch/libraries.h"
#include "preload/catch/watch.h"
#include "preload/core_step.h"
#include "preload/standin/blas/blas.h"
#include "preload/standin/driver/call.h"
#include "preload/standin/driver/context.h"
#include "preload/standin/driver/entry.h"
#include "preload/standin/fft.h"
#include "preload/standin/random.h"
#include "preload/standin/redirect.h"
#include "preload/standin/runtime/call.h"
#include "preload/standin/runtime/standin.h"
#include "preload/standin/tripwire.h"
#include "src/base/alloc.h"
#include "src/base/dynamic.h"
#include "src/base/own_stack.h"
#include "src/device/limits.h"
#include "src/device/module.h"
#include "src/device/pointer.h"
#include "src/device/virtual.h"
#include "src/model/order.h"
#include "src/ptx/image.h"
#include "src/site/program/ownership.h"

#include <driver_types.h>
#include <errno.h>
#include <string.h>

/* Where the jumps lead: a function for each runtime row, each twin, and each form that only CUDA 12 has. */
#define ENTRY(function, row)                                                                                           \
    static uintptr_t function(WORDS_PARAMETERS) {                                                                      \
        return watch_wrapped_call(row, NULL, WORDS_RECEIVED);                                                          \
    }
#define RUNTIME(name, ...)                                                                                             \
    ENTRY(to_##name, &call_rows[CALL_##name]) ENTRY(to_twin_##name, &call_rows[CALL_PER_THREAD + CALL_##name])
#define CUDA_12(name, ...)                                                                                             \
    ENTRY(to_older_##name, call_row_in_cuda_12(&call_rows[CALL_##name]))                                               \
    ENTRY(to_older_twin_##name, call_row_in_cuda_12(&call_rows[CALL_PER_THREAD + CALL_##name]))
#define DRIVER(...)
#include "preload/catch/calls.def"
#undef RUNTIME

static const struct {
    uintptr_t (*twins[2])(WORDS_PARAMETERS);
    uintptr_t (*older_twins[2])(WORDS_PARAMETERS);
} redirected[CALL_COUNT] = {
#define RUNTIME(name, ...) [CALL_##name].twins = {to_##name, to_twin_##name},
#define CUDA_12(name, ...) [CALL_##name].older_twins = {to_older_##name, to_older_twin_##name},
#include "preload/catch/calls.def"
};

static bool is_on_cpu;

static const char *this_run(void) {
    return is_on_cpu ? "a run on the CPU" : "a dry run";
}

struct refusal {
    const char *name, *status, *reason;
};

static void report_refusal(void *context) {
    const struct refusal *refusal = context;
    order_set_sees_every_call(false);
    if (refusal->reason)
        report_gap(GAP_UNMODELLED_CALL, "%s returned %s in %s, because %s", refusal->name, refusal->status, this_run(),
                   refusal->reason);
    else
        report_gap(GAP_UNMODELLED_CALL, "%s does not model %s, which returned %s. Run on a GPU to check this program",
                   this_run(), refusal->name, refusal->status);
}

void dry_run_refuse_routine(const char *name, const char *status, const char *reason) {
    core_step_run(report_refusal, &(struct refusal){name, status, reason});
}

static int refuse(const char *name) {
    dry_run_refuse_routine(name, "cudaErrorNotSupported", NULL);
    return standin_refuse();
}

static void *target_of(const char *name, bool is_cuda_12) {
    void *drivers = is_on_cpu ? driver_entry_in_runtime(name, is_cuda_12) : NULL;
    if (drivers)
        return drivers;
    const struct call_row *row = call_row_named(name);
    if (!row)
        return is_cuda_12 ? standin_function_in_cuda_12(name) : standin_function(name);
    void *older = is_cuda_12 ? (void *)redirected[row->id].older_twins[row->is_per_thread] : NULL;
    return older ? older : (void *)redirected[row->id].twins[row->is_per_thread];
}

/* Ends the watching, so that the program is not blamed for what it does with an allocation that only we failed. */
static void report_starved(void *unused) {
    (void)unused;
    report_gap(GAP_UNWATCHED, "the system refused the stand-in device memory or a thread, so a call failed that a GPU "
                              "would have served. It needs twice the program's device memory as address "
                              "space: raise `ulimit -v`");
    alloc_failed();
}

struct performance {
    const struct raw_call *raw;
    const struct decoded *decoded;
    uintptr_t returned;
    bool is_modelled;
};

static void perform(void *context) {
    struct performance *call = context;
    if (call->raw->row->is_driver) {
        call->returned = (uintptr_t)driver_perform(call->raw, call->decoded);
        call->is_modelled = true;
        return;
    }
    call->is_modelled = standin_call(call->raw, call->decoded, &call->returned);
    if (is_on_cpu && call->is_modelled && call->decoded && (int)call->returned == cudaSuccess)
        context_note_call(&call->decoded->event);
}

/* The stand-in reads device code, which takes more stack than the program may have. */
uintptr_t dry_run_perform(const struct raw_call *raw, const struct decoded *decoded) {
    struct performance call = {.raw = raw, .decoded = decoded};
    own_stack_borrow(perform, &call);
    if (!call.is_modelled)
        return (uintptr_t)refuse(raw->row->name);
    if (device_is_starved())
        core_step_run(report_starved, NULL);
    return call.returned;
}

static void report_library_call(const char *path) {
    order_set_sees_every_call(false);
    report_gap(GAP_UNWATCHED, "%s needs a real GPU, so %s cannot check calls into it", text_base_name(path),
               this_run());
}

static void wait_for_library_call(const struct cuda_module *module) {
    if (!tripwire_lay(module, report_library_call))
        report_library_call(module->path);
}

static void take_over_runtime(const struct cuda_module *module, enum owner owner) {
    enum redirect_result result = redirect_runtime(
        module, &(struct redirect_plan){target_of, refuse, is_on_cpu ? &context_runtime_was_called : NULL});
    const char *name = text_base_name(module->path);
    if (result == REDIRECT_FAILED)
        report_gap(GAP_UNWATCHED, "%s cannot take over the CUDA runtime in %s: %s", this_run(), name, strerror(errno));
    else if (result == REDIRECT_STRIPPED && owner == OWNER_NVIDIA)
        wait_for_library_call(module);
    else if (result == REDIRECT_STRIPPED)
        report_gap(GAP_UNWATCHED,
                   "%s is stripped, so %s cannot find its static CUDA runtime. Build it without "
                   "-s or strip, or link with -cudart shared",
                   name, this_run());
}

static void *drivers_target_of(const char *name, bool is_cuda_12) {
    (void)is_cuda_12;
    return driver_entry_named(name);
}

/* The program has reached NVIDIA's driver in spite of the stand-in's, as it does by linking it or naming its path. */
static void take_over_driver(const struct cuda_module *module) {
    if (redirect_runtime(module, &(struct redirect_plan){drivers_target_of, driver_refuse, NULL}) != REDIRECT_DONE)
        report_gap(GAP_UNWATCHED, "%s cannot take over the CUDA driver in %s: %s", this_run(), module->path,
                   strerror(errno));
}

static bool take_over_library(const struct cuda_module *module) {
    const char *soname = dynamic_soname(module->loaded);
    bool is_done = (library_name_is(soname, "libcublas") && standin_blas_take_over(module)) ||
                   (library_name_is(soname, "libcufft") && standin_fft_take_over(module)) ||
                   (library_name_is(soname, "libcurand") && standin_random_take_over(module));
    if (is_done)
        tripwire_trust(module);
    return is_done;
}

static void take_over(void *context) {
    const struct cuda_module *module = context;
    enum owner owner = ownership_of_module(module->loaded, module->path);
    if (take_over_library(module))
        return;
    if (module->is_driver)
        take_over_driver(module);
    else if (module->has_runtime)
        take_over_runtime(module, owner);
    else if (owner == OWNER_NVIDIA && !dynamic_needs_library(module->loaded, "libcudart"))
        wait_for_library_call(module); /* its device code can only go through the driver */
}

void dry_run_take_over(const struct cuda_module *module) {
    core_step_run(take_over, (void *)module);
}

void *dry_run_driver_function(const char *name) {
    return is_on_cpu ? driver_entry_named(name) : NULL;
}

static bool maps_host_memory(uintptr_t address) {
    uintptr_t memory = 0;
    int place = 0;
    if (device_physical_retain(address, &memory) != cudaSuccess)
        return false;
    device_physical_describe(memory, &place, &(bool){false});
    device_physical_release(memory);
    return place == DEVICE_HOST;
}

static enum device_answer describe(uintptr_t address, struct device_range *out) {
    struct device_pointer block;
    if (!device_pointer_describe(address, &block))
        return DEVICE_NOT_MINE;
    bool is_on_host = block.kind == MEMORY_PINNED || block.kind == MEMORY_REGISTERED ||
                      (block.kind == MEMORY_MAPPED && maps_host_memory(address));
    *out = (struct device_range){.kind = is_on_host                     ? MEMORY_PINNED
                                         : block.kind == MEMORY_MANAGED ? MEMORY_MANAGED
                                                                        : MEMORY_DEVICE};
    return DEVICE_MINE;
}

static unsigned architecture(void) {
    return DEVICE_ARCHITECTURE;
}

static int no_kernel_parameter(uintptr_t kernel, size_t index, size_t *offset, size_t *size) {
    (void)kernel;
    (void)index;
    *offset = *size = 0;
    return -1;
}

static size_t kernel_shared_limit(uintptr_t launched, uintptr_t driver_handle) {
    (void)driver_handle;
    return device_kernel_shared_limit(launched);
}

const struct device *dry_run_start(const struct options *options) {
    static const struct device standin = {
        false, describe, device_reads_pageable_memory, architecture, no_kernel_parameter, kernel_shared_limit, NULL};
    is_on_cpu = options->cpu;
    order_set_sees_every_call(true);
    device_set_reads_pageable_memory(options->dry_run_pageable);
    device_on_variable(image_initial_value);
    return &standin;
}

void dry_run_finish(bool driver_may_have_started) {
    if (is_on_cpu) {
        if (coverage_driver_has_started())
            report_gap(GAP_UNWATCHED, "the program started a real CUDA driver by a way that a run on the CPU cannot "
                                      "take over. Run without cpu to check it");
        return;
    }
    /* cuBLAS opens the driver as it loads, and the runtime for an error's name, with no use of the device. */
    bool is_idle = !driver_may_have_started && !libraries_program_links("libcuda.so");
    if (libraries_find_loaded("libcuda.so") && !is_idle)
        report_gap(GAP_UNWATCHED, "the program loaded the CUDA driver itself, and a dry run stands in only for the "
                                  "runtime. Use cpu=1, or run without dry_run, to check its driver calls");
}
