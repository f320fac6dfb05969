/* invalid-pointer for a kernel that follows a pointer in a __device__ or __constant__ variable that nothing has set.
 * It is looked for at each kernel's first launch. The variable must start as zeros, no call may have named it, and the
 * kernels launched so far may only have loaded from it. Whatever could set one unseen ends the looking for good. */
#ifndef PTRGUARD_RULES_HOST_UNSET_VARIABLE_H
#define PTRGUARD_RULES_HOST_UNSET_VARIABLE_H

#include "src/rules/context.h"

void unset_variable_note_call(struct call_context *context);
void unset_variable_check(struct call_context *context);

#endif
