/* results-overwritten, by a download: a kernel is given a pinned array in place of its device twin. That is valid, and
 * zero-copy code does it on purpose. It is a mistake if the next call overwrites all that the kernel wrote before the
 * host can have seen it, with bytes that are no new results. Any other launch on the array shows that the program means
 * to use it so, which is why it is judged at exit. docs/contents.md has the evidence for each severity. */
#ifndef PTRGUARD_RULES_CONTENTS_WIPED_OUTPUT_H
#define PTRGUARD_RULES_CONTENTS_WIPED_OUTPUT_H

#include "src/rules/context.h"

/* For a graph's launch too. */
void wiped_output_note_launch(struct call_context *context);
void wiped_output_note_transfer(struct call_context *context);
void wiped_output_finish(struct call_context *context);

#endif
