/* What the heap hooks do for private code, whose small blocks are not recorded. */
#ifndef PTRGUARD_PRELOAD_FRONT_HEAP_HOOKS_H
#define PTRGUARD_PRELOAD_FRONT_HEAP_HOOKS_H

/* Before any code that private_code_shares_blocks runs. */
void heap_hooks_note_sharing(void);

/* Its operators. `fallback` is the C++ library's, which gets the large blocks and those that malloc refuses. */
void *heap_hooks_private_new(void *fallback);
/* With or without a size, and for anyone's block. */
void *heap_hooks_private_delete(void);

#endif
