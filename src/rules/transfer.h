/* Copies and fills: their checks in order, and what they do to the picture of device memory. */
#ifndef PTRGUARD_RULES_TRANSFER_H
#define PTRGUARD_RULES_TRANSFER_H

#include "src/rules/check.h"

void transfer_before(struct check *check);
void transfer_after(struct check *check);

#endif
