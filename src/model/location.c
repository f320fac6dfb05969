#include "src/model/location.h"

#include "src/base/frequency.h"
#include "src/base/peek.h"
#include "src/model/world.h"
#include "src/site/program/linker_table.h"
#include "src/site/program/module.h"
#include "src/site/program/variable.h"

#include <pthread.h>

#define USER_SPACE_END ((uintptr_t)1 << 47)

struct world world;

bool space_is_pageable(enum space space) {
    return space == SPACE_HOST_HEAP || space == SPACE_HOST_STACK || space == SPACE_HOST_STATIC ||
           space == SPACE_HOST_CODE || space == SPACE_HOST;
}

bool space_is_host_writable(enum space space) {
    return space_is_pageable(space) || space == SPACE_MANAGED || space == SPACE_PINNED;
}

bool space_is_device_usable(enum space space) {
    return space == SPACE_DEVICE || space == SPACE_MANAGED || space == SPACE_PINNED;
}

enum space space_of_kind(enum memory_kind kind) {
    if (kind == MEMORY_PINNED || kind == MEMORY_REGISTERED)
        return SPACE_PINNED;
    return kind == MEMORY_MANAGED ? SPACE_MANAGED : SPACE_DEVICE;
}

struct stack_bounds {
    uintptr_t start, end;
};

static struct stack_bounds thread_stack(void) {
    static _Thread_local struct stack_bounds bounds;
    pthread_attr_t attributes;
    if (bounds.end)
        return bounds;
    bounds.end = 1; /* so that a failure is not tried again */
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *start = NULL;
        size_t size = 0;
        if (pthread_attr_getstack(&attributes, &start, &size) == 0)
            bounds = (struct stack_bounds){(uintptr_t)start, (uintptr_t)start + size};
        pthread_attr_destroy(&attributes);
    }
    return bounds;
}

uintptr_t location_stack_end(void) {
    struct stack_bounds bounds = thread_stack();
    uintptr_t here = stack_departure();
    return here >= bounds.start && here < bounds.end ? bounds.end : 0;
}

/* Only the part in use: an unlimited stack's reported bounds take in other mappings. */
static bool is_on_stack(uintptr_t address) {
    return address >= stack_departure() && address < location_stack_end();
}

/* Host memory comes before freed memory, whose addresses the driver may have given back to the system. */
COMMON static enum space classify(uintptr_t address, const struct allocation **allocation, struct heap_block *block) {
    *allocation = NULL;
    if (address < NULL_PAGE_END)
        return SPACE_NULL;
    if (address >= USER_SPACE_END)
        return SPACE_UNKNOWN;
    const struct allocation *known = registry_at(address);
    if (known && !known->freed_by) {
        *allocation = known;
        return space_of_kind(known->kind);
    }
    if (is_on_stack(address))
        return SPACE_HOST_STACK;
    if (world.heap_find(address, block))
        return SPACE_HOST_HEAP;
    if (module_at(address))
        return SPACE_HOST_STATIC;
    *allocation = known;
    return known ? SPACE_FREED : SPACE_UNKNOWN;
}

enum space location_space(uintptr_t address, const struct allocation **allocation) {
    struct heap_block block;
    return classify(address, allocation, &block);
}

void location_find(uintptr_t address, struct location *out) {
    static const char *const families[] = {[HEAP_MALLOC] = "malloc",
                                           [HEAP_CALLOC] = "calloc",
                                           [HEAP_REALLOC] = "realloc",
                                           [HEAP_ALIGNED] = "aligned_alloc",
                                           [HEAP_NEW] = "new"};
    struct heap_block block = {0};
    *out = (struct location){.address = address};
    out->space = classify(address, &out->allocation, &block);
    if (out->allocation) {
        out->start = out->allocation->start;
        out->size = out->allocation->size;
        out->origin = out->allocation->call;
        out->origin_at = out->allocation->allocated_at;
        out->freed_by = out->allocation->freed_by;
        out->freed_at = out->allocation->freed_at;
    } else if (out->space == SPACE_HOST_HEAP) {
        out->start = block.start;
        out->size = block.size;
        out->origin = families[block.family];
        out->heap_caller = block.caller;
    } else if (out->space == SPACE_UNKNOWN && world.heap_find_freed && world.heap_find_freed(address, &block)) {
        /* Asked now, since reading the site's debug information may map a file where a large block was, or take a
         * small one. */
        out->heap_freer = block.caller;
        out->start = block.start;
        out->is_still_free = world.heap_is_still_free(&block);
    }
}

