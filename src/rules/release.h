/* Frees and resets: double-free, bad-free, and invalid-pointer for a wild free. */
#ifndef PTRGUARD_RULES_RELEASE_H
#define PTRGUARD_RULES_RELEASE_H

#include "src/rules/check.h"

/* The registry shows the free before the call runs, since another thread may be given the address at once. */
void release_before(struct check *check);
void release_after(struct check *check);
void release_after_reset(struct check *check);

/* The C library's free, or delete, is about to be given an address that is no heap block. */
void release_by_libc(uintptr_t address);

#endif
