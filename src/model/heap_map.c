#include "src/model/heap_map.h"

#include "src/model/heap_table.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 8 << 20, CACHE_LINE = 64 };

struct chunk {
    _Atomic size_t used;
};

void *_Atomic heap_zones[ZONES];
struct small_way heap_small_ways[WAY_CLASSES][SMALL_WAYS];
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

static inline uintptr_t granule_of(uintptr_t address, unsigned size_class) {
    return address & ~LOW_BITS(granule_bits(size_class));
}

static size_t leaf_length(unsigned size_class) {
    return leaf_index(UINTPTR_MAX, size_class) + 1;
}

static int most_granules(unsigned size_class) {
    return size_class == 0 || size_class == CLASSES - 1 ? 8 : 4;
}

static struct region *region_ensure(uintptr_t address) {
    table_ensure(&heap_zones[address >> ZONE_BITS], REGIONS_PER_ZONE * sizeof(struct region));
    return region_find(address);
}

static inline uint64_t region_classes(struct region *region) {
    return region ? atomic_load_explicit(&region->classes, memory_order_relaxed) : 0;
}

/* False if it is empty, or if a race left it with halves of two blocks. */
static bool entry_read(entry_word *entry, unsigned size_class, uintptr_t granule, struct heap_block *out) {
    uint64_t first = atomic_load_explicit(entry, memory_order_acquire);
    if (!first)
        return false;
    unsigned shift = offset_bits(size_class);
    uint64_t origin =
        size_class ? atomic_load_explicit(&entry[1], memory_order_acquire) : first >> (shift + SMALL_SIZE_BITS);
    *out = (struct heap_block){
        .start = (granule & ~LOW_BITS(shift)) | (first & LOW_BITS(shift)),
        .size = (size_class ? (first & ~SET_ASIDE) >> shift : first >> shift & LOW_BITS(SMALL_SIZE_BITS)) - 1,
        .caller = origin & LOW_BITS(ADDRESS_BITS),
        .family = (enum heap_family)((origin >> ADDRESS_BITS) & LOW_BITS(FAMILY_BITS)),
    };
    return size_class == 0 || ((origin & ~LOW_BITS(ORIGIN_BITS)) == seal_of(out->start, out->size) &&
                               atomic_load_explicit(entry, memory_order_relaxed) == first);
}

/* Null lies in region 0, which therefore has none. */
static void open_small_way(uintptr_t address, unsigned size_class, entry_word *entry) {
    struct small_way *way = small_way_for(address, size_class);
    uintptr_t origin = (uintptr_t)entry - small_way_offset(address, size_class);
    if (address >> REGION_BITS && origin && atomic_compare_exchange_strong(&way->origin, &(uintptr_t){0}, origin))
        way->region_end = address | LOW_BITS(REGION_BITS);
}

void heap_map_add(const struct heap_block *block) {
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
    size_t leaf_bytes = leaf_length(size_class) * entry_words(size_class) * sizeof(entry_word);
    if (!home || !table_ensure(&home->leaves[size_class], leaf_bytes))
        return;
    entry_word *entry = region_entry(home, granule, size_class);
    entry_write(entry, size_class,
                (struct heap_block){block->start, block->size, heap_caller(block->caller), block->family});
    if (size_class < WAY_CLASSES)
        open_small_way(granule, size_class, entry);
}

struct found_entry {
    entry_word *word; /* null if there is none */
    uint64_t first;
    unsigned size_class;
    struct heap_block block;
};

static struct found_entry entry_starting_at(uintptr_t start, bool is_freed) {
    struct found_entry found = {0};
    struct region *region = region_find(start);
    for (uint64_t classes = region_classes(region); classes; classes &= classes - 1) {
        found.size_class = (unsigned)__builtin_ctzll(classes);
        uintptr_t granule = granule_of(start, found.size_class);
        struct region *home = granule_bits(found.size_class) <= REGION_BITS ? region : region_find(granule);
        found.word = region_entry(home, granule, found.size_class);
        found.first = entry_first(found.word);
        if (word_starts_at(found.first, found.size_class, start) &&
            entry_read(found.word, found.size_class, granule, &found.block) &&
            (found.block.family == HEAP_FREED) == is_freed)
            return found;
    }
    return (struct found_entry){0};
}

