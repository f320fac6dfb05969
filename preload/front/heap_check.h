/* A second opinion on the heap map, from the allocator. Code can get past the malloc hooks: a plugin that was loaded
 * with RTLD_DEEPBIND, or an allocator's own extensions. A block that it resized or freed keeps its old record. */
#ifndef PTRGUARD_PRELOAD_FRONT_HEAP_CHECK_H
#define PTRGUARD_PRELOAD_FRONT_HEAP_CHECK_H

#include "src/model/heap_map.h"

/* The program break before the first allocation, where glibc's main heap begins. */
extern __attribute__((visibility("hidden"))) uintptr_t heap_check_first_break;

/* Finds the allocator. Takes the loader's lock, so never within a core step. */
void heap_check_start(void);

/* Whether the recorded block around `address` is still there, and ends within `extent` bytes. Makes system calls, so it
 * is for the moment before a finding. */
bool heap_check_overrun(uintptr_t address, size_t extent);

/* As heap_map_find_freed, if the memory is still glibc's or is unmapped. The system may have given it to anyone. */
bool heap_check_find_freed(uintptr_t address, struct heap_block *out);
/* Whether glibc still holds that freed block, in a bin or a thread's cache. It is asked only where an unrecorded block
 * could have taken its place. Within a core step. */
bool heap_check_is_still_free(const struct heap_block *block);
/* Whether every block of this size that the program can get from glibc is recorded. Slow. */
bool heap_check_sees_all(size_t size);

#endif
