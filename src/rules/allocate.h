/* Allocations, from the check of their arguments to their entry in the registry. */
#ifndef PTRGUARD_RULES_ALLOCATE_H
#define PTRGUARD_RULES_ALLOCATE_H

#include "src/rules/check.h"

void allocate_before(struct check *check);
/* These are for calls that succeeded. */
void allocate_after(struct check *check);
void expose_after(struct check *check);

/* The last allocation that the runtime refused, which may be why a pointer is null; else 0. */
stack_id allocate_last_failure(void);
void allocate_failed(struct check *check);

#endif
