/* Names and places that the findings about contents share. They need no live frames unless they take a context, so a
 * finding can be worded long after the launch that it is about. */
#ifndef PTRGUARD_RULES_CONTENTS_WORDING_H
#define PTRGUARD_RULES_CONTENTS_WORDING_H

#include "src/rules/finding_builder.h"

/* "kernel `blur`" */
const char *wording_kernel(const struct kernel *kernel);
/* What the launch's source calls the pointer, else what its allocation's does; else null. */
const char *wording_link(struct call_context *context, const struct link *link);
/* The same from the allocation alone. */
const char *wording_block(const struct location *block);
/* Adds the kernel's own line, if it has one. */
void wording_relate_access(struct finding *finding, const struct kernel *kernel, stack_id launch,
                           const struct access_site *site);

#endif