struct location location_of(uintptr_t address) {
    struct location location;
    location_find(address, &location);
    return location;
}

static void become(struct location *location, enum space space) {
    *location = (struct location){.address = location->address, .space = space};
}

static bool agrees_with(const struct allocation *known, const struct device_range *range) {
    /* A pool keeps its freed blocks, and the driver reports pooled and mapped memory by the enclosing range. */
    if (known->allocator == MEMORY_POOL || known->allocator == MEMORY_MAPPED || known->allocator == MEMORY_FOREIGN)
        return true;
    bool is_same_block = !range->size || range->start == known->start || known->kind == MEMORY_REGISTERED;
    return is_same_block && !known->freed_by;
}

static void confirm_as_devices(struct location *location, const struct device_range *range) {
    const struct allocation *known = location->allocation;
    if (!known || !agrees_with(known, range))
        become(location, space_of_kind(range->kind));
}

static void confirm_as_not_devices(struct location *location) {
    if (space_is_pageable(location->space))
        return;
    if (location->space == SPACE_FREED) {
        if (!memory_is_host_visible(location->allocation->kind) && peek_readable(location->address))
            become(location, SPACE_HOST);
    } else if (location->allocation) {
        if (!location->allocation->in_graph || peek_readable(location->address))
            become(location, SPACE_UNKNOWN); /* released in a way that was not seen */
    } else if (peek_readable(location->address)) {
        become(location, SPACE_HOST);
    } else if (location->address >= USER_SPACE_END || !peek_mapped(location->address)) {
        become(location, SPACE_WILD);
    }
}

void location_confirm(struct location *location) {
    if (location->space == SPACE_NULL)
        return;
    struct device_range range = {0};
    enum device_answer answer = world.device->describe(location->address, &range);
    if (answer == DEVICE_MINE)
        confirm_as_devices(location, &range);
    else if (answer == DEVICE_NOT_MINE)
        confirm_as_not_devices(location);
}

static void find_frame(struct location *location, const struct frames *frames) {
    size_t depth = 0;
    uintptr_t start = 0;
    uintptr_t end = 0;
    if (frames && frames_depth_of(frames, location->address, &depth) && frames_extent(frames, depth, &start, &end)) {
        location->start = start;
        location->size = end - start;
    }
}

static void extend_over_linker_table(struct location *location) {
    uintptr_t end = linker_table_end(location->address);
    if (end <= location->start + location->size)
        return;
    location->size = end - location->start;
    location->type = NULL; /* it describes only the first entry */
}

void location_find_variable(struct location *location, const struct frames *frames) {
    struct symbol symbol;
    struct variable variable;
    if (location->space != SPACE_HOST_STACK && location->space != SPACE_HOST_STATIC)
        return;
    if (location->space == SPACE_HOST_STATIC && module_symbol_at(location->address, &symbol) && symbol.is_function) {
        location->space = SPACE_HOST_CODE;
    } else if (variable_containing(frames, location->address, &variable)) {
        location->start = variable.address;
        location->size = variable.size;
        location->variable = variable.name;
        location->type = variable.type;
        location->declared = variable.declared;
        location->origin = variable.declared.line ? "declared" : NULL;
        if (location->space == SPACE_HOST_STATIC)
            extend_over_linker_table(location);
    } else if (location->space == SPACE_HOST_STACK) {
        find_frame(location, frames);
    }
}

struct place location_origin_place(const struct location *location) {
    if (location->heap_caller)
        return *stack_user_place(stack_of_return_address(location->heap_caller));
    return location->origin_at ? *stack_user_place(location->origin_at) : location->declared;
}

size_t location_room(const struct location *location) {
    return location->start + location->size - location->address;
}
