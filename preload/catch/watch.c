#include "preload/catch/watch.h"

#include "preload/catch/dormancy.h"
#include "preload/catch/frequent_callbacks.h"
#include "preload/catch/joins.h"
#include "preload/catch/pools/pytorch.h"
#include "preload/catch/shortcut.h"
#include "preload/catch/tally.h"
#include "preload/core_step.h"
#include "preload/standin/dry_run.h"
#include "src/base/frequency.h"
#include "src/base/peek.h"
#include "src/device/execution.h"
#include "src/model/catalog.h"
#include "src/pipeline.h"

enum catcher { CAUGHT_BY_NONE, CAUGHT_BY_WRAPPER, CAUGHT_BY_CALLBACK };

/* The outermost call on a thread. Whatever is caught inside it is the same event, or part of it. */
struct call {
    enum catcher catcher;
    bool is_unchecked;   /* it is being let through, and only `raw.row` describes it */
    uintptr_t position;  /* on the stack */
    uint64_t dormancies; /* those before it, if it was caught by a callback */
    struct shortcut shortcut;
    struct raw_call raw;
    struct decoded decoded;
    struct pipeline_call checks;
    enum waking waking;
    bool is_decoded;
    bool is_checked;      /* false while a launch waits for the driver call that tells which kernel it is */
    bool was_unknown;     /* it is a launch that had to wait so */
    bool is_runtimes_own; /* a static runtime is loading its code, in a call that CUPTI does not report */
};

struct inner_call {
    struct call *outer;
    const struct raw_call *raw;
};

static bool expects_callbacks;

static bool is_about_code(const struct call_row *row) {
    return row->kind == EVENT_CODE;
}

static void run_batch(struct call *call, void (*phase)(struct pipeline_call *batch, const struct event *item)) {
    for (size_t i = 0; i < call->decoded.batch.count; i++) {
        struct event item;
        decode_batch_item(&call->decoded, i, &item);
        phase(&call->checks, &item);
    }
}

static stack_id stack_of(struct call *call) {
    return caller_stack(&call->checks.facts.caller);
}

static void learn_shortcut(struct call *call) {
    if (!call->checks.context.finding)
        shortcut_learn(&call->shortcut, &call->raw, &call->checks.facts);
}

COMMON static void check_now(struct call *call) {
    call->is_checked = true;
    if (call->decoded.batch.count)
        run_batch(call, pipeline_before_item);
    else
        pipeline_before(&call->checks);
    if (!pipeline_awaits_result(&call->checks))
        learn_shortcut(call);
}

static void resolve_and_check(struct call *call, uintptr_t driver_handle, const char *name) {
    uintptr_t handle = call->decoded.event.launch.kernel;
    /* CUPTI leaves the name uninitialised when the handle is not a kernel's. */
    if (name && !peek_readable((uintptr_t)name))
        name = NULL;
    call->checks.facts.kernel = catalog_resolve(handle, driver_handle, name, stack_of(call));
    if (!caller_site(&call->checks.facts.caller)->is_from_library)
        kernel_ask_shared_limit(call->checks.facts.kernel, &call->decoded.event.launch, driver_handle);
    check_now(call);
}

static void enter_launch(struct call *call) {
    const struct event *event = &call->decoded.event;
    call->checks.facts.kernel = catalog_known(event->launch.kernel, event->launch.name);
    if (call->checks.facts.kernel)
        check_now(call);
    else if (event->is_driver || !expects_callbacks)
        resolve_and_check(call, event->is_driver ? event->launch.kernel : 0, event->launch.name);
}

COMMON static void check_entry(struct call *call) {
    const struct event *event = &call->decoded.event;
    call->is_decoded = decode_call(&call->raw, &call->decoded);
    if (is_about_code(call->raw.row)) {
        call->is_runtimes_own = event->is_driver && !frequent_callbacks_are_kept(GROUP_DRIVER_LAUNCHES) &&
                                stack_called_by_static_runtime(stack_of(call));
        return;
    }
    report_begin();
    if (event->wrapper)
        call->decoded.event.call = caller_written_call(&call->checks.facts.caller);
    tally_checked(event->kind == EVENT_LAUNCH || event->action == ACTION_LAUNCH_GRAPH ? TALLY_LAUNCH : TALLY_CALL);
    if ((event->kind == EVENT_LAUNCH || event->node_kind == EVENT_LAUNCH) && device_executes_kernels())
        call->decoded.event.launch.site = stack_of(call);
    if (call->is_decoded && event->action == ACTION_EDIT_NODE && event->node_kind == EVENT_LAUNCH)
        call->checks.facts.kernel = catalog_known(event->launch.kernel, event->launch.name);
    if (call->is_decoded && event->kind == EVENT_LAUNCH)
        enter_launch(call);
    else if (call->is_decoded)
        check_now(call);
}

