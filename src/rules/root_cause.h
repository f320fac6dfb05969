/* One mistake, one finding: ties a bad pointer to the earlier mistake that it follows from. */
#ifndef PTRGUARD_RULES_ROOT_CAUSE_H
#define PTRGUARD_RULES_ROOT_CAUSE_H

#include "src/rules/context.h"

/* `finding` explains why this value is bad wherever it turns up. A null is told from other nulls by `name`; with no
 * name it stands for all of them. */
void root_cause_remember(uintptr_t value, const char *name, finding_id finding);
finding_id root_cause_recall(uintptr_t value, const char *name);
/* It was no mistake after all, so it explains nothing. */
void root_cause_forget(finding_id finding);

/* The finding that explains why this allocation is too small, or only partly filled; else 0. Accepts null. */
finding_id root_cause_of_size(const struct allocation *allocation);
/* The same only if it is too small: the wrong size was the allocation's own, or covered all of it. */
finding_id root_cause_of_smallness(const struct allocation *allocation);
/* The finding that explains why it holds junk: its size's, or that of a copy that went wrong; else 0. Accepts null. */
finding_id root_cause_of_contents(const struct allocation *allocation);
/* It holds junk for that reason, until the next copy or fill to it. */
void root_cause_set_contents(const struct allocation *allocation, finding_id finding);

/* A kernel runs past this block, and the finding says why. */
void root_cause_note_small_block(const struct allocation *allocation, finding_id finding);

/* An address that is allocated again is no longer bad. Both of these pass a call's wrong size on to its blocks. */
void root_cause_note_allocation(struct call_context *context);
void root_cause_note_transfer(struct call_context *context);

/* Whether a bad pointer may be the dry run's doing. Says so, once, if it may. */
bool root_cause_is_dry_run(uintptr_t value);

/* The same for a size, an offset or a count, which may rest on what a kernel should have computed. */
bool root_cause_numbers_are_dry_runs(void);

/* If this call's bad pointer follows from an earlier mistake, reports that one with `symptom` and returns true. */
bool root_cause_explains(struct call_context *context, const struct location *bad, const char *name,
                         const char *symptom);

#endif
