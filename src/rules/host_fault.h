/* host-deref-device: turns a segmentation fault on device memory, or a system call's EFAULT, into the line and the
 * pointer that caused it. */
#ifndef PTRGUARD_RULES_HOST_FAULT_H
#define PTRGUARD_RULES_HOST_FAULT_H

#include "src/base/refused_io.h"
#include "src/rules/context.h"

struct host_fault {
    uintptr_t address;
    bool is_write;
    bool is_fatal;                   /* the program has no handler of its own */
    void *context;                   /* the handler's ucontext_t */
    const struct call_context *call; /* that the thread was inside, or null */
    const struct refused_io *io;     /* set if there was no signal */
};

void host_fault_check(struct call_context *context);

#endif
