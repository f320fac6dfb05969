/* use-after-free for a copy to or from a host block that has gone back to malloc. */
#ifndef PTRGUARD_RULES_HOST_FREED_BLOCK_H
#define PTRGUARD_RULES_HOST_FREED_BLOCK_H

#include "src/rules/context.h"

void freed_block_check(struct call_context *context);

#endif
