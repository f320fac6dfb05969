/* The heap map's layout, and the common cases of adding and removing, which malloc and free compile in.
 *
 * Blocks are sorted into classes by size, in powers of four. Each class has one entry per granule of the address
 * space, where a granule is as large as its smallest block. So live blocks never share an entry, a block costs at most
 * four of them, and the start of the block around an address is at most four entries back. */
#ifndef PTRGUARD_MEMORY_HEAP_TABLE_H
#define PTRGUARD_MEMORY_HEAP_TABLE_H

#include "src/memory/heap_map.h"

#include <stdatomic.h>

enum {
    ADDRESS_BITS = 47,
    ZONE_BITS = 32,
    REGION_BITS = 22,
    ZONES = 1 << (ADDRESS_BITS - ZONE_BITS),
    REGIONS_PER_ZONE = 1 << (ZONE_BITS - REGION_BITS),

    CLASSES = 14,
    SMALLEST_GRANULE_BITS = 5,
    QUICK_CLASSES = 4,
    GRANULES_PER_BLOCK = 4,
    BLOCK_OVERHEAD = 8, /* glibc's header, which keeps blocks that much further apart */

    OFFSET_BITS = 31, /* those of the largest granule */
    FAMILY_BITS = 3,
    SEAL_SHIFT = ADDRESS_BITS + FAMILY_BITS,
};

#define LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)
#define LARGEST_BLOCK ((UINT64_C(8) << 30) - BLOCK_OVERHEAD)

struct entry {
    _Atomic uint64_t extent; /* size + 1, and the start's low bits; 0 when empty */
    _Atomic uint64_t origin; /* a seal made from the start and size, the family, and the caller */
};

struct region {
    _Atomic uint64_t classes; /* a bit for each class that ever had a block reach into this region */
    void *_Atomic leaves[CLASSES];
};

/* Each is null, or an array of regions. */
extern __attribute__((visibility("hidden"))) void *_Atomic heap_zones[ZONES];

static inline unsigned granule_bits(unsigned size_class) {
    return SMALLEST_GRANULE_BITS + 2 * size_class;
}

static inline unsigned class_of(size_t size) {
    uint64_t span = (size + BLOCK_OVERHEAD - 1) | (UINT64_C(1) << SMALLEST_GRANULE_BITS);
    return ((unsigned)(63 ^ __builtin_clzll(span)) - SMALLEST_GRANULE_BITS) / 2;
}

static inline size_t leaf_index(uintptr_t address, unsigned size_class) {
    return (address & LOW_BITS(REGION_BITS)) >> granule_bits(size_class);
}

static inline struct region *region_find(uintptr_t address) {
    if (address >> ADDRESS_BITS)
        return NULL;
    struct region *zone = atomic_load_explicit(&heap_zones[address >> ZONE_BITS], memory_order_acquire);
    return zone ? &zone[(address >> REGION_BITS) % REGIONS_PER_ZONE] : NULL;
}

static inline struct entry *region_entry(struct region *region, uintptr_t address, unsigned size_class) {
    struct entry *leaf = region ? atomic_load_explicit(&region->leaves[size_class], memory_order_acquire) : NULL;
    return leaf ? &leaf[leaf_index(address, size_class)] : NULL;
}

static inline uint64_t seal_of(uintptr_t start, size_t size) {
    return (start ^ size) << SEAL_SHIFT;
}

static inline void entry_write(struct entry *entry, struct heap_block block) {
    uint64_t origin = seal_of(block.start, block.size) | (uint64_t)block.family << ADDRESS_BITS |
                      (block.caller & LOW_BITS(ADDRESS_BITS));
    uint64_t extent = (block.size + 1) << OFFSET_BITS | (block.start & LOW_BITS(OFFSET_BITS));
    atomic_store_explicit(&entry->origin, origin, memory_order_relaxed);
    atomic_store_explicit(&entry->extent, extent, memory_order_release);
}

static inline bool entry_starts_at(struct entry *entry, uintptr_t start) {
    uint64_t extent = entry ? atomic_load_explicit(&entry->extent, memory_order_relaxed) : 0;
    return extent && ((extent ^ start) & LOW_BITS(OFFSET_BITS)) == 0;
}

/* Needs no atomic exchange: only a colliding block can be written meanwhile, and that is then merely forgotten. */
static inline void entry_clear(struct entry *entry) {
    atomic_store_explicit(&entry->extent, 0, memory_order_relaxed);
}

/* If this returns false, heap_map_add must do it. */
static inline bool heap_table_try_add(struct heap_block block) {
    if ((block.size | ((block.start & LOW_BITS(REGION_BITS)) + block.size)) >> REGION_BITS)
        return false;
    struct entry *entry = region_entry(region_find(block.start), block.start, class_of(block.size));
    if (entry)
        entry_write(entry, block);
    return entry != NULL;
}

/* If this returns false, heap_map_remove may still find the block. */
static inline bool heap_table_try_remove(uintptr_t start) {
    struct region *region = region_find(start);
#ifdef __OPTIMIZE__
#pragma GCC unroll 4
#endif
    for (unsigned size_class = 0; region && size_class < QUICK_CLASSES; size_class++) {
        struct entry *entry = region_entry(region, start, size_class);
        if (entry_starts_at(entry, start)) {
            entry_clear(entry);
            return true;
        }
    }
    return false;
}

#endif
