/* Tells the model where the stand-in keeps `__managed__` variables. */
#ifndef PTRGUARD_PRELOAD_STANDIN_MANAGED_H
#define PTRGUARD_PRELOAD_STANDIN_MANAGED_H

#include "src/model/world.h"

extern const struct managed_variables standin_managed_variables;

#endif
