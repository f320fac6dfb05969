/* Takes the host's accesses to trapped pages to the rules. Either function leaves the pages usable. */
#ifndef PTRGUARD_PRELOAD_STANDIN_TRAPPED_H
#define PTRGUARD_PRELOAD_STANDIN_TRAPPED_H

#include "preload/bridge.h"

/* From the fault handler. True if the instruction should be tried again. */
bool trapped_fault(const siginfo_t *info, void *context);
/* Before a system call, which would fail where an instruction faults. */
void trapped_system_call(uintptr_t buffer, size_t size, enum io_form form, bool fills_buffer);

#endif
