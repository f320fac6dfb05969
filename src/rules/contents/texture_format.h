/* type-mismatch, for a texture: a kernel uses channels that its array does not have. The hardware then gives constants
 * for them, and no error. */
#ifndef PTRGUARD_RULES_CONTENTS_TEXTURE_FORMAT_H
#define PTRGUARD_RULES_CONTENTS_TEXTURE_FORMAT_H

#include "src/rules/context.h"

void texture_format_check(struct call_context *context);

#endif
