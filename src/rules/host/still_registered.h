/* bad-free for a heap block that is freed while cudaHostRegister still has it. The stale registration does no harm to a
 * program that only cleans up and ends, so the finding is held: more work on the device makes it a warning, and
 * another registration of those addresses, which is refused, an error. */
#ifndef PTRGUARD_RULES_HOST_STILL_REGISTERED_H
#define PTRGUARD_RULES_HOST_STILL_REGISTERED_H

#include "src/rules/context.h"

void still_registered_note_allocation(struct call_context *context);
void still_registered_check_free(struct call_context *context);
void still_registered_note_call(struct call_context *context);

#endif
