/* The malloc family: forwarded to the next allocator, and recorded in the heap map. A block is recorded after it is
 * allocated and marked before it is freed, so no other thread can have its address in between. */
#include "preload/front/heap_hooks.h"

#include "preload/front/core_link.h"
#include "preload/front/front.h"
#include "preload/front/heap_check.h"
#include "preload/front/new_sites.h"
#include "preload/front/next.h"
#include "preload/front/private_code.h"
#include "preload/front/unrecorded.h"
#include "src/base/frequency.h"
#include "src/model/heap_table.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { EARLY_BYTES = 4096, EARLY_ALIGNMENT = 16 };

static void *first_malloc(size_t size);

static struct {
    void *(*_Atomic malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void (*free)(void *block);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    size_t (*malloc_usable_size)(void *block);
} next = {.malloc = first_malloc};

static atomic_bool resolved;

_Atomic uint64_t unrecorded_words[UNRECORDED_WORDS];

/* Above the executable's code and below every library's; else 0. A call from below it takes a quick way, which records
 * a block without taking it out of the unrecorded addresses. So only while no private code may free such a block. */
static _Atomic uintptr_t executable_limit;

__attribute__((constructor)) static void find_executable(void) {
    const uintptr_t most_code_bytes = UINT64_C(2) << 30;
    const uintptr_t least_room_for_libraries = UINT64_C(1) << 40;
    uintptr_t limit = getauxval(AT_PHDR) + most_code_bytes;
    if (limit + least_room_for_libraries < (uintptr_t)find_executable && !private_code_shares_blocks())
        executable_limit = limit;
}

void heap_hooks_note_sharing(void) {
    if (!executable_limit)
        return;
    executable_limit = 0;
    unrecorded_forget_all();
}

static inline bool is_known_unrecorded(uintptr_t block, uintptr_t caller) {
    bool may_trust = !atomic_load_explicit(&executable_limit, memory_order_relaxed) || private_code_holds(caller);
    return may_trust && unrecorded_holds(block);
}

/* Serves dlsym, which may allocate while it looks for the allocator. */
static _Alignas(EARLY_ALIGNMENT) char early_memory[EARLY_BYTES];
static _Atomic size_t early_used;

static void *early_allocate(size_t size) {
    if (size >= EARLY_BYTES)
        return NULL;
    size_t rounded = (size / EARLY_ALIGNMENT + 1) * EARLY_ALIGNMENT;
    size_t offset = atomic_fetch_add(&early_used, rounded);
    return offset + rounded <= EARLY_BYTES ? early_memory + offset : NULL;
}

static bool is_early(const void *block) {
    return (uintptr_t)block - (uintptr_t)early_memory < EARLY_BYTES;
}

__attribute__((noinline, cold)) static bool allocator_resolve(void) {
    static FRONT_THREAD_LOCAL volatile bool resolving;
    if (resolving)
        return false;
    resolving = true;
    heap_check_first_break = (uintptr_t)sbrk(0);
    next.calloc = next_lookup(RTLD_NEXT, "calloc");
    next.realloc = next_lookup(RTLD_NEXT, "realloc");
    next.free = next_lookup(RTLD_NEXT, "free");
    next.posix_memalign = next_lookup(RTLD_NEXT, "posix_memalign");
    next.aligned_alloc = next_lookup(RTLD_NEXT, "aligned_alloc");
    next.memalign = next_lookup(RTLD_NEXT, "memalign");
    next.valloc = next_lookup(RTLD_NEXT, "valloc");
    next.malloc_usable_size = next_lookup(RTLD_NEXT, "malloc_usable_size");
    next.malloc = next_lookup(RTLD_NEXT, "malloc");
    atomic_store(&resolved, true);
    resolving = false;
    return true;
}

/* False only for calls that the search for the allocator itself makes. */
static inline bool allocator_ready(void) {
    return atomic_load_explicit(&resolved, memory_order_acquire) || allocator_resolve();
}

__attribute__((noinline, cold)) static void record_slowly(void *block, size_t size, uintptr_t caller,
                                                          enum heap_family family) {
    heap_map_add(&(struct heap_block){(uintptr_t)block, size, caller, family});
}

__attribute__((noinline)) static void *record_larger(void *block, size_t size, uintptr_t caller,
                                                     enum heap_family family) {
    struct heap_block made = {(uintptr_t)block, size, caller, family};
    if (!heap_table_add_medium(made) && block && !heap_table_try_add(made))
        record_slowly(block, size, caller, family);
    return block;
}

__attribute__((always_inline)) static inline void *record(void *block, size_t size, const uintptr_t *slot,
                                                          enum heap_family family) {
    struct heap_block made = {(uintptr_t)block, size, heap_caller(*slot), family};
    if (!block || front_thread()->inside)
        return block;
    if (family != HEAP_ALIGNED && private_code_holds(*slot) && size <= PRIVATE_MOST_BYTES)
        return block;
    unrecorded_remove((uintptr_t)block);
    return heap_table_add_small(made) ? block : record_larger(block, size, made.caller, family);
}

static void announce(void *block, enum heap_state state, uintptr_t caller) {
    const struct core *core = core_link_current();
    if (state == HEAP_RECORDED || !core || front_thread()->inside ||
        (state == HEAP_UNRECORDED && private_code_holds(caller)))
        return;
    int saved_errno = errno;
    core->block_freed((uintptr_t)block, state == HEAP_WATCHED);
    errno = saved_errno;
}

static void *early_move(const char *block, size_t size) {
    void *moved = allocator_ready() ? next.malloc(size) : early_allocate(size);
    size_t available = block ? (size_t)(early_memory + EARLY_BYTES - block) : 0;
    if (moved && block)
        memmove(moved, block, size < available ? size : available);
    return moved;
}

/* Its calls are neither a shared operator new's, nor private, nor ptrguard's own. */
static inline bool is_executables(uintptr_t caller) {
    return LIKELY(caller < atomic_load_explicit(&executable_limit, memory_order_relaxed));
}

static void *first_malloc(size_t size) {
    return allocator_ready() ? next.malloc(size) : early_allocate(size);
}

COMMON __attribute__((noinline)) static void *record_malloc(void *block, size_t size, const uintptr_t *slot) {
    if (front_thread()->inside) {
        new_sites_observe(slot);
        return block;
    }
    const uintptr_t *outer = new_sites_skip(slot);
    if (outer != slot)
        return record(block, size, outer, HEAP_NEW);
    return is_early(block) ? block : record(block, size, slot, HEAP_MALLOC);
}

COMMON FRONT_EXPORT void *malloc(size_t size) {
    void *block = next.malloc(size);
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    struct heap_block made = {(uintptr_t)block, size, caller, HEAP_MALLOC};
    if (!is_executables(caller))
        return record_malloc(block, size, (const uintptr_t *)__builtin_dwarf_cfa() - 1);
    return LIKELY(heap_table_add_small(made)) ? block : record_larger(block, size, caller, HEAP_MALLOC);
}

FRONT_EXPORT void *calloc(size_t count, size_t size) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    if (!allocator_ready())
        return overflows ? NULL : early_allocate(bytes);
    return record(next.calloc(count, size), bytes, RETURN_SLOT(), HEAP_CALLOC);
}

