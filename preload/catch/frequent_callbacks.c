#include "preload/catch/frequent_callbacks.h"

#include "src/base/frequency.h"

#include <pthread.h>
#include <stdatomic.h>

/* Calls in a row that needed no callback, after which it is turned off. */
enum { PATIENCE = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static callback_switch *_Atomic turn_callbacks;
static atomic_bool is_kept[GROUP_COUNT], is_on[GROUP_COUNT], is_paused;
static bool has_chores_on[GROUP_COUNT];
static bool has_detours;
static unsigned unknown_in_flight;
static _Atomic unsigned known_in_a_row, wrapped_in_a_row, passing;
static atomic_bool is_stopped;

enum callback_group frequent_callbacks_group(const struct call_row *row) {
    if (!row->is_frequent)
        return GROUP_ALWAYS_ON;
    if (row->is_driver)
        return GROUP_DRIVER_LAUNCHES;
    return row->kind == EVENT_LAUNCH || call_asks_for_error(row) ? GROUP_RUNTIME_LAUNCHES : GROUP_RUNTIME_OTHERS;
}

static void turn_chores(void) {
    for (enum callback_group group = 0; turn_callbacks && group < GROUP_COUNT; group++) {
        bool on = is_on[group] && (!is_paused || unknown_in_flight);
        if (has_chores_on[group] != on)
            turn_callbacks(group, true, on);
        has_chores_on[group] = on;
    }
}

static void turn(enum callback_group group, bool is_wanted) {
    bool on = is_wanted || is_kept[group];
    if (turn_callbacks && is_on[group] != on) {
        turn_callbacks(group, false, on);
        is_on[group] = on;
    }
    turn_chores();
}

static bool take_lock(void) {
    return !is_stopped && pthread_mutex_lock(&lock) == 0;
}

void frequent_callbacks_start(callback_switch *turn_function) {
    if (!take_lock())
        return;
    turn_callbacks = turn_function;
    known_in_a_row = wrapped_in_a_row = 0;
    turn(GROUP_ALWAYS_ON, true);
    turn(GROUP_RUNTIME_LAUNCHES, has_detours);
    turn(GROUP_RUNTIME_OTHERS, true);
    turn(GROUP_DRIVER_LAUNCHES, true);
    pthread_mutex_unlock(&lock);
}

void frequent_callbacks_keep(enum callback_group group) {
    if (is_kept[group] || !take_lock())
        return;
    turn(group, true);
    is_kept[group] = true; /* last, so that no thread that sees it goes on before the callback is on */
    pthread_mutex_unlock(&lock);
}

bool frequent_callbacks_are_kept(enum callback_group group) {
    return is_kept[group];
}

void frequent_callbacks_note_detours(void) {
    if (!take_lock())
        return;
    has_detours = true;
    wrapped_in_a_row = 0;
    turn(GROUP_RUNTIME_LAUNCHES, true);
    pthread_mutex_unlock(&lock);
}

void frequent_callbacks_begin_passing(void) {
    passing++;
}

void frequent_callbacks_end_passing(void) {
    passing--;
}

static bool has_just_lost_patience(_Atomic unsigned *in_a_row) {
    return atomic_load_explicit(in_a_row, memory_order_relaxed) < PATIENCE && ++*in_a_row == PATIENCE;
}

RARE static void rely_on_wrappers(void) {
    if (!take_lock())
        return;
    if (passing) {
        wrapped_in_a_row = 0;
    } else {
        turn(GROUP_RUNTIME_LAUNCHES, false);
        turn(GROUP_RUNTIME_OTHERS, false);
    }
    pthread_mutex_unlock(&lock);
}

RARE static void rely_on_runtime(void) {
    if (!take_lock())
        return;
    turn(GROUP_DRIVER_LAUNCHES, unknown_in_flight > 0);
    pthread_mutex_unlock(&lock);
}

static void note_known(void) {
    if (has_just_lost_patience(&known_in_a_row))
        rely_on_runtime();
}

COMMON void frequent_callbacks_note_wrapped(void) {
    if (has_just_lost_patience(&wrapped_in_a_row))
        rely_on_wrappers();
    note_known();
}

void frequent_callbacks_note_unwrapped(const struct call_row *row) {
    if (frequent_callbacks_group(row) == GROUP_RUNTIME_OTHERS && !passing)
        frequent_callbacks_keep(GROUP_RUNTIME_OTHERS);
    if (!row->is_driver && row->kind == EVENT_LAUNCH)
        note_known();
}

void frequent_callbacks_begin_unknown(void) {
    if (!take_lock())
        return;
    unknown_in_flight++;
    turn(GROUP_DRIVER_LAUNCHES, true);
    pthread_mutex_unlock(&lock);
}

void frequent_callbacks_end_unknown(void) {
    if (!take_lock())
        return;
    unknown_in_flight--;
    turn_chores();
    known_in_a_row = 0;
    pthread_mutex_unlock(&lock);
}

bool frequent_callbacks_may_pause(void) {
    return turn_callbacks && !is_stopped && !is_on[GROUP_RUNTIME_LAUNCHES];
}

void frequent_callbacks_pause(bool pause) {
    if (is_paused == pause || !take_lock())
        return;
    is_paused = pause;
    turn_chores();
    pthread_mutex_unlock(&lock);
}

void frequent_callbacks_stop(void) {
    is_stopped = true;
}

bool frequent_callbacks_are_stopped(void) {
    return is_stopped;
}
