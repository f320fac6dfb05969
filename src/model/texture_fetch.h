/* How many channels a kernel takes from a texture object that it is given as an argument, from its PTX. */
#ifndef PTRGUARD_MODEL_TEXTURE_FETCH_H
#define PTRGUARD_MODEL_TEXTURE_FETCH_H

#include "src/base/frequency.h"
#include "src/model/kernel.h"

/* `offset` is the handle's, within that parameter. Counts up to the last channel that a stored result rests on, of a
 * fetch that each thread makes unless it returns first. 0 if there is no such fetch, or no PTX. */
RARE unsigned texture_fetch_channels(struct kernel *kernel, size_t parameter, size_t offset);

#endif
