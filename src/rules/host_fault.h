/* host-deref-device: turns a segmentation fault on device memory into the line and the pointer that caused it. */
#ifndef PTRGUARD_RULES_HOST_FAULT_H
#define PTRGUARD_RULES_HOST_FAULT_H

#include "src/rules/check.h"

struct host_fault {
    uintptr_t address;
    bool is_write;
    bool is_fatal;            /* the program has no handler of its own */
    void *context;            /* the handler's ucontext_t */
    const struct check *call; /* that the thread was inside, or null */
};

void host_fault_check(const struct host_fault *fault);

#endif
