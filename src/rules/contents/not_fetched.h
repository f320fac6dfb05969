/* results-not-fetched: a kernel changes a block that mirrors a host array, and nothing ever reads the change. The
 * host's own reads are not seen, and a benchmark does the same on purpose, so it is judged at exit, and only with
 * strict=1. */
#ifndef PTRGUARD_RULES_CONTENTS_NOT_FETCHED_H
#define PTRGUARD_RULES_CONTENTS_NOT_FETCHED_H

#include "src/rules/context.h"

/* For a graph's launch too. */
void not_fetched_note_launch(struct call_context *context);
void not_fetched_note_transfer(struct call_context *context);
/* An event is recorded, as when a kernel is being timed. */
void not_fetched_note_timing(struct call_context *context);
void not_fetched_finish(struct call_context *context);

#endif
