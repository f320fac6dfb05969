/* Judges and words the findings of uninitialized-device-memory. docs/contents.md has the evidence for each severity. */
#ifndef PTRGUARD_RULES_CONTENTS_UNWRITTEN_FINDING_H
#define PTRGUARD_RULES_CONTENTS_UNWRITTEN_FINDING_H

#include "src/rules/contents/junk.h"

/* The context's launch is the first to calculate with the source's bytes, through that pointer. */
RARE void unwritten_finding_used(struct call_context *context, struct junk_source *source,
                                 const struct pointer_use *use);
/* The context's copy or launch brings junk to the host. `is_timing_only` says that the program has recorded
 * events or repeated a launch on junk, and has neither uploaded nor filled anything. */
RARE void unwritten_finding_delivered(struct call_context *context, const struct junk *junk, bool is_timing_only);
/* The finding that has been given for blocks from the same site; else 0. */
finding_id unwritten_finding_of(const struct allocation *block);

#endif
