#include "preload/front/heap_check.h"

#include "preload/front/modules.h"
#include "preload/front/next.h"
#include "preload/front/private_code.h"
#include "src/base/alloc.h"
#include "src/base/dynamic.h"
#include "src/base/peek.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <unistd.h>

/* glibc keeps a chunk's size in the word before the block, with flags in the low bits. */
enum { PREVIOUS_IS_IN_USE = 1, IS_MAPPED = 2, CHUNK_FLAGS = 7, WORD = sizeof(size_t) };

enum { MOST_ROUNDING = 64, PAGE_BYTES = 4096 };

/* What the allocator has at a block's start. */
struct room {
    size_t usable; /* 0 if it has no block there */
    size_t most_slack;
};

/* The start of each heap of a thread's arena. They are aligned to their greatest size. */
enum { ARENA_HEAP_BYTES = 64 << 20, MOST_HEADER_BYTES = 64 };

struct arena_heap {
    uintptr_t arena; /* follows the header of the arena's first heap */
    uintptr_t previous;
    size_t size, accessible;
};

static const char *const changing_names[] = {"realloc", "free"};
static const char *const allocating_names[] = {"malloc",        "calloc",   "realloc", "posix_memalign",
                                               "aligned_alloc", "memalign", "valloc",  "pvalloc"};

uintptr_t heap_check_first_break;

static struct {
    /* Null ends each. */
    void *changing[ARRAY_LENGTH(changing_names) + 1];
    void *allocating[ARRAY_LENGTH(allocating_names) + 1];
    size_t (*usable_size)(void *block); /* null if it has none of its own */
    bool is_glibc;
} allocator;

