/* One mistake, one finding: ties a bad pointer to the earlier mistake that it follows from. */
#ifndef PTRGUARD_RULES_BLAME_H
#define PTRGUARD_RULES_BLAME_H

#include "src/rules/check.h"

/* `finding` explains why this value is bad wherever it turns up. A null is told from other nulls by `name`; with no
 * name it stands for all of them. */
void blame_remember(uintptr_t value, const char *name, finding_id finding);
finding_id blame_recall(uintptr_t value, const char *name);
/* The address has been allocated again, so what was known of it no longer holds. */
void blame_forget(uintptr_t value);

/* If this call's bad pointer follows from an earlier mistake, reports that one with `symptom` and returns true. */
bool blame_earlier_mistake(struct check *check, const struct location *bad, const char *name, const char *symptom);

#endif
