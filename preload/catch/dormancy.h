/* Through a run of a framework's own launches there is nothing to check, and CUPTI's callbacks for them are much of
 * the cost. So ptrguard lies dormant: the chores' callbacks are off, and a launch that the shim knows as a framework's
 * goes straight through. Each step in that time first tells the model that kernels may have run unseen. Every other
 * call is still seen, a copy or fill at least as the driver's.
 *
 * A call with the user's code on its stack ends that before it is made, as does the loading of any code. It never
 * begins once there could be a launch of the user's that only the driver's callback would see, or a capture.
 *
 * Whatever may begin or end it calls CUPTI, so must not be called within a core step. */
#ifndef PTRGUARD_PRELOAD_CATCH_DORMANCY_H
#define PTRGUARD_PRELOAD_CATCH_DORMANCY_H

#include "preload/catch/calls.h"
#include "src/site/caller.h"

#include <stdatomic.h>

enum waking { WAKING_NONE, WAKING_NOW, WAKING_FOR_GOOD };

extern __attribute__((visibility("hidden"))) atomic_bool is_dormant;

static inline bool dormancy_holds(void) {
    return atomic_load_explicit(&is_dormant, memory_order_relaxed);
}

/* A wrapped launch is being let through as a framework's. */
void dormancy_note_framework_launch(void);

/* For the start of every step. */
void dormancy_catch_up(void);

/* What a call asks for is judged in its first step, and done after that. */
enum waking dormancy_judge(const struct call_row *row, struct caller *caller);
void dormancy_end(enum waking waking);

/* The same for what takes no step otherwise: a call that gives a kernel's handle, and a module that is loaded. */
void dormancy_note_handle(const struct call_row *row);
void dormancy_note_module(bool may_launch_through_driver);

/* How many times it has begun. */
uint64_t dormancy_count(void);

#endif
