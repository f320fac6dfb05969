/* In a dry run no kernel runs, so a pointer that one should have produced stays null or keeps its old value. That is
 * the dry run's doing and must not be blamed on the program. On a GPU none of this applies. */
#ifndef PTRGUARD_MODEL_MISSING_RESULTS_H
#define PTRGUARD_MODEL_MISSING_RESULTS_H

#include "src/model/facts.h"

/* Whether this bad pointer may be such a one. */
bool missing_results_explain_pointer(uintptr_t value);
/* Whether the host has read integers, or a few floats, that a kernel should have produced, so that a size, an offset or
 * a count that it works out from now on may be wrong. */
bool missing_results_explain_numbers(void);

#endif
