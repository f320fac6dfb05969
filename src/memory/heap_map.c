/* Blocks are sorted into classes by size, in powers of four. Each class has one entry per granule of the address
 * space, where a granule is as large as its smallest block. So live blocks never share an entry, a block costs at most
 * four of them, and the start of the block around an address is at most four entries back. */
#include "src/memory/heap_map.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    ADDRESS_BITS = 47,
    ZONE_BITS = 32,
    REGION_BITS = 22,
    ZONES = 1 << (ADDRESS_BITS - ZONE_BITS),
    REGIONS_PER_ZONE = 1 << (ZONE_BITS - REGION_BITS),

    CLASSES = 14,
    SMALLEST_GRANULE_BITS = 5,
    GRANULES_PER_BLOCK = 4,
    BLOCK_OVERHEAD = 8, /* glibc's header, which keeps blocks that much further apart */

    OFFSET_BITS = 31,
    FAMILY_BITS = 3,
    SEAL_SHIFT = ADDRESS_BITS + FAMILY_BITS,

    CHUNK_BYTES = 8 << 20,
    CACHE_LINE = 64,
};

#define LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)
#define LARGEST_BLOCK ((UINT64_C(8) << 30) - BLOCK_OVERHEAD)

struct entry {
    _Atomic uint64_t extent; /* size + 1, and the start's offset in the granule; 0 when empty */
    _Atomic uint64_t origin; /* a seal made from the extent, the family, and the caller */
};

struct region {
    _Atomic uint64_t classes; /* a bit for each class that ever had a block reach into this region */
    void *_Atomic leaves[CLASSES];
};

struct chunk {
    _Atomic size_t used;
};

static void *_Atomic zones[ZONES];
static struct chunk *_Atomic current_chunk;

static struct chunk *chunk_map(void) {
    int saved_errno = errno;
    void *memory = mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct chunk *chunk = memory == MAP_FAILED ? NULL : memory;
    if (chunk) {
        madvise(chunk, CHUNK_BYTES, MADV_NOHUGEPAGE); /* the tables are sparse */
        atomic_init(&chunk->used, CACHE_LINE);
    }
    errno = saved_errno;
    return chunk;
}

/* Zeroed memory that is never given back. Tables share mappings, since a process may only have so many. */
static void *table_allocate(size_t bytes) {
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    for (;;) {
        struct chunk *chunk = atomic_load(&current_chunk);
        size_t offset = chunk ? atomic_fetch_add(&chunk->used, bytes) : CHUNK_BYTES;
        if (offset + bytes <= CHUNK_BYTES)
            return (char *)chunk + offset;
        struct chunk *fresh = chunk_map();
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&current_chunk, &chunk, fresh))
            munmap(fresh, CHUNK_BYTES);
    }
}

static void *table_ensure(void *_Atomic *slot, size_t bytes) {
    void *table = atomic_load(slot);
    if (table)
        return table;
    void *fresh = table_allocate(bytes);
    return atomic_compare_exchange_strong(slot, &table, fresh) ? fresh : table;
}

static inline unsigned granule_bits(unsigned size_class) {
    return SMALLEST_GRANULE_BITS + 2 * size_class;
}

static inline unsigned class_of(size_t size) {
    uint64_t span = (size + BLOCK_OVERHEAD - 1) | (UINT64_C(1) << SMALLEST_GRANULE_BITS);
    return ((unsigned)(63 ^ __builtin_clzll(span)) - SMALLEST_GRANULE_BITS) / 2;
}

static inline uintptr_t granule_of(uintptr_t address, unsigned size_class) {
    return address & ~LOW_BITS(granule_bits(size_class));
}

static inline size_t leaf_index(uintptr_t address, unsigned size_class) {
    return (address & LOW_BITS(REGION_BITS)) >> granule_bits(size_class);
}

static size_t leaf_length(unsigned size_class) {
    return leaf_index(UINTPTR_MAX, size_class) + 1;
}

static inline struct region *region_find(uintptr_t address) {
    if (address >> ADDRESS_BITS)
        return NULL;
    struct region *zone = atomic_load_explicit(&zones[address >> ZONE_BITS], memory_order_acquire);
    return zone ? &zone[(address >> REGION_BITS) % REGIONS_PER_ZONE] : NULL;
}

static struct region *region_ensure(uintptr_t address) {
    table_ensure(&zones[address >> ZONE_BITS], REGIONS_PER_ZONE * sizeof(struct region));
    return region_find(address);
}

static inline uint64_t region_classes(struct region *region) {
    return region ? atomic_load_explicit(&region->classes, memory_order_relaxed) : 0;
}

static inline struct entry *region_entry(struct region *region, uintptr_t address, unsigned size_class) {
    struct entry *leaf = region ? atomic_load_explicit(&region->leaves[size_class], memory_order_acquire) : NULL;
    return leaf ? &leaf[leaf_index(address, size_class)] : NULL;
}

static inline uint64_t seal_of(uint64_t extent) {
    return (extent ^ (extent >> (OFFSET_BITS - SMALLEST_GRANULE_BITS))) << SEAL_SHIFT;
}

static inline void entry_write(struct entry *entry, const struct heap_block *block, unsigned size_class) {
    uint64_t extent = (block->size + 1) << OFFSET_BITS | (block->start & LOW_BITS(granule_bits(size_class)));
    uint64_t origin = (uint64_t)block->family << ADDRESS_BITS | (block->caller & LOW_BITS(ADDRESS_BITS));
    atomic_store_explicit(&entry->origin, seal_of(extent) | origin, memory_order_relaxed);
    atomic_store_explicit(&entry->extent, extent, memory_order_release);
}

