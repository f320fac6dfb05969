/* stream-order: two pieces of work surely touch the same bytes, one writing, and nothing can have ordered them. */
#ifndef PTRGUARD_RULES_ORDER_STREAM_ORDER_H
#define PTRGUARD_RULES_ORDER_STREAM_ORDER_H

#include "src/rules/context.h"

/* For a launch or a free, before it is made. */
void stream_order_check(struct call_context *context);
/* The same for a graph's launch, and also between its branches. */
void stream_order_check_graph(struct call_context *context);
/* For any other call, once it has succeeded. */
void stream_order_note_success(struct call_context *context);
/* A record or a wait on a stream is noted before it is made. */
void stream_order_note_event(struct call_context *context);

#endif
