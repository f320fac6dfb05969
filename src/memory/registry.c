#include "src/memory/registry.h"

#include "src/base/hash.h"
#include "src/memory/contents.h"

#include <search.h>
#include <stdlib.h>

enum { RECENT_SLOTS = 1024, ALIGNMENT_BITS = 8 };

/* Disjoint ranges in a balanced tree, and in a list by age. */
struct ranges {
    void *tree;
    struct allocation *list;
    size_t count;
};

static struct ranges live, freed, symbols;
static uint64_t frees;
static bool history_is_full;
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;

/* Programs pass the same few pointers again and again, so these spare the descent through a large tree. */
static struct allocation *recent[RECENT_SLOTS];

static struct allocation **recent_slot(uintptr_t address) {
    return &recent[((address >> ALIGNMENT_BITS) * 0x9E3779B97F4A7C15U >> 32) % RECENT_SLOTS];
}

static int compare_ranges(const void *left, const void *right) {
    const struct allocation *a = left;
    const struct allocation *b = right;
    if (a->start < b->start)
        return b->start - a->start >= a->size ? -1 : 0;
    return a->start - b->start >= b->size ? 1 : 0;
}

static struct allocation *overlapping(struct ranges *ranges, uintptr_t start, size_t size) {
    struct allocation key;
    key.start = start;
    key.size = size;
    struct allocation **node = tfind(&key, &ranges->tree, compare_ranges);
    return node ? *node : NULL;
}

static void insert(struct ranges *ranges, struct allocation *allocation) {
    if (!tsearch(allocation, &ranges->tree, compare_ranges))
        alloc_failed();
    DL_APPEND(ranges->list, allocation);
    ranges->count++;
}

static void take_out(struct ranges *ranges, struct allocation *allocation) {
    tdelete(allocation, &ranges->tree, compare_ranges);
    DL_DELETE(ranges->list, allocation);
    ranges->count--;
    if (*recent_slot(allocation->start) == allocation)
        *recent_slot(allocation->start) = NULL;
}

static void discard(struct ranges *ranges, struct allocation *allocation) {
    take_out(ranges, allocation);
    contents_drop(allocation);
    free(allocation);
}

static void discard_overlapping(struct ranges *ranges, uintptr_t start, size_t size) {
    for (struct allocation *old; (old = overlapping(ranges, start, size));)
        discard(ranges, old);
}

void registry_forget_range(uintptr_t start, size_t size) {
    discard_overlapping(&live, start, size);
    discard_overlapping(&freed, start, size);
}

struct allocation *registry_add(const struct allocation *allocation) {
    registry_forget_range(allocation->start, allocation->size);
    struct allocation *added = alloc_copy(allocation, sizeof *allocation);
    insert(&live, added);
    if (added->start < lowest)
        lowest = added->start;
    if (added->start + added->size > highest)
        highest = added->start + added->size;
    return added;
}

bool registry_may_hold(uintptr_t address) {
    return address >= lowest && address < highest;
}

struct allocation *registry_live_at(uintptr_t address) {
    if (!registry_may_hold(address))
        return NULL;
    struct allocation **slot = recent_slot(address);
    if (*slot && (*slot)->start == address)
        return *slot;
    struct allocation *found = overlapping(&live, address, 1);
    if (found && found->start == address)
        *slot = found;
    return found;
}

struct allocation *registry_freed_at(uintptr_t address) {
    return registry_may_hold(address) ? overlapping(&freed, address, 1) : NULL;
}

void registry_free(struct allocation *allocation, const char *call, stack_id stack) {
    take_out(&live, allocation);
    contents_drop(allocation);
    allocation->freed_by = call;
    allocation->freed_at = stack;
    insert(&freed, allocation);
    frees++;
    if (freed.count > REGISTRY_MOST_FREED) {
        history_is_full = true;
        discard(&freed, freed.list);
    }
}

void registry_undo_free(struct allocation *allocation) {
    take_out(&freed, allocation);
    allocation->freed_by = NULL;
    allocation->freed_at = 0;
    insert(&live, allocation);
}

void registry_forget(struct allocation *allocation) {
    discard(allocation->freed_by ? &freed : &live, allocation);
}

struct allocation *registry_oldest(void) {
    return live.list;
}

uint64_t registry_frees(void) {
    return frees;
}

bool registry_history_is_full(void) {
    return history_is_full;
}

struct allocation *registry_symbol(uintptr_t shadow, size_t size) {
    struct allocation *symbol = overlapping(&symbols, shadow, 1);
    if (symbol && symbol->start == shadow && symbol->size == size)
        return symbol;
    discard_overlapping(&symbols, shadow, size);
    symbol = alloc_zeroed(1, sizeof *symbol);
    *symbol = (struct allocation){.start = shadow, .size = size, .kind = MEMORY_SYMBOL, .exposed = true};
    insert(&symbols, symbol);
    return symbol;
}

struct allocation *registry_symbols(void) {
    return symbols.list;
}
