/* type-mismatch. Programs reinterpret bytes on purpose all the time, so two types alone are a warning only with
 * strict=1. Harm is shown when a kernel calculates with the host's addresses, or follows numbers as pointers. */
#ifndef PTRGUARD_RULES_CONTENTS_TYPE_MISMATCH_H
#define PTRGUARD_RULES_CONTENTS_TYPE_MISMATCH_H

#include "src/rules/context.h"

void type_mismatch_note_transfer(struct call_context *context);
/* For a graph's launch too. */
void type_mismatch_note_launch(struct call_context *context);

#endif
