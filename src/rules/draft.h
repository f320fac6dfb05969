/* Putting a finding together. */
#ifndef PTRGUARD_RULES_DRAFT_H
#define PTRGUARD_RULES_DRAFT_H

#include "src/rules/check.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))

/* Located at the user's innermost frame of `stack`. */
PRINTF_LIKE(5)
void draft_begin(struct finding *finding, enum rule rule, enum severity severity, stack_id stack, const char *format,
                 ...);
void draft_move_to(struct finding *finding, const struct place *place);
PRINTF_LIKE(2) void draft_fix(struct finding *finding, const char *format, ...);

/* A place that is unknown, or already in the finding, is left out. */
PRINTF_LIKE(4) void draft_relate(struct finding *finding, const char *role, stack_id stack, const char *format, ...);
PRINTF_LIKE(4)
void draft_relate_place(struct finding *finding, const char *role, const struct place *place, const char *format, ...);
/* Where the memory was freed and allocated. */
void draft_history(struct finding *finding, const char *name, const struct location *location);
void draft_row(struct finding *finding, const char *name, unsigned depth, const struct location *location, bool wrong);

finding_id draft_report(struct finding *finding);
/* The same, as the outcome of this call. */
void draft_conclude(struct check *check, struct finding *finding);
/* Adds a place to a finding that has been reported. */
PRINTF_LIKE(4) void draft_symptom(finding_id finding, enum severity severity, stack_id stack, const char *format, ...);

/* `name` in backquotes, or `otherwise` if it is null. */
const char *quoted(const char *name, const char *otherwise);
const char *or_else(const char *name, const char *otherwise);
/* "host memory on the heap", "null"... */
const char *space_phrase(enum space space);

#endif