/* False if it is empty, or if a race left it with halves of two blocks. */
static bool entry_read(struct entry *entry, uintptr_t granule, struct heap_block *out) {
    uint64_t extent = atomic_load_explicit(&entry->extent, memory_order_acquire);
    if (!extent)
        return false;
    uint64_t origin = atomic_load_explicit(&entry->origin, memory_order_acquire);
    if ((origin & ~LOW_BITS(SEAL_SHIFT)) != seal_of(extent) ||
        atomic_load_explicit(&entry->extent, memory_order_relaxed) != extent)
        return false;
    *out = (struct heap_block){
        .start = granule + (extent & LOW_BITS(OFFSET_BITS)),
        .size = (extent >> OFFSET_BITS) - 1,
        .caller = origin & LOW_BITS(ADDRESS_BITS),
        .family = (enum heap_family)((origin >> ADDRESS_BITS) & LOW_BITS(FAMILY_BITS)),
    };
    return true;
}

/* For the first block of its class in a region, and for one that spans regions. */
__attribute__((noinline)) static void add_with_tables(const struct heap_block *block) {
    uintptr_t end = block->start + block->size;
    if (block->size > LARGEST_BLOCK || (block->start | end) >> ADDRESS_BITS)
        return;
    unsigned size_class = class_of(block->size);
    for (uintptr_t at = block->start & ~LOW_BITS(REGION_BITS); at <= end; at += UINT64_C(1) << REGION_BITS) {
        struct region *region = region_ensure(at);
        if (!region)
            return;
        if (!(region_classes(region) >> size_class & 1))
            atomic_fetch_or(&region->classes, UINT64_C(1) << size_class);
    }
    uintptr_t granule = granule_of(block->start, size_class);
    struct region *home = region_ensure(granule);
    if (home && table_ensure(&home->leaves[size_class], leaf_length(size_class) * sizeof(struct entry)))
        entry_write(region_entry(home, granule, size_class), block, size_class);
}

void heap_map_add(const struct heap_block *block) {
    if (((block->start & LOW_BITS(REGION_BITS)) + block->size) >> REGION_BITS == 0 && block->size <= LARGEST_BLOCK) {
        unsigned size_class = class_of(block->size);
        struct entry *entry = region_entry(region_find(block->start), block->start, size_class);
        if (entry) {
            entry_write(entry, block, size_class);
            return;
        }
    }
    add_with_tables(block);
}

/* Needs no atomic exchange: only a colliding block can be written meanwhile, and that is then merely forgotten. */
bool heap_map_remove(uintptr_t start, struct heap_block *removed) {
    struct region *region = region_find(start);
    for (uint64_t classes = region_classes(region); classes; classes &= classes - 1) {
        unsigned size_class = (unsigned)__builtin_ctzll(classes);
        uintptr_t granule = granule_of(start, size_class);
        struct region *home = granule_bits(size_class) <= REGION_BITS ? region : region_find(granule);
        struct entry *entry = region_entry(home, granule, size_class);
        uint64_t extent = entry ? atomic_load_explicit(&entry->extent, memory_order_relaxed) : 0;
        if (!extent || (extent & LOW_BITS(OFFSET_BITS)) != start - granule)
            continue;
        bool known = !removed || (entry_read(entry, granule, removed) && removed->start == start);
        atomic_store_explicit(&entry->extent, 0, memory_order_relaxed);
        return known;
    }
    return false;
}

/* Counts the blocks of one class that contain `address`, and stores one of them. */
static unsigned class_search(uintptr_t address, unsigned size_class, struct heap_block *out) {
    unsigned matches = 0;
    uintptr_t granule = granule_of(address, size_class);
    for (int step = 0; step <= GRANULES_PER_BLOCK; step++, granule -= UINT64_C(1) << granule_bits(size_class)) {
        struct entry *entry = region_entry(region_find(granule), granule, size_class);
        struct heap_block block;
        if (entry && entry_read(entry, granule, &block) &&
            (address - block.start < block.size || address == block.start)) {
            *out = block;
            matches++;
        }
    }
    return matches;
}

bool heap_map_find(uintptr_t address, struct heap_block *out) {
    unsigned matches = 0;
    struct heap_block block;
    for (uint64_t classes = region_classes(region_find(address)); classes; classes &= classes - 1)
        matches += class_search(address, (unsigned)__builtin_ctzll(classes), &block);
    if (matches == 1)
        *out = block;
    return matches == 1;
}

static bool region_each(uintptr_t base, bool (*visit)(const struct heap_block *block, void *context), void *context) {
    for (unsigned size_class = 0; size_class < CLASSES; size_class++) {
        struct entry *leaf = region_entry(region_find(base), base, size_class);
        size_t length = leaf ? leaf_length(size_class) : 0;
        for (size_t i = 0; i < length; i++) {
            struct heap_block block;
            if (entry_read(&leaf[i], base + (i << granule_bits(size_class)), &block) && visit(&block, context))
                return true;
        }
    }
    return false;
}

bool heap_map_each(bool (*visit)(const struct heap_block *block, void *context), void *context) {
    for (uintptr_t zone = 0; zone < ZONES; zone++) {
        if (!atomic_load(&zones[zone]))
            continue;
        for (uintptr_t region = 0; region < REGIONS_PER_ZONE; region++)
            if (region_each(zone << ZONE_BITS | region << REGION_BITS, visit, context))
                return true;
    }
    return false;
}
