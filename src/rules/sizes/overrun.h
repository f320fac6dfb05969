/* A launch whose footprint surely leaves a block: allocation-too-small or another mistake of the host's, else
 * kernel-out-of-bounds. */
#ifndef PTRGUARD_RULES_SIZES_OVERRUN_H
#define PTRGUARD_RULES_SIZES_OVERRUN_H

#include "src/rules/context.h"

void overrun_check(struct call_context *context);

#endif
