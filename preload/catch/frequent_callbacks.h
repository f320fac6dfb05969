/* CUPTI can call back twice for a call, for the runtime's and for the driver's inside it, and each costs about 7% of a
 * launch. For the calls that programs make in loops, this keeps a callback on for as long as it can see something that
 * would otherwise be missed.
 *
 * The runtime's are needed while some call may pass by the shim and the detours. The driver's is needed to identify a
 * new kernel, and for good once the program may hold a kernel's handle, without which it cannot launch through the
 * driver. Its callbacks for events and for asynchronous uploads and downloads go with that one, so it is also kept for
 * a program that links the driver or is seen to call it. All the driver's others stay on.
 *
 * Whatever may turn a callback calls CUPTI, so must not be called within a core step. */
#ifndef PTRGUARD_PRELOAD_CATCH_FREQUENT_CALLBACKS_H
#define PTRGUARD_PRELOAD_CATCH_FREQUENT_CALLBACKS_H

#include "preload/catch/calls.h"

enum callback_group {
    GROUP_RUNTIME_LAUNCHES, /* with cudaGetLastError. The driver's callback sees a library's launches */
    GROUP_RUNTIME_OTHERS,
    GROUP_DRIVER_LAUNCHES,
    GROUP_ALWAYS_ON, /* but for its chores, in a pause */
    GROUP_COUNT,
};

enum callback_group frequent_callbacks_group(const struct call_row *row);

/* Turns the callbacks of a group's chores, or of its other calls. */
typedef void callback_switch(enum callback_group group, bool chores, bool on);

/* They are all off until this. `turn` is never called by two threads at once. */
void frequent_callbacks_start(callback_switch *turn);

void frequent_callbacks_keep(enum callback_group group);
bool frequent_callbacks_are_kept(enum callback_group group);

/* A runtime has been given detours, which let calls pass unwatched until CUPTI has started. */
void frequent_callbacks_note_detours(void);
void frequent_callbacks_begin_passing(void);
void frequent_callbacks_end_passing(void);

/* A call that the shim or a detour caught, or one that only CUPTI did. */
void frequent_callbacks_note_wrapped(void);
void frequent_callbacks_note_unwrapped(const struct call_row *row);

/* Before and after a launch that the runtime was given, and whose kernel the driver must identify. */
void frequent_callbacks_begin_unknown(void);
void frequent_callbacks_end_unknown(void);

/* For dormancy.h. A pause turns the chores' callbacks off, kept or not, except around a launch of an unknown kernel. It
 * is of use once the runtime's launches have no callback either. */
bool frequent_callbacks_may_pause(void);
void frequent_callbacks_pause(bool pause);

/* Leaves the callbacks as they are for good, when CUPTI is being shut down or has been left behind by a fork. */
void frequent_callbacks_stop(void);
bool frequent_callbacks_are_stopped(void);

#endif
