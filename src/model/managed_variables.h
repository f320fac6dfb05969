/* What a launch surely does to `__managed__` variables, by name or through an argument. No call tells of them, so they
 * are in no registry, and only the stand-in knows where they are. A kernel is summed up a second time for this, with
 * the variables that it names as further arguments. */
#ifndef PTRGUARD_MODEL_MANAGED_VARIABLES_H
#define PTRGUARD_MODEL_MANAGED_VARIABLES_H

#include "src/model/work.h"
#include "src/model/world.h"

/* Quick. False on a GPU. */
bool managed_variables_exist(void);

/* Whether a launch whose arguments are known may write, by name, one that the host could poll. In every mode. */
bool managed_variables_may_set_flag(const struct call_facts *facts);

/* Visits the accesses of a launch whose arguments are known. A touch has no serial. Not for the common path. */
void managed_variables_each_touch(struct call_facts *facts,
                                  void (*visit)(struct call_facts *facts, const struct touch *touch,
                                                const struct managed_variable *variable));

#endif
