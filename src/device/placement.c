#include "src/device/placement.h"

#include "src/base/hash.h"
#include "src/device/execution.h"
#include "src/device/memory.h"

#include <string.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    GUARANTEED_ALIGNMENT = 256,
    LEAST_MARGIN = 64 << 10,
    MOST_MARGIN = 256 << 20,
    THRIFTY_SHARE = 16, /* of a block's size, or of the address space, where there is little to spare */
    MOST_QUARANTINED = 16384,
    MOST_WASTE = 32 << 20,
    WORTH_HUGE_PAGES = 4 << 20,
    MOST_KEPT = 16,
    MOST_KEPT_BYTES = 16 << 20,
};

/* An arena, and the pieces that it has yet to get back. */
struct zone {
    struct arena arena;
    struct arena_piece *quarantine; /* the oldest first */
    size_t count, size, most_size;
};

static struct zone hidden = {.arena.hidden = true};
static struct zone visible;
/* A block with pages of its own can be trapped whole. */
static struct zone paged = {.arena.granule = ARENA_PAGE};
static struct zone addresses = {.arena.has_no_bytes = true, .most_size = 4 * DEVICE_MEMORY_BYTES};
static struct zone spaced = {.arena = {.is_sparse = true, .granule = ARENA_PAGE}, .most_size = 4 * DEVICE_MEMORY_BYTES};
/* For host-visible blocks so small and so many that a page each is too much. Its quarantine stays resident. */
static struct zone crowded = {.arena.granule = GUARANTEED_ALIGNMENT, .most_size = 4 << 20};
static struct arena store = {.granule = CACHE_LINE};

static struct zone *const zones[] = {&hidden, &visible, &paged, &addresses, &spaced, &crowded};

/* Resident bytes that small blocks in `spaced` and `paged` do not use. */
static size_t waste;

/* The store's last freed pieces, which keep their pages: a loop that frees a block soon wants another like it. */
static struct {
    struct arena_piece *pieces; /* the oldest first */
    size_t count, size;
} kept;

static size_t address_limit(void) {
    static size_t limit;
    if (!limit)
        limit = arena_address_limit();
    return limit;
}

static void shrink_quarantine(struct zone *zone, size_t most_size) {
    while (zone->quarantine && (zone->size > most_size || zone->count > MOST_QUARANTINED)) {
        struct arena_piece *piece = zone->quarantine;
        DL_DELETE(zone->quarantine, piece);
        zone->count--;
        zone->size -= piece->size;
        arena_give(&zone->arena, piece);
    }
}

static void quarantine(struct zone *zone, struct arena_piece *piece) {
    DL_APPEND(zone->quarantine, piece);
    zone->count++;
    zone->size += piece->size;
    size_t spare = address_limit() / THRIFTY_SHARE;
    shrink_quarantine(zone, zone->most_size < spare ? zone->most_size : spare);
}

static struct arena_piece *take(struct arena *arena, size_t size) {
    struct arena_piece *piece = arena_take(arena, size);
    if (piece)
        return piece;
    for (size_t i = 0; i < ARRAY_LENGTH(zones); i++)
        shrink_quarantine(zones[i], 0);
    return arena_take(arena, size);
}

static void unkeep(struct arena_piece *piece) {
    DL_DELETE(kept.pieces, piece);
    kept.count--;
    kept.size -= piece->size;
}

static struct arena_piece *store_take(size_t size) {
    struct arena_piece *piece = NULL;
    DL_SEARCH_SCALAR(kept.pieces, piece, size, arena_round_up(size, CACHE_LINE));
    if (!piece)
        return take(&store, size);
    unkeep(piece);
    memset(piece->bytes, 0, piece->size);
    return piece;
}

static void store_give(struct arena_piece *piece) {
    DL_APPEND(kept.pieces, piece);
    kept.count++;
    kept.size += piece->size;
    while (kept.pieces && (kept.count > MOST_KEPT || kept.size > MOST_KEPT_BYTES)) {
        struct arena_piece *oldest = kept.pieces;
        unkeep(oldest);
        arena_give(&store, oldest);
    }
}

static size_t margin_for(size_t size) {
    if (address_limit() != SIZE_MAX)
        return arena_round_up(size / THRIFTY_SHARE + 1, ARENA_PAGE);
    if (size > MOST_MARGIN / 2)
        return MOST_MARGIN;
    return arena_round_up(2 * size, LEAST_MARGIN);
}

/* What a block costs beyond its size by having pages of its own, if that is much. */
static size_t waste_of(size_t size) {
    size_t rest = -size % ARENA_PAGE;
    return rest > size / THRIFTY_SHARE ? rest : 0;
}

static struct zone *zone_for(const struct device_block *block) {
    bool is_visible = memory_is_host_visible(block->kind);
    bool has_own_pages = waste + waste_of(block->size) <= MOST_WASTE;
    if (!device_executes_kernels())
        return !is_visible ? &hidden : has_own_pages ? &paged : &visible;
    if (!is_visible)
        return &addresses;
    return has_own_pages ? &spaced : &crowded;
}

/* The arena is its first member. */
static struct zone *zone_of(const struct arena_piece *piece) {
    return (struct zone *)arena_of(piece);
}

/* The first touch of each small page takes longer than copying it. */
static void advise_huge_pages(unsigned char *bytes, size_t size, int advice) {
    size_t head = -(uintptr_t)bytes % ARENA_PAGE;
    if (size >= WORTH_HUGE_PAGES && device_executes_kernels())
        madvise(bytes + head, (size - head) / ARENA_PAGE * ARENA_PAGE, advice);
}

bool placement_take(struct device_block *block) {
    struct zone *zone = zone_for(block);
    size_t before = zone == &addresses || zone == &spaced ? margin_for(block->size) : 0;
    size_t after = zone == &crowded ? block->size / THRIFTY_SHARE + CACHE_LINE : before;
    block->piece = take(&zone->arena, before + block->size + after);
    if (!block->piece)
        return false;
    block->store = zone == &addresses ? store_take(block->size) : NULL;
    if (zone == &addresses && !block->store) {
        arena_give(&zone->arena, block->piece);
        return false;
    }
    block->address = block->piece->address + before;
    block->bytes = block->store ? block->store->bytes : block->piece->bytes + before;
    waste += zone == &spaced || zone == &paged ? waste_of(block->size) : 0;
    advise_huge_pages(block->bytes, block->size, MADV_HUGEPAGE);
    return true;
}

void placement_give(struct device_block *block) {
    struct zone *zone = zone_of(block->piece);
    if (block->store) {
        advise_huge_pages(block->store->bytes, block->size, MADV_NOHUGEPAGE);
        store_give(block->store);
    } else if (zone == &spaced) {
        advise_huge_pages(block->bytes, block->size, MADV_NOHUGEPAGE);
        madvise(block->piece->bytes, block->piece->size, MADV_DONTNEED);
    }
    waste -= zone == &spaced || zone == &paged ? waste_of(block->size) : 0;
    quarantine(zone, block->piece);
}

bool placement_holds(uintptr_t address) {
    for (size_t i = 0; i < ARRAY_LENGTH(zones); i++)
        if (arena_holds(&zones[i]->arena, address))
            return true;
    return false;
}