void heap_check_start(void) {
    const char *library = modules_name_at((uintptr_t)next_lookup(RTLD_NEXT, "malloc"));
    void *usable_size = next_lookup(RTLD_NEXT, "malloc_usable_size");
    for (size_t i = 0; i < ARRAY_LENGTH(changing_names); i++)
        allocator.changing[i] = next_lookup(RTLD_NEXT, changing_names[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(allocating_names); i++)
        allocator.allocating[i] = next_lookup(RTLD_NEXT, allocating_names[i]);
    allocator.usable_size = modules_name_at((uintptr_t)usable_size) == library ? usable_size : NULL;
    allocator.is_glibc = modules_name_at((uintptr_t)gnu_get_libc_version()) == library;
}

/* Not through malloc_usable_size, which would follow a stale header wherever it led. */
static struct room room_in_glibc(const struct heap_block *block) {
    size_t header = 0;
    size_t next_header = 0;
    if (!peek(block->start - WORD, &header, WORD))
        return (struct room){0};
    size_t chunk = header & ~(size_t)CHUNK_FLAGS;
    size_t alignment = block->family == HEAP_ALIGNED ? block->start & -block->start : 0;
    if (header & IS_MAPPED)
        return (struct room){chunk - WORD - WORD, PAGE_BYTES + MOST_ROUNDING + alignment};
    bool is_in_use = peek(block->start - WORD + chunk, &next_header, WORD) && (next_header & PREVIOUS_IS_IN_USE);
    return (struct room){is_in_use ? chunk - WORD : 0, MOST_ROUNDING};
}

/* Other allocators round up to a class of sizes. */
static struct room room_in_other(const struct heap_block *block) {
    size_t alignment = block->family == HEAP_ALIGNED ? block->start & -block->start : 0;
    size_t usable = peek_readable(block->start) ? allocator.usable_size((void *)block->start) : 0;
    return (struct room){usable, block->size / 2 + MOST_ROUNDING + alignment};
}

static bool leads_to_any(const struct binding *binding, void *functions) {
    void *target = __atomic_load_n(binding->slot, __ATOMIC_RELAXED);
    for (void **function = functions; *function; function++)
        if (target == *function)
            return true;
    return false;
}

static int bypasses_hooks(struct dl_phdr_info *module, size_t size, void *functions) {
    (void)size;
    return dynamic_each_binding(module, leads_to_any, functions);
}

bool heap_check_overrun(uintptr_t address, size_t extent) {
    struct heap_block block;
    if (!heap_map_find(address, &block) || extent <= block.start + block.size - address)
        return false;
    if (!allocator.usable_size)
        return true;
    struct room room = allocator.is_glibc ? room_in_glibc(&block) : room_in_other(&block);
    bool fits_record = room.usable >= block.size && room.usable - block.size <= room.most_slack;
    bool is_past_slack = extent > block.start + room.usable - address;
    /* A block that grew into its slack looks no different, so there the record stands only if nothing can have. */
    return fits_record && (is_past_slack || !dl_iterate_phdr(bypasses_hooks, allocator.changing));
}

static bool is_in_main_heap(uintptr_t address) {
    return address >= heap_check_first_break && address < (uintptr_t)sbrk(0);
}

static bool is_in_arena(uintptr_t address) {
    struct arena_heap heap;
    size_t offset = address % ARENA_HEAP_BYTES;
    if (!peek(address - offset, &heap, sizeof heap))
        return false;
    size_t header = heap.arena % ARENA_HEAP_BYTES;
    bool has_header = header >= sizeof heap && header <= MOST_HEADER_BYTES && heap.previous % ARENA_HEAP_BYTES == 0;
    bool has_sizes = heap.size <= heap.accessible && heap.accessible <= ARENA_HEAP_BYTES && heap.size % PAGE_BYTES == 0;
    return has_header && has_sizes && offset < heap.accessible;
}

bool heap_check_find_freed(uintptr_t address, struct heap_block *out) {
    if (!allocator.is_glibc || !heap_map_find_freed(address, out))
        return false;
    if (is_in_main_heap(address) || !peek_mapped(address) || is_in_arena(address))
        return true;
    heap_map_forget_freed(out); /* so that the new owner's copies make no system calls */
    return false;
}

/* What glibc writes at the start of a free chunk. In a thread's cache, `back` is a key. */
struct free_chunk {
    size_t previous_size, size;
    uintptr_t forward, back;
};

static bool read_chunk(uintptr_t address, struct free_chunk *out) {
    return peek(address, out, sizeof *out);
}

static bool is_in_a_bin(uintptr_t address, const struct free_chunk *chunk) {
    struct free_chunk next;
    struct free_chunk previous;
    return read_chunk(chunk->forward, &next) && next.back == address && read_chunk(chunk->back, &previous) &&
           previous.forward == address;
}

/* 0 if the cache is off, or this release has no key. */
static uintptr_t cache_key(void) {
    enum { PROBE_BYTES = 200 }; /* too large for a fast bin */
    /* After this the cache has such a block to give, and so has room to take it back. */
    void *volatile first = malloc(PROBE_BYTES);
    free(first);
    volatile uintptr_t *probe = malloc(PROBE_BYTES);
    uintptr_t address = (uintptr_t)probe;
    if (!probe)
        return 0;
    probe[1] = 0;
    free((void *)probe);
    struct free_chunk chunk;
    address -= offsetof(struct free_chunk, forward);
    return read_chunk(address, &chunk) && !is_in_a_bin(address, &chunk) ? chunk.back : 0;
}

bool heap_check_is_still_free(const struct heap_block *block) {
    uintptr_t address = block->start - offsetof(struct free_chunk, forward);
    struct free_chunk chunk;
    if (!private_code_shares_blocks() || !read_chunk(address, &chunk) || chunk.size < block->size)
        return false;
    return chunk.back && (is_in_a_bin(address, &chunk) || chunk.back == cache_key());
}

bool heap_check_sees_all(size_t size) {
    static bool was_bypassed; /* its blocks may outlive the module */
    was_bypassed = was_bypassed || dl_iterate_phdr(bypasses_hooks, allocator.allocating);
    return !was_bypassed && (size > PRIVATE_MOST_BYTES || !private_code_shares_blocks());
}
