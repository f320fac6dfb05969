/* Shows the core a crash or a SIGTERM that is about to kill the process, then lets it take the course that it would
 * have taken anyway. */
#ifndef PTRGUARD_PRELOAD_FRONT_SIGNALS_H
#define PTRGUARD_PRELOAD_FRONT_SIGNALS_H

#include <stdbool.h>

/* The core must be open. */
void signals_install(void);

/* Whether a fault of the calling thread would reach our handler. Makes system calls. */
bool signals_catch_faults(void);

#endif
