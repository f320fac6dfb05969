/* How many calls and launches the run has made, for its summary. */
#ifndef PTRGUARD_PRELOAD_CATCH_TALLY_H
#define PTRGUARD_PRELOAD_CATCH_TALLY_H

#include "src/report/verdict.h"

enum tally_kind { TALLY_CALL, TALLY_LAUNCH, TALLY_KINDS };

/* Within a step. */
void tally_checked(enum tally_kind kind);
bool tally_has_checked(void);

/* For what takes no step. The second has no locked instruction, so threads that race can lose a count. */
void tally_unchecked(enum tally_kind kind);
void tally_roughly(enum tally_kind kind);

struct run_counts tally_counts(void);
uint64_t tally_unchecked_count(void);
void tally_reset(void);

#endif
