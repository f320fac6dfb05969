/* sizeof-pointer. Eight bytes can be just what was meant, so only the source tells. */
#ifndef PTRGUARD_RULES_SIZEOF_POINTER_H
#define PTRGUARD_RULES_SIZEOF_POINTER_H

#include "src/rules/party.h"

/* For allocations, copies and fills. On first sight of a site it also records there how the size was written and what
 * the pointers point to. Sets check->size_finding. */
void sizeof_pointer_check(struct check *check);

/* For a call that overruns `small`. True if that is because a pointer's size was allocated, by malloc or through a
 * wrapper that hid the type until now. */
bool sizeof_pointer_explain_overrun(struct check *check, struct party *small);

#endif
