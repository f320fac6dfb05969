/* uninitialized-device-memory, for pinned memory: a kernel is given the array that an earlier kernel's results are only
 * later downloaded to, and calculates with it while nothing has written it. A benchmark may read one buffer and then
 * time a download to it, so this is proved only if the program fetches the results and fails. It needs cpu=1, since
 * nothing else shows that the host has left the array alone. */
#ifndef PTRGUARD_RULES_CONTENTS_EARLY_INPUT_H
#define PTRGUARD_RULES_CONTENTS_EARLY_INPUT_H

#include "src/rules/context.h"

/* For a graph's launch too. */
void early_input_note_launch(struct call_context *context);
void early_input_note_transfer(struct call_context *context);
void early_input_finish(struct call_context *context);

#endif
