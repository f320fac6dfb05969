#include "src/rehearse/rehearsal_cache.h"

#include "src/base/alloc.h"
#include "src/model/bias.h"
#include "src/model/catalog.h"
#include "src/model/contents.h"
#include "src/site/program/demangle.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), REMEMBERED = 4, FREE_REHEARSALS = 64 };

/* A host pointer plus an index stays near it; a pointer that was biased on purpose is far from what it names. */
#define MOST_OFFSET ((uintptr_t)1 << 36)

struct remembered {
    uint64_t suspects; /* a hash of which they are */
    uint64_t inputs;   /* and of all else that the outcome depends on */
    struct rehearsal_result result;
};

struct rehearsal_cache {
    bool has_code;
    uint64_t misses;
    size_t count;
    struct remembered entries[];
};

static uint64_t rehearsals;

uint64_t kernel_rehearsals(void) {
    return rehearsals;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static bool is_left_alone(const struct accesses *accesses, const struct allocation *holder) {
    if (!accesses || accesses->may_write_unexposed || accesses->may_communicate)
        return false;
    bool is_given = false;
    for (const struct pointer_use *use = accesses->uses; use < accesses->uses + accesses->use_count; use++) {
        if (use->block == holder && (use->may_write.start != use->may_write.end || use->may_escape))
            return false;
        is_given |= use->block == holder;
    }
    return is_given && !holder->exposed && holder->kind == MEMORY_DEVICE;
}

static uint64_t hash_suspects(const struct suspects *suspects) {
    uint64_t hash = 2 * suspects->count + suspects->knows_memory;
    for (size_t i = 0; i < suspects->count; i++) {
        const struct link *link = suspects->links[i];
        if (link->holder && (i == 0 || link->holder != suspects->links[i - 1]->holder))
            hash = mix(hash, is_left_alone(suspects->accesses, link->holder));
        hash = mix(mix(hash, link->offset << 8 | link->space << 1 | link->is_certain),
                   link->holder ? link->holder->start : 0);
    }
    return hash;
}

static uint64_t hash_inputs(const struct kernel *kernel, const struct launch *launch, const unsigned char *arguments,
                            const struct rehearsal_result *result) {
    uint64_t hash = result->has_read_memory ? contents_changes() : 0;
    for (size_t axis = 0; axis < 3; axis++)
        hash = mix(hash, (uint64_t)launch->grid[axis] << 32 | launch->block[axis]);
    for (size_t word = 0; word * WORD < kernel->argument_bytes; word++) {
        uint64_t value = 0;
        size_t left = kernel->argument_bytes - word * WORD;
        if (!(result->decisive_words >> (word < REHEARSAL_LAST_WORD ? word : REHEARSAL_LAST_WORD) & 1))
            continue;
        memcpy(&value, arguments + word * WORD, left < WORD ? left : WORD);
        hash = mix(hash, value);
    }
    return hash;
}

static const struct allocation *symbol_containing(uintptr_t address) {
    const struct allocation *symbol = registry_symbols();
    while (symbol && address - symbol->start >= symbol->size)
        symbol = symbol->next;
    return symbol;
}

struct stage {
    struct kernel *kernel;
    const struct suspects *suspects;
};

static enum knowledge read_memory(void *context, enum suspect_home home, uintptr_t address, size_t size,
                                  uint64_t *value) {
    const struct stage *stage = context;
    const struct allocation *holder = home == HOME_VARIABLE ? symbol_containing(address) : registry_live_at(address);
    bool is_certain = false;
    bool is_followed = holder && holder->contents && stage->suspects->knows_memory;
    if (!is_followed || (size && !contents_recall(holder, address - holder->start, size, value, &is_certain)))
        return KNOWLEDGE_NONE;
    if (is_certain && is_left_alone(stage->suspects->accesses, holder))
        return KNOWLEDGE_FIXED;
    /* The host may have written to managed or pinned memory since it was sampled for an earlier launch. */
    bool is_host_visible = memory_is_host_visible(holder->kind);
    return is_certain && (!is_host_visible || reach_has_just_walked(holder)) ? KNOWLEDGE_CERTAIN : KNOWLEDGE_STALE;
}

/* Two files' static variables can share a name, and then neither is known to be the one. */
static uintptr_t find_variable(void *context, const char *name) {
    uintptr_t found = 0;
    struct device_variable variable;
    (void)context;
    for (const struct allocation *symbol = registry_symbols(); symbol; symbol = symbol->next)
        if (symbol->contents && catalog_variable_at(symbol->start, &variable) && variable.name == demangle_name(name)) {
            if (found)
                return 0;
            found = symbol->start;
        }
    return found;
}

static bool is_bad(void *context, size_t index, uintptr_t address) {
    const struct link *link = ((const struct stage *)context)->suspects->links[index];
    struct location at = location_of(address);
    if (space_is_device_usable(at.space) ||
        (address - link->value >= MOST_OFFSET && link->value - address >= MOST_OFFSET))
        return false;
    location_confirm(&at);
    if (link->space == SPACE_FREED || link->space == SPACE_WILD)
        return at.space == link->space;
    return !space_is_device_usable(at.space) && (at.space != SPACE_UNKNOWN || link->space == SPACE_NULL);
}

static struct rehearsal_suspect describe(const struct link *link) {
    /* A small number with no declared type can pass for an address in a program that is not position-independent. */
    bool is_host_pointer = space_is_pageable(link->space) && (link->pointer || link->value >= MOST_OFFSET);
    is_host_pointer = is_host_pointer && !bias_may_explain(link->value);
    if (!link->holder)
        return (struct rehearsal_suspect){HOME_ARGUMENTS, link->offset, 0, 0, is_host_pointer};
    return (struct rehearsal_suspect){
        link->holder->kind == MEMORY_SYMBOL && !link->parent ? HOME_VARIABLE : HOME_MEMORY,
        link->holder->start + link->offset, link->holder->start, link->holder->size, is_host_pointer};
}

static void rehearse(struct stage *stage, const struct launch *launch, const unsigned char *arguments,
                     struct rehearsal_result *result) {
    struct rehearsal_suspect described[REHEARSAL_MOST_SUSPECTS];
    for (size_t i = 0; i < stage->suspects->count; i++)
        described[i] = describe(stage->suspects->links[i]);
    rehearsals++;
    rehearsal_run(&(struct rehearsal){kernel_ptx(stage->kernel), stage->kernel, launch, arguments, described,
                                      stage->suspects->count, stage, read_memory, find_variable, is_bad, NULL, 0,
                                      false},
                  result);
}

static struct rehearsal_cache *cache_of(struct kernel *kernel) {
    if (!kernel->rehearsal_cache) {
        struct ptx_program *program = kernel_ptx(kernel);
        bool has_code = program && ptx_function(program, kernel->mangled_name);
        kernel->rehearsal_cache =
            alloc_zeroed(1, sizeof(struct rehearsal_cache) + (has_code ? REMEMBERED * sizeof(struct remembered) : 0));
        kernel->rehearsal_cache->has_code = has_code;
    }
    return kernel->rehearsal_cache;
}

struct rehearsal_outcome rehearsal_outcome(struct kernel *kernel, const struct launch *launch,
                                           const unsigned char *arguments, const struct suspects *suspects) {
    static const struct rehearsal_result undecided = {.undecided = UINT64_MAX};
    struct rehearsal_cache *cache = cache_of(kernel);
    if (!cache->has_code || !kernel->image->count)
        return (struct rehearsal_outcome){false, true, &undecided};
    uint64_t which = hash_suspects(suspects);
    bool are_new_suspects = true;
    for (struct remembered *entry = cache->entries;
         entry < cache->entries + REMEMBERED && entry < cache->entries + cache->count; entry++) {
        are_new_suspects &= entry->suspects != which;
        if (entry->suspects == which && entry->inputs == hash_inputs(kernel, launch, arguments, &entry->result))
            return (struct rehearsal_outcome){true, true, &entry->result};
    }
    /* A kernel whose launches keep differing is rehearsed ever more rarely, but new suspects get further chances. */
    cache->misses++;
    if (cache->count >= (are_new_suspects ? 4 : 1) * FREE_REHEARSALS && (cache->misses & (cache->misses - 1)) != 0)
        return (struct rehearsal_outcome){true, false, &undecided};
    struct remembered *entry = &cache->entries[cache->count++ % REMEMBERED];
    rehearse(&(struct stage){kernel, suspects}, launch, arguments, &entry->result);
    entry->suspects = which;
    entry->inputs = hash_inputs(kernel, launch, arguments, &entry->result);
    return (struct rehearsal_outcome){true, true, &entry->result};
}
