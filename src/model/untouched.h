/* The host writes pinned memory with no call, and may write zeros, so its bytes cannot show that it is unwritten. The
 * stand-in's pinned memory is private and anonymous, though, so there the page tables can. */
#ifndef PTRGUARD_MODEL_UNTOUCHED_H
#define PTRGUARD_MODEL_UNTOUCHED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether no page of these bytes has been read or written since it was mapped. False if the system cannot tell. Only
 * for private, anonymous memory: a driver's pages may look untouched whatever they hold. Makes system calls. */
bool pages_are_untouched(uintptr_t start, size_t size);

#endif
