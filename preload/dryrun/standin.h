/* The stand-in device: the CUDA runtime's behaviour without a GPU or driver. Thread-safe. */
#ifndef PTRGUARD_DRYRUN_STANDIN_H
#define PTRGUARD_DRYRUN_STANDIN_H

#include "src/event.h"

/* Carries out an allocate, free, copy, fill or launch event, and returns the real runtime's error code. */
int standin_perform(const struct event *event);

/* The model of any other runtime function, with that function's own signature; null if there is none.
 * `name` may end in `_ptds` or `_ptsz`. */
void *standin_function(const char *name);

/* Sets the calling thread's last error to cudaErrorNotSupported, and returns that. */
int standin_refuse(void);

/* Around fork(), so that the child finds no lock held. */
void standin_lock(void);
void standin_unlock(void);

#endif
