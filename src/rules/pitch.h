/* wrong-pitch: a 2D or 3D call whose distance between rows is not that of the memory. */
#ifndef PTRGUARD_RULES_PITCH_H
#define PTRGUARD_RULES_PITCH_H

#include "src/rules/party.h"

void pitch_check(struct check *check, struct party *parties, size_t count);

/* For a call that overruns `small`. True if that is because it was given the other side's pitch. */
bool pitch_explain_overrun(struct check *check, struct party *parties, size_t count, struct party *small);

#endif
