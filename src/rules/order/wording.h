/* What the two order rules share: the user's names for work, blocks and streams, and which calls are blamed already. */
#ifndef PTRGUARD_RULES_ORDER_WORDING_H
#define PTRGUARD_RULES_ORDER_WORDING_H

#include "src/model/work.h"
#include "src/rules/context.h"

/* "kernel `scale`", "cudaMemcpyAsync". */
const char *touch_title(const struct touch *touch);
/* "reads", "writes", "frees"... */
const char *touch_verb(const struct touch *touch);
/* "launch", "copy"...: the role of its place in a finding. */
const char *touch_role(const struct touch *touch);
/* The pointer as its call has it, else as its allocation has; else null. */
const char *touch_pointer_name(const struct touch *touch);

/* Keeps where a stream was created, for its name. */
void stream_name_note(struct call_context *context);
/* What to type for it: `0`, `upload`, `streams[i]`; null if that is not known. */
const char *stream_expression(struct call_context *context, uintptr_t stream);
/* "the default stream", "stream `upload`", "stream 2". */
const char *stream_title(struct call_context *context, uintptr_t stream);

/* One missing wait gives one finding, so a call that is in one is not blamed again. A held one may still give way. */
void blame_set(stack_id stack, finding_id finding, bool is_held);
/* Counts a repeat, if the call is in a finding that is not held. */
bool blame_repeats(stack_id stack);
finding_id blame_held(stack_id stack);

/* One of the stacks that lead through the same places of the program. A stack also has ptrguard's own frames, which
 * differ at a kernel's first launch. */
stack_id call_identity(stack_id stack);

#endif
