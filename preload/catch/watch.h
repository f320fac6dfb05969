/* The path of one call through the checks, whichever way it was caught. */
#ifndef PTRGUARD_PRELOAD_CATCH_WATCH_H
#define PTRGUARD_PRELOAD_CATCH_WATCH_H

#include "preload/catch/decode.h"
#include "src/rules/context.h"

/* Through the shim, or on the way to the stand-in device, for which `real` is null. */
uintptr_t watch_wrapped_call(const struct call_row *row, void *real, const struct call_words *words);

/* While ptrguard is dormant, the shim's commonest calls touch as little of it as they can. `row` is an index. */
bool watch_may_pass_dormant(unsigned row, const struct call_words *words);
uintptr_t watch_pass_dormant(unsigned row, void *real, const struct call_words *words);

/* One from a caller that shortcut_knows_caller. The calls inside it are seen one by one, unless they can tell nothing
 * new. */
void watch_framework_call(uintptr_t stream, int (*perform)(void *context), void *context);

/* Through CUPTI, which also reports the calls that the shim has seen, and the driver calls that the runtime makes. */
void watch_callback_enter(const struct raw_call *raw);
void watch_callback_exit(const struct raw_call *raw, int result);
void watch_expect_callbacks(void);

/* A library's call, whose contract stands for all the calls inside it. For a launch, `prepare` is run within the step:
 * it completes the event and gives the kernel. `perform` makes the call, and returns CUDA's error. */
void watch_library_call(const struct event *event, struct kernel *(*prepare)(struct event *event, void *context),
                        int (*perform)(void *context), void *context);

/* For a call that is an event only by how it turned out. */
void watch_finished_call(const struct raw_call *raw, int result);

/* The call that this thread is inside, or null. Safe in a signal handler. */
const struct call_context *watch_current_call(void);

#endif
