/* Questions about the shape of a condition. Each looks at a bounded number of terms, and is false beyond that. */
#ifndef PTRGUARD_FOOTPRINT_CONDITION_H
#define PTRGUARD_FOOTPRINT_CONDITION_H

#include "src/footprint/term.h"

/* Whether they are the two sides of a branch that the threads of one block may take differently. */
bool conditions_split_block(const struct terms *terms, term_id a, term_id b);
/* Whether it needs one loaded value, the same for every thread, to equal a number or to differ from it. */
bool condition_needs_flag(const struct terms *terms, term_id condition);

#endif
