/* Wraps sigprocmask, pthread_sigmask and timer_create. A fault kills a thread that blocks SIGSEGV, so the stand-in
 * gives up its traps once any thread may: new threads inherit a mask, and nothing tells when the last of them has gone.
 */
#ifndef PTRGUARD_PRELOAD_FRONT_MASKS_H
#define PTRGUARD_PRELOAD_FRONT_MASKS_H

#include <stdbool.h>

/* Before the program does something after which a fault may not reach ptrguard's handler. Safe in a signal handler. */
void masks_note_deafness(void);

/* Whether it did so before the core was open to hear of it. */
bool masks_were_deaf_early(void);

#endif
