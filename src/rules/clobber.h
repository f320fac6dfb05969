/* malloc-clobbers-host, where an allocation overwrites the only pointer to a host block. A scan for other pointers can
 * miss one, so it is reported only once something bears it out: a misuse of the pointer, or a block never freed. */
#ifndef PTRGUARD_RULES_CLOBBER_H
#define PTRGUARD_RULES_CLOBBER_H

#include "src/rules/check.h"

/* Before an allocation, with check->replaced set. */
bool clobber_loses_host_block(struct check *check);
void clobber_remember(struct check *check, const struct allocation *allocation);
/* The program has used this host block, so it does have another pointer to it. */
void clobber_acquit(uintptr_t host_block);

/* The device allocation at `start` was taken for host memory. Returns the finding if a clobber explains that. */
finding_id clobber_confirm(uintptr_t start);
void clobber_finish(void);

#endif