COMMON static void enter(void *context) {
    struct call *call = context;
    check_entry(call);
    call->waking = dormancy_judge(call->raw.row, &call->checks.facts.caller);
}

static void note_code(const struct event *event) {
    catalog_note(event);
    shortcut_note_code(event);
}

COMMON static void leave(void *context) {
    struct call *call = context;
    if (!call->is_decoded)
        return;
    if (!is_about_code(call->raw.row)) {
        if (!call->is_checked)
            check_now(call);
        if (call->decoded.batch.count)
            run_batch(call, pipeline_after_item);
        else
            pipeline_after(&call->checks);
        if (call->decoded.event.result == 0 && call->decoded.event.kind != EVENT_LAUNCH)
            learn_shortcut(call);
    } else if (call->decoded.event.result == 0) {
        note_code(&call->decoded.event);
    }
}

static void enter_inner_launch(void *context) {
    const struct inner_call *inner = context;
    struct decoded decoded;
    if (decode_call(inner->raw, &decoded) && decoded.event.kind == EVENT_LAUNCH)
        resolve_and_check(inner->outer, decoded.event.launch.kernel, decoded.event.launch.name);
}

static void leave_inner_code_call(void *context) {
    const struct inner_call *inner = context;
    struct decoded decoded;
    if (decode_call(inner->raw, &decoded))
        note_code(&decoded.event);
}

/* cudaGetLastError follows most launches, and there is nothing to check unless it fails, so it takes no lock. */
static bool is_status_query(const struct call_row *row) {
    return call_asks_for_error(row) && tally_has_checked();
}

static void count_unlocked(const struct call_row *row) {
    tally_unchecked(row->kind == EVENT_LAUNCH ? TALLY_LAUNCH : TALLY_CALL);
}

static void choose_callbacks(struct call *call) {
    const struct call_row *row = call->raw.row;
    dormancy_end(call->waking);
    if (call->catcher == CAUGHT_BY_WRAPPER)
        frequent_callbacks_note_wrapped();
    else
        frequent_callbacks_note_unwrapped(row);
    if (row->is_driver) {
        if (!call->is_runtimes_own)
            frequent_callbacks_keep(GROUP_DRIVER_LAUNCHES);
    } else if (row->kind == EVENT_LAUNCH && call->is_decoded && !call->is_checked) {
        call->was_unknown = true;
        dormancy_end(WAKING_NOW);
        frequent_callbacks_begin_unknown();
    }
}

static void start(struct call *call, enum catcher catcher, const struct raw_call *raw) {
    call->catcher = catcher;
    call->raw = *raw;
    call->waking = WAKING_NONE;
    call->is_unchecked = call->is_decoded = call->is_checked = call->was_unknown = call->is_runtimes_own = false;
    pipeline_start(&call->checks, &call->decoded.event);
    call->position = (uintptr_t)__builtin_frame_address(0);
}

COMMON static void begin(struct call *call, enum catcher catcher, const struct raw_call *raw) {
    start(call, catcher, raw);
    if (is_status_query(raw->row)) {
        count_unlocked(raw->row);
        call->is_decoded = call->is_checked = decode_call(&call->raw, &call->decoded);
        return;
    }
    core_step_run(enter, call);
    choose_callbacks(call);
}

COMMON static void end(struct call *call, int result, uintptr_t returned) {
    call->decoded.event.result = result;
    call->decoded.event.returned = returned;
    if (result != 0 || !call->is_checked || pipeline_awaits_result(&call->checks))
        core_step_run(leave, call);
    if (call->was_unknown)
        frequent_callbacks_end_unknown();
    if (call->raw.row->kind == EVENT_ALLOCATE)
        pytorch_note_allocation(&call->checks.facts);
    call->catcher = CAUGHT_BY_NONE;
}

/* A call that was left by longjmp or an exception never ends; a later one shows it by being no deeper on the stack. */
static bool is_inside_wrapper(const struct call *call) {
    enum { LEAST_NESTING_BYTES = 256 };
    return call->catcher == CAUGHT_BY_WRAPPER &&
           (uintptr_t)__builtin_frame_address(0) + LEAST_NESTING_BYTES < call->position;
}

/* The registration calls return a handle or nothing. */
static int result_of(const struct call_row *row, uintptr_t returned) {
    bool is_registration = is_about_code(row) && !row->is_driver && row->action != ACTION_ALIAS;
    return is_registration ? 0 : (int)returned;
}

