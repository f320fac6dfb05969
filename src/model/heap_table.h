/* The heap map's layout, and the common cases of adding and removing, which malloc and free compile in.
 *
 * Blocks are sorted into classes by size. Each class has one entry per granule of the address space, where a granule
 * is as large as its smallest block. So live blocks never share an entry, a block costs at most 64 bytes of them, and
 * the start of the block around an address is only a few entries back. Class 0 has entries of one word and takes in
 * four blocks out of five, so that most frees touch one cache line. The others go up in powers of four. */
#ifndef PTRGUARD_MODEL_HEAP_TABLE_H
#define PTRGUARD_MODEL_HEAP_TABLE_H

#include "src/base/frequency.h"
#include "src/model/heap_map.h"

#include <stdatomic.h>

enum {
    ADDRESS_BITS = 47,
    ZONE_BITS = 32,
    REGION_BITS = 22,
    ZONES = 1 << (ADDRESS_BITS - ZONE_BITS),
    REGIONS_PER_ZONE = 1 << (ZONE_BITS - REGION_BITS),

    CLASSES = 13,
    QUICK_CLASSES = 4,
    SMALL_GRANULE_BITS = 5,
    SMALL_SIZE_BITS = 8,
    SMALL_WAYS = 4096,
    WAY_CLASSES = 2,
    BLOCK_OVERHEAD = 8, /* glibc's header, which keeps blocks that much further apart */
    SMALL_MOST_BYTES = (1 << SMALL_SIZE_BITS) - BLOCK_OVERHEAD,
    MEDIUM_MOST_BYTES = (4 << SMALL_SIZE_BITS) - BLOCK_OVERHEAD,

    OFFSET_BITS = 30, /* those of the largest granule */
    FAMILY_BITS = 3,
    ORIGIN_BITS = ADDRESS_BITS + FAMILY_BITS,
};

#define LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)
#define LARGEST_BLOCK ((UINT64_C(8) << 30) - BLOCK_OVERHEAD)

/* An entry's first word is 0 when it is empty. From the low bits up:
 *   class 0   the start's offset in its granule, size + 1, the caller, the family
 *   others    the start's low bits, size + 1; then the caller, the family, and a seal made from the start and size
 * Its top bit keeps free off the quick path: the block is freed already if its family says so, and otherwise watched.
 */
#define SET_ASIDE (UINT64_C(1) << 63)
typedef _Atomic uint64_t entry_word;

struct region {
    _Atomic uint64_t classes; /* a bit for each class that ever had a block reach into this region */
    void *_Atomic leaves[CLASSES];
};

/* Each is null, or an array of regions. */
extern __attribute__((visibility("hidden"))) void *_Atomic heap_zones[ZONES];

/* A way straight to the entries of class 0 or 1, for the first region that takes each slot. */
struct small_way {
    _Atomic uintptr_t region_end; /* its last address; set after `origin` */
    _Atomic uintptr_t origin;     /* where the entry of address 0 would be */
};

extern __attribute__((visibility("hidden"))) struct small_way heap_small_ways[WAY_CLASSES][SMALL_WAYS];

static inline unsigned granule_bits(unsigned size_class) {
    return size_class ? SMALL_SIZE_BITS - 2 + 2 * size_class : SMALL_GRANULE_BITS;
}

static inline unsigned offset_bits(unsigned size_class) {
    return size_class ? OFFSET_BITS : SMALL_GRANULE_BITS;
}

static inline size_t entry_words(unsigned size_class) {
    return size_class ? 2 : 1;
}

