#include "preload/catch/dormancy.h"

#include "preload/catch/frequent_callbacks.h"
#include "preload/core_step.h"
#include "src/base/frequency.h"
#include "src/pipeline.h"

#include <pthread.h>

/* A framework's launches in a row. Their callbacks cost about as much as turning them off and on again. */
enum { PATIENCE = 16 };

atomic_bool is_dormant;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_ruled_out;
static _Atomic uint64_t times;
static _Atomic unsigned in_a_row; /* threads that race can lose a count */

/* The flag is set for all the time that a callback is off. */
RARE static void begin(void) {
    if (!frequent_callbacks_may_pause() || pthread_mutex_lock(&lock) != 0)
        return;
    if (!is_dormant && !is_ruled_out) {
        is_dormant = true;
        frequent_callbacks_pause(true);
        times++;
    }
    pthread_mutex_unlock(&lock);
}

COMMON void dormancy_note_framework_launch(void) {
    if (dormancy_holds() || atomic_load_explicit(&is_ruled_out, memory_order_relaxed))
        return;
    unsigned count = atomic_load_explicit(&in_a_row, memory_order_relaxed) + 1;
    atomic_store_explicit(&in_a_row, count, memory_order_relaxed);
    if (count % PATIENCE == 0)
        begin();
}

COMMON void dormancy_catch_up(void) {
    if (dormancy_holds())
        pipeline_unseen_launches();
}

static bool is_users(stack_id stack) {
    return !stack || stack_has_users_module(stack);
}

/* NVIDIA's libraries and runtimes keep the handles that they get to themselves. */
static enum waking judge_driver_call(const struct call_row *row, stack_id stack) {
    bool is_direct = !stack_called_by_nvidia(stack) && !stack_called_by_runtime(stack);
    if (row->kind == EVENT_CODE)
        return is_direct ? WAKING_FOR_GOOD : WAKING_NOW;
    return is_users(stack) || (is_direct && row->kind == EVENT_LAUNCH) ? WAKING_FOR_GOOD : WAKING_NONE;
}

COMMON enum waking dormancy_judge(const struct call_row *row, struct caller *caller) {
    if (atomic_load_explicit(&is_ruled_out, memory_order_relaxed))
        return WAKING_NONE;
    if (row->action == ACTION_BEGIN_CAPTURE)
        return WAKING_FOR_GOOD;
    if (row->is_driver)
        return judge_driver_call(row, caller_stack(caller));
    if (row->kind == EVENT_CODE) {
        bool gives_handle = row->action == ACTION_ALIAS && row->id != CALL___cudaGetKernel;
        return gives_handle && is_users(caller_stack(caller)) ? WAKING_FOR_GOOD : WAKING_NOW;
    }
    bool is_near = dormancy_holds() || atomic_load_explicit(&in_a_row, memory_order_relaxed);
    return is_near && is_users(caller_stack(caller)) ? WAKING_NOW : WAKING_NONE;
}

void dormancy_end(enum waking waking) {
    if (waking == WAKING_NONE)
        return;
    in_a_row = 0;
    if (waking == WAKING_FOR_GOOD)
        is_ruled_out = true;
    if (!is_dormant && waking == WAKING_NOW)
        return;
    /* In a forked child, the lock may be held by a thread that is not there. */
    if (frequent_callbacks_are_stopped() || pthread_mutex_lock(&lock) != 0) {
        is_dormant = false;
        return;
    }
    frequent_callbacks_pause(false);
    is_dormant = false;
    pthread_mutex_unlock(&lock);
}

struct handle_inquiry {
    const struct call_row *row;
    enum waking waking;
};

static void judge_handle(void *context) {
    struct handle_inquiry *handle = context;
    struct caller caller = {.event = &(struct event){.kind = EVENT_CODE, .is_driver = handle->row->is_driver}};
    handle->waking = dormancy_judge(handle->row, &caller);
}

void dormancy_note_handle(const struct call_row *row) {
    struct handle_inquiry handle = {row, WAKING_NONE};
    if (!is_ruled_out)
        core_step_run(judge_handle, &handle);
    dormancy_end(handle.waking);
}

static void only_catch_up(void *unused) {
    (void)unused;
}

void dormancy_note_module(bool may_launch_through_driver) {
    if (is_dormant)
        core_step_run(only_catch_up, NULL);
    dormancy_end(may_launch_through_driver ? WAKING_FOR_GOOD : WAKING_NOW);
}

uint64_t dormancy_count(void) {
    return times;
}
