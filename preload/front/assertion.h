/* The little of PTRGUARD_OPTIONS that matters when the core, which reads them, cannot give a verdict. */
#ifndef PTRGUARD_PRELOAD_FRONT_ASSERTION_H
#define PTRGUARD_PRELOAD_FRONT_ASSERTION_H

/* The status for a process that was not checked to its end and wants to exit with `status`. `options` may be null.
 * Safe in a signal handler. */
int assertion_unchecked_status(const char *options, int status);

#endif
