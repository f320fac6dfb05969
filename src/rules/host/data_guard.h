/* kernel-host-pointer in a dry run, for a kernel that follows a host argument only where its input passes a test. No
 * fault will settle that, so the launch is rehearsed again, with the start of each array that has just been uploaded.
 * This ends once the host may have seen a kernel's results, since from then on its data means nothing. */
#ifndef PTRGUARD_RULES_HOST_DATA_GUARD_H
#define PTRGUARD_RULES_HOST_DATA_GUARD_H

#include "src/rules/context.h"

void data_guard_note_success(struct call_context *context);
/* For a graph's launch too. */
void data_guard_check(struct call_context *context);

#endif
