/* Looks at this process's memory through the kernel, so that a wild address cannot fault. */
#ifndef PTRGUARD_BASE_PEEK_H
#define PTRGUARD_BASE_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies all `size` bytes, or returns false. */
bool peek(uintptr_t address, void *out, size_t size);
bool peek_readable(uintptr_t address);
/* Slower, but works on a driver's mappings, such as managed memory, and where a sandbox forbids process_vm_readv. */
bool peek_through_pipe(uintptr_t address, void *out, size_t size);

/* Whether anything is mapped there, even with no access, as device memory is. */
bool peek_mapped(uintptr_t address);

#endif
