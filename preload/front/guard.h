/* Runs code that may crash or hang, because the process is already damaged or a lock is held by the code that a signal
 * interrupted. Everything here is safe in a signal handler, and needs little of the caller's stack. */
#ifndef PTRGUARD_PRELOAD_FRONT_GUARD_H
#define PTRGUARD_PRELOAD_FRONT_GUARD_H

#include <signal.h>
#include <stdbool.h>

enum { GUARD_SECONDS = 4 };

/* Runs `work` on a large stack of its own. Returns false if it crashed or took more than GUARD_SECONDS. */
bool guard_run(void (*work)(void *context), void *context);

/* For the signal handler. Abandons the work that this thread is running, if any; otherwise returns. */
void guard_abandon(void);

/* Whether any work was ever abandoned, perhaps with locks held. */
bool guard_has_abandoned(void);

/* Whether the signal is the watchdog's. It borrows SIGBUS, so that it needs no signal that the program might use. */
bool guard_is_watchdog(const siginfo_t *info);

/* Lets this thread take a signal after its stack has overflowed, unless it already has a stack for that. */
void guard_give_signal_stack(void);

#endif
