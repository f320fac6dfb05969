/* Which device variables the kernels launched so far may have written, from their PTX. Any mention of a variable but a
 * direct load counts, and so does one in another variable's initial value. Variables that share a name count as one. */
#ifndef PTRGUARD_RULES_HOST_VARIABLE_USES_H
#define PTRGUARD_RULES_HOST_VARIABLE_USES_H

#include "src/model/kernel.h"

enum { VARIABLE_MOST_BYTES = 4096 };

typedef void variable_visitor(void *context, const struct ptx_symbol *variable);

/* First gives `visit_blank`, which may be null, each small variable that the kernel names and that must still hold
 * zeros as far as earlier kernels go. False if some of its code cannot be followed, so that it may write any. */
bool variable_uses_note_kernel(struct kernel *kernel, variable_visitor *visit_blank, void *context);

/* Whether a kernel that a library launches may be from a module of the user's, with that module's variables. */
bool variable_uses_may_be_users(const struct kernel *kernel);

#endif
