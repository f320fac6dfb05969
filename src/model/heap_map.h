/* Every live host heap block, in a lock-free shadow map. A freed block's record stays until another block takes its
 * entry. Needs only libc, and never calls malloc. */
#ifndef PTRGUARD_MODEL_HEAP_MAP_H
#define PTRGUARD_MODEL_HEAP_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum heap_family { HEAP_MALLOC, HEAP_CALLOC, HEAP_REALLOC, HEAP_ALIGNED, HEAP_NEW, HEAP_FREED };

enum heap_state { HEAP_UNRECORDED, HEAP_RECORDED, HEAP_WATCHED };

struct heap_block {
    uintptr_t start;
    size_t size;
    uintptr_t caller; /* return address in the code that asked for it; with HEAP_FREED, that freed it */
    enum heap_family family;
};

/* A block of 8 GiB or more goes unrecorded. One that starts in the same 32 bytes as another small block, which glibc's
 * never do, makes the map forget the other. */
void heap_map_add(const struct heap_block *block);
/* Returns whether a block started there, and stores it in `removed` unless that is null. */
bool heap_map_remove(uintptr_t start, struct heap_block *removed);
/* The same, but it is remembered as freed by `caller`. Returns what it was. */
enum heap_state heap_map_free(uintptr_t start, uintptr_t caller, struct heap_block *removed);
/* Makes the live block that starts there HEAP_WATCHED. */
void heap_map_watch(uintptr_t start);

/* The block that contains `address`, in bounded time; a few nanoseconds for an address far from any heap. An empty
 * block contains its start. If two blocks claim the address, one was freed unseen, and neither is returned. */
bool heap_map_find(uintptr_t address, struct heap_block *out);

/* A freed block that held `address`, if no live one does: best one that starts there. Its memory may since have gone to
 * someone who is not recorded. */
bool heap_map_find_freed(uintptr_t address, struct heap_block *out);
void heap_map_forget_freed(const struct heap_block *block);

/* Visits live blocks until `visit` returns true, and returns whether it did. */
bool heap_map_each(bool (*visit)(const struct heap_block *block, void *context), void *context);

#endif
