#include "preload/catch/contracts/blas_calls.h"

#include "preload/catch/contracts/blas_copies.h"
#include "preload/catch/dormancy.h"
#include "preload/catch/shortcut.h"
#include "preload/catch/watch.h"
#include "src/base/alloc.h"
#include "src/base/frequency.h"
#include "src/base/peek.h"

#include <driver_types.h>
#include <string.h>

struct routine_function {
    const struct blas_backend *backend;
    struct blas_function contract;
    struct routine routine;
};

static struct routine_function *function_of(const struct blas_call *call) {
    return call->raw->function->data;
}

/* The pointer may be the very mistake, and must not fault here. */
static enum blas_factor read_factor(const struct blas_arguments *call, const struct blas_shape *shape) {
    unsigned char bytes[BLAS_LARGEST_SCALAR];
    uintptr_t address = (uintptr_t)call->values[shape->operand];
    enum number_type type = call->types[shape->operand];
    const struct allocation *block = NULL;
    enum space space = call->is_in_device_mode ? SPACE_DEVICE : location_space(address, &block);
    if (space == SPACE_HOST_STACK || space == SPACE_HOST_HEAP || space == SPACE_HOST_STATIC)
        return blas_factor_of((const void *)address, type);
    bool is_read = space != SPACE_DEVICE && !block && peek(address, bytes, (size_t)number_size(type));
    return is_read ? blas_factor_of(bytes, type) : FACTOR_UNKNOWN;
}

static uint64_t key_of(const struct blas_arguments *call, struct blas_factors factors) {
    uint64_t key = (uintptr_t)call->function << 8 | factors.alpha << 4 | factors.beta << 1 | call->is_in_device_mode;
    for (const unsigned char *role = call->function->signature; *role; role++)
        key = (key << 23 | key >> 41) * 0x9E3779B97F4A7C15U ^ (uint64_t)call->values[*role];
    return key * 0x9E3779B97F4A7C15U;
}

/* A loop's calls are described once each. */
static struct kernel *prepare(struct event *event, void *context) {
    enum { SLOT_BITS = 6 };
    static struct description {
        uint64_t key;
        struct kernel *kernel;
        struct routine_call call;
    } descriptions[1 << SLOT_BITS];
    const struct blas_call *call = context;
    struct blas_factors factors = {FACTOR_OTHER, FACTOR_OTHER};
    BLAS_FOR_EACH_SHAPE (shape, &call->arguments)
        if (shape->use == BLAS_SCALE)
            *(shape->operand == BLAS_ALPHA ? &factors.alpha : &factors.beta) = read_factor(&call->arguments, shape);
    uint64_t key = key_of(&call->arguments, factors);
    struct description *known = &descriptions[key >> (64 - SLOT_BITS)];
    if (known->key != key || !known->kernel) {
        blas_describe(&call->arguments, factors, &known->call);
        known->kernel = routine_kernel(&function_of(call)->routine, &known->call);
        known->key = key;
    }
    event->launch.packed = &known->call;
    return known->kernel;
}

static int compute(void *call) {
    return function_of(call)->backend->compute(call);
}

static int fetch_results(void *call) {
    return function_of(call)->backend->fetch_results(call);
}

static bool waits_for_results(const struct blas_arguments *call) {
    BLAS_FOR_EACH_SHAPE (shape, call)
        if (blas_is_on_host(call, shape) && shape->layout != BLAS_HOST_NUMBER && shape->use >= BLAS_WRITE)
            return true;
    return false;
}

static void watch(struct blas_call *call) {
    struct event event = routine_event(&function_of(call)->routine, call->stream);
    watch_library_call(&event, prepare, compute, call);
    if (call->status != BLAS_SUCCESS || !waits_for_results(&call->arguments))
        return;
    event.kind = EVENT_SYNCHRONIZE;
    event.action = ACTION_WAIT_STREAM;
    event.is_async = false;
    watch_library_call(&event, NULL, fetch_results, call);
}

static enum blas_status validate_groups(const struct blas_arguments *all) {
    for (const unsigned char *role = all->function->signature; *role; role++)
        if (!all->values[*role] && (*role < BLAS_TYPE_A || *role >= BLAS_TRANS_A) && *role != BLAS_COMPUTE_TYPE)
            return all->values[BLAS_GROUP_COUNT] ? BLAS_INVALID_VALUE : BLAS_SUCCESS;
    enum blas_status status = all->values[BLAS_GROUP_COUNT] < 0 ? BLAS_INVALID_VALUE
                              : all->is_in_device_mode          ? BLAS_NOT_SUPPORTED
                                                                : BLAS_SUCCESS;
    for (int64_t i = 0; i < all->values[BLAS_GROUP_COUNT] && status == BLAS_SUCCESS; i++) {
        struct blas_arguments group = *all;
        blas_choose_group(&group, i, 0);
        status = blas_validate(&group);
    }
    return status;
}

