/* The way in to the checks: events in, findings out. Not thread-safe. */
#ifndef PTRGUARD_RULES_RULES_H
#define PTRGUARD_RULES_RULES_H

#include "src/rules/check.h"

/* `check` starts zeroed but for its event, and a launch's kernel. Both are called for the same check.
 * The second may be left out for a launch, a free or an EVENT_OTHER that succeeded and was not deferred. */
void rules_before(struct check *check);
void rules_after(struct check *check);

/* The checks that can be made only at the end. */
void rules_finish(bool has_crashed);

#endif
