/* device-overflow and host-overflow: calls that do not fit the objects that they start in. */
#ifndef PTRGUARD_RULES_OVERFLOW_H
#define PTRGUARD_RULES_OVERFLOW_H

#include "src/rules/party.h"

void overflow_check(struct check *check, struct party *parties, size_t count);

/* For a refused call whose pointer is in no allocation: reports it if it lies just past one. */
bool overflow_explain_stray(struct check *check, struct party *party);

#endif