bool heap_map_remove(uintptr_t start, struct heap_block *removed) {
    struct found_entry found = entry_starting_at(start, false);
    if (!found.word)
        return false;
    if (removed)
        *removed = found.block;
    atomic_store_explicit(found.word, 0, memory_order_relaxed);
    return true;
}

enum heap_state heap_map_free(uintptr_t start, uintptr_t caller, struct heap_block *removed) {
    struct found_entry found = entry_starting_at(start, false);
    if (!found.word)
        return HEAP_UNRECORDED;
    if (removed)
        *removed = found.block;
    entry_mark_freed(found.word, found.size_class, found.first, heap_caller(caller));
    return found.first & SET_ASIDE ? HEAP_WATCHED : HEAP_RECORDED;
}

void heap_map_watch(uintptr_t start) {
    struct found_entry found = entry_starting_at(start, false);
    if (found.word)
        atomic_compare_exchange_strong(found.word, &found.first, found.first | SET_ASIDE);
}

void heap_map_forget_freed(const struct heap_block *block) {
    struct found_entry found = entry_starting_at(block->start, true);
    if (found.word)
        atomic_compare_exchange_strong(found.word, &found.first, 0);
}

/* The blocks that contain an address. */
struct matches {
    unsigned live_count;
    struct heap_block live, freed;
};

static void class_search(uintptr_t address, unsigned size_class, struct matches *matches) {
    uintptr_t granule = granule_of(address, size_class);
    for (int step = 0; step <= most_granules(size_class); step++, granule -= UINT64_C(1) << granule_bits(size_class)) {
        entry_word *entry = region_entry(region_find(granule), granule, size_class);
        struct heap_block block;
        if (!entry || !entry_read(entry, size_class, granule, &block) ||
            (address - block.start >= block.size && address != block.start))
            continue;
        if (block.family != HEAP_FREED) {
            matches->live = block;
            matches->live_count++;
        } else if (block.start == address || matches->freed.start != address) {
            matches->freed = block;
        }
    }
}

static void search(uintptr_t address, struct matches *matches) {
    matches->live_count = 0;
    matches->freed.start = 0;
    for (uint64_t classes = region_classes(region_find(address)); classes; classes &= classes - 1)
        class_search(address, (unsigned)__builtin_ctzll(classes), matches);
}

bool heap_map_find(uintptr_t address, struct heap_block *out) {
    struct matches matches;
    search(address, &matches);
    if (matches.live_count == 1)
        *out = matches.live;
    return matches.live_count == 1;
}

bool heap_map_find_freed(uintptr_t address, struct heap_block *out) {
    struct matches matches;
    search(address, &matches);
    bool is_freed = !matches.live_count && matches.freed.start;
    if (is_freed)
        *out = matches.freed;
    return is_freed;
}

static bool region_each(uintptr_t base, bool (*visit)(const struct heap_block *block, void *context), void *context) {
    for (unsigned size_class = 0; size_class < CLASSES; size_class++) {
        entry_word *leaf = region_entry(region_find(base), base, size_class);
        size_t length = leaf ? leaf_length(size_class) : 0;
        for (size_t i = 0; i < length; i++) {
            struct heap_block block;
            if (entry_read(&leaf[i * entry_words(size_class)], size_class, base + (i << granule_bits(size_class)),
                           &block) &&
                block.family != HEAP_FREED && visit(&block, context))
                return true;
        }
    }
    return false;
}

bool heap_map_each(bool (*visit)(const struct heap_block *block, void *context), void *context) {
    for (uintptr_t zone = 0; zone < ZONES; zone++) {
        if (!atomic_load(&heap_zones[zone]))
            continue;
        for (uintptr_t region = 0; region < REGIONS_PER_ZONE; region++)
            if (region_each(zone << ZONE_BITS | region << REGION_BITS, visit, context))
                return true;
    }
    return false;
}