/* The front's thread state is a register away, while the core's own costs a call into the loader. */
static struct call *call_of(struct thread_state *thread) {
    static _Thread_local struct call outermost;
    if (!thread->core)
        thread->core = &outermost;
    struct call *call = thread->core;
    /* CUPTI does not report the end of a call whose callback has been turned off meanwhile. */
    if (call->catcher == CAUGHT_BY_CALLBACK && call->raw.row->is_chore && call->dormancies != dormancy_count())
        call->catcher = CAUGHT_BY_NONE;
    return call;
}

COMMON static uintptr_t watch_as(struct call *call, const struct call_row *row, void *real,
                                 const struct call_words *words) {
    begin(call, CAUGHT_BY_WRAPPER, &(struct raw_call){.row = row, .words = words});
    uintptr_t returned =
        real ? words_forward(real, words) : dry_run_perform(&call->raw, call->is_decoded ? &call->decoded : NULL);
    end(call, result_of(row, returned), returned);
    return returned;
}

/* In a dry run, a signal handler or a destructor that the stand-in runs may make a call inside another. This is apart,
 * so that other calls leave its kilobyte of the program's stack to the driver. */
RARE static uintptr_t watch_nested(const struct call_row *row, const struct call_words *words) {
    struct call nested;
    nested.shortcut = (struct shortcut){0};
    return watch_as(&nested, row, NULL, words);
}

/* A call that is let through is checked only if it fails. */
static bool may_let_through(struct call *call, const struct raw_call *raw) {
    return is_status_query(raw->row) || joins_put_by(raw) || shortcut_applies(&call->shortcut, raw);
}

static void begin_unchecked(struct call *call, enum catcher catcher, const struct call_row *row) {
    call->catcher = catcher;
    call->is_unchecked = true;
    call->position = (uintptr_t)__builtin_frame_address(0);
    call->raw.row = row;
}

RARE static void watch_failure(struct call *call, const struct raw_call *raw, int result) {
    begin(call, call->catcher, raw);
    end(call, result, 0);
}

static void end_unchecked(struct call *call, const struct raw_call *raw, int result) {
    if (result == 0)
        count_unlocked(raw->row);
    else
        watch_failure(call, raw, result);
    call->catcher = CAUGHT_BY_NONE;
}

static uintptr_t perform_in_dry_run(struct call *call, const struct raw_call *raw) {
    return dry_run_perform(raw, decode_call(raw, &call->decoded) ? &call->decoded : NULL);
}

COMMON static uintptr_t let_through(struct call *call, const struct raw_call *raw, void *real) {
    begin_unchecked(call, CAUGHT_BY_WRAPPER, raw->row);
    uintptr_t returned = real ? words_forward(real, raw->words) : perform_in_dry_run(call, raw);
    end_unchecked(call, raw, (int)returned);
    frequent_callbacks_note_wrapped();
    return returned;
}

COMMON uintptr_t watch_wrapped_call(const struct call_row *row, void *real, const struct call_words *words) {
    struct thread_state *thread = core_step_thread();
    struct call *call = call_of(thread);
    if (real && (thread->inside || is_inside_wrapper(call)))
        return words_forward(real, words);
    if (is_inside_wrapper(call))
        return watch_nested(row, words);
    struct raw_call raw = {.row = row, .words = words};
    /* A kernel that runs on the CPU needs its launch's stack. */
    bool may_be_spared = real || (!thread->inside && !device_executes_kernels());
    return may_be_spared && may_let_through(call, &raw) ? let_through(call, &raw, real)
                                                        : watch_as(call, row, real, words);
}

RARE static void watch_wrapped_failure(const struct call_row *row, const struct call_words *words, int result) {
    struct thread_state *thread = core_step_thread();
    struct call *call = call_of(thread);
    if (thread->inside || is_inside_wrapper(call))
        return;
    call->catcher = CAUGHT_BY_WRAPPER;
    watch_failure(call, &(struct raw_call){.row = row, .words = words}, result);
}

struct library_step {
    struct call *call;
    struct kernel *(*prepare)(struct event *event, void *context);
    void *context;
};

static void enter_library(void *context) {
    const struct library_step *step = context;
    struct call *call = step->call;
    report_begin();
    if (call->decoded.event.action != ACTION_WAIT_STREAM) /* that is the end of one that was counted */
        tally_checked(TALLY_CALL);
    call->is_decoded = true;
    call->waking = dormancy_judge(call->raw.row, &call->checks.facts.caller);
    if (step->prepare)
        call->checks.facts.kernel = step->prepare(&call->decoded.event, step->context);
    check_now(call);
    if (step->prepare && !call->checks.context.finding)
        shortcut_learn_caller(&call->checks.facts);
}