static inline unsigned class_of(size_t size) {
    uint64_t span = size + BLOCK_OVERHEAD - 1;
    if (span >> SMALL_SIZE_BITS == 0)
        return 0;
    unsigned size_class = 1 + ((unsigned)(63 ^ __builtin_clzll(span)) - SMALL_SIZE_BITS) / 2;
    return size_class < CLASSES ? size_class : CLASSES - 1;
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

static inline entry_word *region_entry(struct region *region, uintptr_t address, unsigned size_class) {
    entry_word *leaf = region ? atomic_load_explicit(&region->leaves[size_class], memory_order_acquire) : NULL;
    return leaf ? &leaf[leaf_index(address, size_class) * entry_words(size_class)] : NULL;
}

static inline struct small_way *small_way_for(uintptr_t address, unsigned size_class) {
    return &heap_small_ways[size_class][(address >> REGION_BITS) % SMALL_WAYS];
}

static inline bool small_way_reaches(const struct small_way *way, uintptr_t address) {
    return atomic_load_explicit(&way->region_end, memory_order_acquire) == (address | LOW_BITS(REGION_BITS));
}

static inline uintptr_t small_way_offset(uintptr_t address, unsigned size_class) {
    return (address >> granule_bits(size_class)) * entry_words(size_class) * sizeof(entry_word);
}

static inline entry_word *small_way_entry(const struct small_way *way, uintptr_t address, unsigned size_class) {
    return (entry_word *)(atomic_load_explicit(&way->origin, memory_order_relaxed) +
                          small_way_offset(address, size_class));
}

static inline uint64_t seal_of(uintptr_t start, size_t size) {
    return (start ^ size) << ORIGIN_BITS;
}

/* What an entry has room for. Every caller that is given to the functions below must be no more than this. */
static inline uintptr_t heap_caller(uintptr_t return_address) {
    return return_address & LOW_BITS(ADDRESS_BITS);
}

static inline uint64_t origin_of(uintptr_t caller, enum heap_family family) {
    return (uint64_t)family << ADDRESS_BITS | caller;
}

static inline void entry_write(entry_word *entry, unsigned size_class, struct heap_block block) {
    unsigned shift = offset_bits(size_class);
    uint64_t origin = origin_of(block.caller, block.family);
    uint64_t first = (block.size + 1) << shift | (block.start & LOW_BITS(shift));
    if (size_class)
        atomic_store_explicit(&entry[1], origin | seal_of(block.start, block.size), memory_order_relaxed);
    else
        first |= origin << (shift + SMALL_SIZE_BITS);
    atomic_store_explicit(entry, first, memory_order_release);
}

static inline uint64_t entry_first(entry_word *entry) {
    return entry ? atomic_load_explicit(entry, memory_order_relaxed) : 0;
}

static inline bool word_starts_at(uint64_t first, unsigned size_class, uintptr_t start) {
    return first && ((first ^ start) & LOW_BITS(offset_bits(size_class))) == 0;
}

/* Needs no atomic exchange: only a colliding block can be written meanwhile, and that is then merely forgotten. */
static inline void entry_mark_freed(entry_word *entry, unsigned size_class, uint64_t first, uintptr_t caller) {
    enum { SMALL_ORIGIN_SHIFT = SMALL_GRANULE_BITS + SMALL_SIZE_BITS };
    uint64_t origin = origin_of(caller, HEAP_FREED);
    if (size_class)
        atomic_store_explicit(&entry[1], (entry_first(&entry[1]) & ~LOW_BITS(ORIGIN_BITS)) | origin,
                              memory_order_relaxed);
    else
        first = (first & LOW_BITS(SMALL_ORIGIN_SHIFT)) | origin << SMALL_ORIGIN_SHIFT;
    atomic_store_explicit(entry, first | SET_ASIDE, memory_order_release);
}

static inline bool class_try_add(unsigned size_class, struct heap_block block) {
    entry_word *entry = region_entry(region_find(block.start), block.start, size_class);
    if (entry)
        entry_write(entry, size_class, block);
    return entry != NULL;
}

static inline bool small_way_add(unsigned size_class, struct heap_block block) {
    const struct small_way *way = small_way_for(block.start, size_class);
    if (!LIKELY(small_way_reaches(way, block.start + block.size)))
        return false;
    entry_write(small_way_entry(way, block.start, size_class), size_class, block);
    return true;
}

static inline bool small_way_free(unsigned size_class, uintptr_t start, uintptr_t caller) {
    const struct small_way *way = small_way_for(start, size_class);
    if (!LIKELY(small_way_reaches(way, start)))
        return false;
    entry_word *entry = small_way_entry(way, start, size_class);
    uint64_t first = atomic_load_explicit(entry, memory_order_relaxed);
    if (!LIKELY((int64_t)first > 0) || !LIKELY(word_starts_at(first, size_class, start))) /* SET_ASIDE is its sign */
        return false;
    entry_mark_freed(entry, size_class, first, caller);
    return true;
}

/* These four are the quickest, and return false for null or for anything that they cannot do. */
static inline bool heap_table_add_small(struct heap_block block) {
    return LIKELY(block.size <= SMALL_MOST_BYTES) && small_way_add(0, block);
}

static inline bool heap_table_add_medium(struct heap_block block) {
    return block.size > SMALL_MOST_BYTES && block.size <= MEDIUM_MOST_BYTES && small_way_add(1, block);
}

static inline bool heap_table_free_small(uintptr_t start, uintptr_t caller) {
    return small_way_free(0, start, caller);
}

static inline bool heap_table_free_medium(uintptr_t start, uintptr_t caller) {
    return small_way_free(1, start, caller);
}

/* If this returns false, heap_map_add must do it. */
__attribute__((always_inline)) static inline bool heap_table_try_add(struct heap_block block) {
    if ((block.size | ((block.start & LOW_BITS(REGION_BITS)) + block.size)) >> REGION_BITS)
        return false;
    unsigned size_class = class_of(block.size);
    /* Written twice, so that the commonest class has its shifts worked out at compile time. */
    return size_class == 0 ? class_try_add(0, block) : class_try_add(size_class, block);
}

/* If this returns false, heap_map_free may still find the block. */
static inline bool heap_table_try_free(uintptr_t start, uintptr_t caller) {
    struct region *region = region_find(start);
#ifdef __OPTIMIZE__
#pragma GCC unroll 4
#endif
    for (unsigned size_class = 0; region && size_class < QUICK_CLASSES; size_class++) {
        entry_word *entry = region_entry(region, start, size_class);
        uint64_t first = entry_first(entry);
        if (!(first & SET_ASIDE) && word_starts_at(first, size_class, start)) {
            entry_mark_freed(entry, size_class, first, caller);
            return true;
        }
    }
    return false;
}

#endif
