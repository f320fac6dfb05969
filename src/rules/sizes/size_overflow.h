/* size-overflow: a size that the source works out to more than 32 bits hold, and of which the call gets the rest. */
#ifndef PTRGUARD_RULES_SIZES_SIZE_OVERFLOW_H
#define PTRGUARD_RULES_SIZES_SIZE_OVERFLOW_H

#include "src/rules/context.h"

/* For allocations, copies and fills. */
void size_overflow_check(struct call_context *context);

#endif
