/* host-overflow for `&object.pointer` where `object.pointer` was meant. The object is large enough for the copy, so
 * only the types tell: an array of T lands on a T * and on the members after it. */
#ifndef PTRGUARD_RULES_HOST_MEMBER_POINTER_H
#define PTRGUARD_RULES_HOST_MEMBER_POINTER_H

#include "src/rules/context.h"

void member_pointer_check(struct call_context *context);

#endif
