/* Reading memory that is in flight is no mistake if the host is waiting for it to change. One read cannot show which,
 * since the first may already succeed, so the source is asked. It can only excuse. */
#ifndef PTRGUARD_RULES_ORDER_POLLING_H
#define PTRGUARD_RULES_ORDER_POLLING_H

#include "src/site/program/stack.h"

/* For a read at the top of `stack`, through `pointer`, which is null when unknown. `work` queued what is in flight.
 * Less will do if the bytes are few, or are updated atomically. */
bool polling_is_possible(stack_id stack, stack_id work, const char *pointer, bool is_like_flag);

#endif
