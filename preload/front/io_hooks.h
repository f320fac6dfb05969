/* Wraps the C library's reads and writes, to tell the core of those that fail with EFAULT. A call that succeeds costs
 * one more jump and a comparison, and stays safe in a signal handler. */
#ifndef PTRGUARD_PRELOAD_FRONT_IO_HOOKS_H
#define PTRGUARD_PRELOAD_FRONT_IO_HOOKS_H

/* Looks up the real functions, which a signal handler could not do. A call that comes sooner looks up its own. */
void io_hooks_start(void);

#endif