void watch_library_call(const struct event *event, struct kernel *(*prepare)(struct event *event, void *context),
                        int (*perform)(void *context), void *context) {
    struct thread_state *thread = core_step_thread();
    struct call *call = call_of(thread);
    if (thread->inside || is_inside_wrapper(call) || call->catcher == CAUGHT_BY_CALLBACK) {
        perform(context);
        return;
    }
    start(call, CAUGHT_BY_WRAPPER, &(struct raw_call){.row = &call_rows[CALL_cudaLaunchKernel]});
    call->decoded = (struct decoded){.event = *event};
    core_step_run(enter_library, &(struct library_step){call, prepare, context});
    dormancy_end(call->waking);
    end(call, perform(context), 0);
}

COMMON void watch_framework_call(uintptr_t stream, int (*perform)(void *context), void *context) {
    struct call *call = call_of(core_step_thread());
    if (call->catcher != CAUGHT_BY_NONE || !shortcut_covers_any_launch(&call->shortcut, stream)) {
        perform(context);
        return;
    }
    begin_unchecked(call, CAUGHT_BY_WRAPPER, &call_rows[CALL_cudaLaunchKernel]);
    perform(context);
    tally_unchecked(TALLY_CALL);
    call->catcher = CAUGHT_BY_NONE;
}

static bool awaits_kernel(const struct call *call) {
    return !call->is_unchecked && call->is_decoded && !call->is_checked && call->decoded.event.kind == EVENT_LAUNCH;
}

/* Until the driver's callbacks are kept, it matters who is asking. */
static bool matters_only_afterwards(const struct call_row *row) {
    return row->action == ACTION_ALIAS && row->is_driver && frequent_callbacks_are_kept(GROUP_DRIVER_LAUNCHES);
}

COMMON void watch_callback_enter(const struct raw_call *raw) {
    struct thread_state *thread = core_step_thread();
    if (thread->inside || matters_only_afterwards(raw->row))
        return;
    struct call *call = call_of(thread);
    bool is_inner = is_inside_wrapper(call) || (call->catcher == CAUGHT_BY_CALLBACK && raw->row->is_driver);
    if (!is_inner)
        call->dormancies = dormancy_count();
    if (!is_inner && may_let_through(call, raw))
        begin_unchecked(call, CAUGHT_BY_CALLBACK, raw->row);
    else if (!is_inner)
        begin(call, CAUGHT_BY_CALLBACK, raw);
    else if (raw->row->is_driver && awaits_kernel(call))
        core_step_run(enter_inner_launch, &(struct inner_call){call, raw});
}

COMMON void watch_callback_exit(const struct raw_call *raw, int result) {
    struct thread_state *thread = core_step_thread();
    if (thread->inside)
        return;
    struct call *call = call_of(thread);
    bool is_outermost = call->catcher == CAUGHT_BY_CALLBACK && call->raw.row == raw->row;
    if (is_outermost && call->is_unchecked)
        end_unchecked(call, raw, result);
    else if (is_outermost)
        end(call, result, 0);
    else if (is_about_code(raw->row) && raw->row->is_driver && result == 0 && !shortcut_knows_alias(raw))
        core_step_run(leave_inner_code_call, &(struct inner_call){call, raw});
}

COMMON bool watch_may_pass_dormant(unsigned row, const struct call_words *words) {
    switch (row % CALL_COUNT) {
    case CALL_cudaGetLastError: return true;
    case CALL_cudaLaunchKernel:
    case CALL___cudaLaunchKernel: return shortcut_knows_kernel(words->registers[0]);
    default: return false;
    }
}

COMMON uintptr_t watch_pass_dormant(unsigned row, void *real, const struct call_words *words) {
    uintptr_t returned = words_forward(real, words);
    if ((int)returned != 0)
        watch_wrapped_failure(&call_rows[row], words, (int)returned);
    else
        tally_roughly(row == CALL_cudaGetLastError ? TALLY_CALL : TALLY_LAUNCH);
    return returned;
}

void watch_finished_call(const struct raw_call *raw, int result) {
    watch_callback_enter(raw);
    watch_callback_exit(raw, result);
}

void watch_expect_callbacks(void) {
    expects_callbacks = true;
}

const struct call_context *watch_current_call(void) {
    const struct call *call = core_step_thread()->core;
    return call && call->catcher != CAUGHT_BY_NONE && !call->is_unchecked ? &call->checks.context : NULL;
}
