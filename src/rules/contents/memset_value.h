/* memset-value. cudaMemset repeats the low byte of its value, so only a value that is one byte over and over comes out
 * as it was written. A site is judged at its first call: a loop that fills with its counter means no more than a
 * pattern. */
#ifndef PTRGUARD_RULES_CONTENTS_MEMSET_VALUE_H
#define PTRGUARD_RULES_CONTENTS_MEMSET_VALUE_H

#include "src/rules/context.h"

void memset_value_check(struct call_context *context);
/* Before any call, since a fill of no bytes is no transfer. That is what swapping the value and the size gives. */
void memset_value_check_empty(struct call_context *context);

#endif