static void watch_groups(struct blas_call *call) {
    const struct blas_arguments all = call->arguments;
    int64_t count = all.values[BLAS_GROUP_COUNT];
    for (int64_t i = 0, skipped = 0; i < count && call->status == BLAS_SUCCESS; i++) {
        call->arguments = all;
        call->is_last = i == count - 1;
        blas_choose_group(&call->arguments, i, skipped);
        skipped += call->arguments.values[BLAS_BATCH];
        watch(call);
    }
}

void blas_calls_decode(const struct intercepted *raw, const struct blas_function *function,
                       struct blas_arguments *out) {
    uint64_t words[ROUTINE_MOST_ARGUMENTS];
    for (size_t i = 0; i < function->argument_count; i++)
        words[i] = intercepted_word(raw, i);
    blas_decode(function, words, out);
}

/* The library is asked for the handle's stream and mode, which is right however the program has set them. */
static enum blas_status begin(struct blas_call *call) {
    const struct routine_function *function = function_of(call);
    blas_calls_decode(call->raw, &function->contract, &call->arguments);
    void *handle = (void *)call->arguments.values[BLAS_HANDLE];
    int mode = 0;
    if (!handle || function->backend->get_stream(handle, &call->stream) != BLAS_SUCCESS ||
        function->backend->get_pointer_mode(handle, &mode) != BLAS_SUCCESS)
        return BLAS_NOT_INITIALIZED;
    call->arguments.is_in_device_mode = mode != 0;
    return function->contract.batching == BLAS_GROUPS ? validate_groups(&call->arguments)
                                                      : blas_validate(&call->arguments);
}

static enum blas_status forward(const struct intercepted *raw, size_t count, enum blas_status expected) {
    (void)expected;
    return (enum blas_status)(int)intercepted_forward(raw, count);
}

static int forward_unread(void *context) {
    struct blas_call *call = context;
    call->status = forward(call->raw, function_of(call)->contract.argument_count, BLAS_SUCCESS);
    return cudaSuccess;
}

/* Every routine takes its handle first. */
static uintptr_t pass_for_framework(struct blas_call *call) {
    void *handle = (void *)intercepted_word(call->raw, 0);
    if (!dormancy_holds() && handle && function_of(call)->backend->get_stream(handle, &call->stream) == BLAS_SUCCESS)
        watch_framework_call(call->stream, forward_unread, call);
    else
        forward_unread(call);
    return (uintptr_t)call->status;
}

COMMON static uintptr_t handle_routine(const struct intercepted *raw) {
    const struct routine_function *function = raw->function->data;
    struct blas_call call;
    call.raw = raw;
    call.is_last = true;
    if (function->backend->pass == forward && shortcut_knows_caller(intercepted_caller(raw)))
        return pass_for_framework(&call);
    call.status = begin(&call);
    bool has_groups = function->contract.batching == BLAS_GROUPS;
    if (call.status != BLAS_SUCCESS || (has_groups && !call.arguments.values[BLAS_GROUP_COUNT]))
        return (uintptr_t)function->backend->pass(raw, function->contract.argument_count, call.status);
    (has_groups ? watch_groups : watch)(&call);
    return (uintptr_t)call.status;
}

bool blas_calls_choose(const char *symbol, struct interception *out, void *backend) {
    struct routine_function function = {.backend = backend};
    if (!blas_function_named(symbol, &function.contract))
        return blas_copies_choose(symbol, out, backend);
    function.routine = (struct routine){out->name, function.contract.argument_count, NULL};
    out->handler = handle_routine;
    out->data = alloc_copy(&function, sizeof function);
    return true;
}

/* Which error of CUDA's lay behind a status is not known, and a sticky one shows again at the next call. */
static int error_for(enum blas_status status) {
    return status == BLAS_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

static int forward_routine(struct blas_call *call) {
    if (call->is_last)
        call->status = forward(call->raw, call->arguments.function->argument_count, BLAS_SUCCESS);
    return error_for(call->status);
}

static int has_fetched_results(struct blas_call *call) {
    (void)call;
    return cudaSuccess;
}

static int forward_copy(const struct intercepted *raw, size_t count, const struct event *event,
                        enum blas_status *status) {
    (void)event;
    *status = forward(raw, count, BLAS_SUCCESS);
    return error_for(*status);
}

static bool find_getters(const char *symbol, struct interception *function, void *context) {
    struct blas_backend *backend = context;
    if (strcmp(symbol, "cublasGetStream_v2") == 0)
        backend->get_stream = function->real;
    else if (strcmp(symbol, "cublasGetPointerMode_v2") == 0)
        backend->get_pointer_mode = function->real;
    return false;
}

void blas_calls_watch(const struct cuda_module *library) {
    struct blas_backend backend = {
        .pass = forward, .compute = forward_routine, .fetch_results = has_fetched_results, .copy = forward_copy};
    intercept_library(library, find_getters, &backend);
    if (backend.get_stream && backend.get_pointer_mode)
        intercept_library(library, blas_calls_choose, alloc_copy(&backend, sizeof backend));
}