FRONT_EXPORT void *realloc(void *block, size_t size) {
    if (is_early(block) || !allocator_ready())
        return early_move(block, size);
    struct heap_block old;
    uintptr_t caller = *RETURN_SLOT();
    bool may_be_recorded = block && !is_known_unrecorded((uintptr_t)block, caller);
    enum heap_state state = may_be_recorded ? heap_map_free((uintptr_t)block, caller, &old) : HEAP_UNRECORDED;
    if (may_be_recorded && state == HEAP_UNRECORDED)
        announce(block, state, caller);
    void *resized = next.realloc(block, size);
    bool has_failed = !resized && size > 0;
    if (has_failed && state != HEAP_UNRECORDED)
        heap_map_add(&old);
    record(resized, size, RETURN_SLOT(), HEAP_REALLOC);
    if (state == HEAP_WATCHED && (has_failed || resized == block))
        heap_map_watch(old.start);
    else if (state == HEAP_WATCHED)
        announce(block, state, caller);
    return resized;
}

/* Few allocators have this one. As glibc's does, it calls the process's realloc, which may not be ours. */
FRONT_EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    void *(*volatile process_realloc)(void *, size_t) = realloc;
    void *resized = process_realloc(block, bytes);
    if (heap_map_remove((uintptr_t)resized, NULL))
        record(resized, bytes, RETURN_SLOT(), HEAP_REALLOC); /* with our caller in place of us */
    return resized;
}

