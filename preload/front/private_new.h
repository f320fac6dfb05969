/* PyTorch calls new and delete ten thousand times in a training step, for blocks that are never recorded. Its own
 * imports of the two are bound to functions that go straight to the allocator. No other module is affected, and nothing
 * is if the program or a tool has replaced an operator, or comes between them and the heap hooks. */
#ifndef PTRGUARD_PRELOAD_FRONT_PRIVATE_NEW_H
#define PTRGUARD_PRELOAD_FRONT_PRIVATE_NEW_H

#include <link.h>

/* Takes null, or any module whose constructors are about to run. One caller at a time. */
void private_new_bind(const struct dl_phdr_info *module);

#endif
