/* A launch whose footprint surely leaves a block: allocation-too-small or another mistake of the host's, else
 * kernel-out-of-bounds. */
#ifndef PTRGUARD_RULES_SIZES_OVERRUN_H
#define PTRGUARD_RULES_SIZES_OVERRUN_H

#include "src/rules/context.h"

void overrun_check(struct call_context *context);
/* For a graph's kernel, once the graph is launched: until then its arguments may be placeholders. */
void overrun_check_node(struct call_context *context, stack_id graph_launch);

#endif
