/* CUPTI can call back twice for a launch, for the runtime's call and for the driver's inside it, and each costs 7% of
 * the launch. This keeps a callback on for as long as it can see something that would otherwise be missed.
 *
 * The runtime's is needed once the user's own code has a static runtime: the shim sees a shared one, and the driver's
 * callback sees a library's. The driver's is needed to identify a new kernel, and for good once the program may hold a
 * kernel's handle, without which it cannot launch through the driver. The driver's callbacks for recording and waiting
 * for events go on and off with it, so it is also kept for a program that links the driver.
 *
 * Whatever may turn a callback calls CUPTI, so must not be called within a core step. */
#ifndef PTRGUARD_PRELOAD_CATCH_LAUNCH_CALLBACKS_H
#define PTRGUARD_PRELOAD_CATCH_LAUNCH_CALLBACKS_H

#include <stdbool.h>

/* Both callbacks are off until this. `turn` is never called by two threads at once. */
void launch_callbacks_start(void (*turn)(bool is_driver, bool on));

void launch_callbacks_keep_runtime(void);
void launch_callbacks_keep_driver(void);
bool launch_callbacks_driver_is_kept(void);

/* A launch that the runtime was given: of a known kernel, or before and after one that the driver must identify. */
void launch_callbacks_note_known(void);
void launch_callbacks_begin_unknown(void);
void launch_callbacks_end_unknown(void);

/* Leaves the callbacks as they are for good, when CUPTI is being shut down or has been left behind by a fork. */
void launch_callbacks_stop(void);

#endif