__attribute__((noinline)) static void free_slowly(void *block, uintptr_t caller) {
    enum heap_state state = heap_map_free((uintptr_t)block, caller, NULL);
    if (state == HEAP_UNRECORDED && (is_early(block) || !allocator_ready()))
        return;
    if (state == HEAP_UNRECORDED && private_code_holds(caller))
        unrecorded_add((uintptr_t)block);
    announce(block, state, caller);
    next.free(block);
}

COMMON __attribute__((noinline)) static void free_any(void *block, uintptr_t caller) {
    uintptr_t start = (uintptr_t)block;
    if (is_known_unrecorded(start, caller) || heap_table_free_small(start, caller) ||
        heap_table_try_free(start, caller))
        next.free(block);
    else
        free_slowly(block, caller);
}

COMMON __attribute__((noinline)) static void free_larger(void *block, uintptr_t caller) {
    if (heap_table_free_medium((uintptr_t)block, caller))
        next.free(block);
    else if (block)
        free_any(block, caller);
}

COMMON FRONT_EXPORT void free(void *block) {
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    if (!is_executables(caller)) {
        if (block)
            free_any(block, heap_caller(caller));
    } else if (LIKELY(heap_table_free_small((uintptr_t)block, caller))) {
        next.free(block);
    } else {
        free_larger(block, caller);
    }
}

static void *(*_Atomic library_new)(size_t size);

COMMON static void *private_new(size_t size) {
    void *block = LIKELY(size - 1 < PRIVATE_MOST_BYTES) ? next.malloc(size) : NULL;
    return LIKELY(block) ? block : library_new(size);
}

COMMON static void private_delete(void *block) {
    if (LIKELY(unrecorded_holds((uintptr_t)block)))
        next.free(block);
    else if (block)
        free_any(block, heap_caller((uintptr_t)__builtin_return_address(0)));
}

void *heap_hooks_private_new(void *fallback) {
    library_new = (void *(*)(size_t))fallback;
    return (void *)private_new;
}

void *heap_hooks_private_delete(void) {
    return (void *)private_delete;
}

FRONT_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = allocator_ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (error == 0)
        record(*block, size, RETURN_SLOT(), HEAP_ALIGNED);
    return error;
}

FRONT_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    return allocator_ready() ? record(next.aligned_alloc(alignment, size), size, RETURN_SLOT(), HEAP_ALIGNED) : NULL;
}

FRONT_EXPORT void *memalign(size_t alignment, size_t size) {
    return allocator_ready() ? record(next.memalign(alignment, size), size, RETURN_SLOT(), HEAP_ALIGNED) : NULL;
}

FRONT_EXPORT void *valloc(size_t size) {
    return allocator_ready() ? record(next.valloc(size), size, RETURN_SLOT(), HEAP_ALIGNED) : NULL;
}

/* A program that asks may use all that it is told of, so the record grows to that. */
FRONT_EXPORT size_t malloc_usable_size(void *block) {
    if (is_early(block) || !allocator_ready())
        return 0;
    size_t usable = next.malloc_usable_size(block);
    struct heap_block recorded;
    if (heap_map_remove((uintptr_t)block, &recorded)) {
        recorded.size = usable;
        heap_map_add(&recorded);
    }
    return usable;
}
