/* use-after-free for a graph whose copy has a pageable host address: of a heap block that has been freed, or of a
 * variable whose function has returned. Outside a graph such a copy is done with the buffer when its call returns. */
#ifndef PTRGUARD_RULES_HOST_GRAPH_BUFFER_H
#define PTRGUARD_RULES_HOST_GRAPH_BUFFER_H

#include "src/rules/context.h"

/* Any call, since a node may be captured, added or edited. */
void graph_buffer_note_call(struct call_context *context);
void graph_buffer_note_free(struct call_context *context);
void graph_buffer_check(struct call_context *context);

#endif
