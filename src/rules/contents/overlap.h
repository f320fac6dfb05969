/* overlapping-copy. CUDA's copies are memcpy, never memmove. Rows that only interleave do not overlap, and a copy onto
 * the very same bytes changes nothing, as when a helper is given one buffer as both input and output. */
#ifndef PTRGUARD_RULES_CONTENTS_OVERLAP_H
#define PTRGUARD_RULES_CONTENTS_OVERLAP_H

#include "src/rules/context.h"

void overlap_check(struct call_context *context);

#endif
