/* Judges and words the findings of uninitialized-device-memory. docs/contents.md has the evidence for each severity. */
#ifndef PTRGUARD_RULES_CONTENTS_UNWRITTEN_FINDING_H
#define PTRGUARD_RULES_CONTENTS_UNWRITTEN_FINDING_H

#include "src/rules/contents/junk.h"

/* A launch's delivery may be a warm-up's that nobody looks at, so it counts only when the run ends. */
enum delivery {
    DELIVERY_COPIED,
    DELIVERY_IN_PLACE,     /* to managed or pinned memory */
    DELIVERY_OUT_OF_SIGHT, /* see junk_flow_leaves_sight */
};

/* The context's launch is the first to calculate with the source's bytes, through that pointer. */
RARE void unwritten_finding_used(struct call_context *context, struct junk_source *source,
                                 const struct pointer_use *use);
/* The context's copy or launch brings junk to the host. `is_timing_only` says that the program has recorded
 * events or repeated a launch on junk, and has neither uploaded nor filled anything. */
RARE void unwritten_finding_delivered(struct call_context *context, const struct junk *junk, enum delivery delivery,
                                      bool is_timing_only);
/* Before a launch is judged, or with null for any other work. It may be the real run that follows a warm-up. */
void unwritten_finding_note_work(const struct accesses *accesses);
/* What launches have delivered from this block does not count. */
void unwritten_finding_withdraw(const struct allocation *block);
/* Nor does what this kernel has left within that span of a managed or pinned block. */
void unwritten_finding_overwrite(const struct kernel *kernel, const struct allocation *block, struct byte_span span);
/* Whatever they have delivered besides does, as does a use that no real run has followed. */
void unwritten_finding_conclude(void);
/* The finding that has been given for blocks from the same site; else 0. */
finding_id unwritten_finding_of(const struct allocation *block);

#endif
