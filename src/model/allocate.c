/* What allocations, and calls that hand out someone else's memory, add to the registry. */
#include "src/base/peek.h"
#include "src/model/catalog.h"
#include "src/model/contents_write.h"
#include "src/model/update_write.h"
#include "src/model/world.h"
#include "src/model/written_write.h"

#include <string.h>

void allocate_observe(struct call_facts *facts) {
    caller_visit(&facts->caller);
    if (!facts->event->has_slot) {
        pointer_arg_find(facts->event, TARGET, &facts->args[TARGET]);
        facts->arg_count = 1;
        return;
    }
    struct location *slot = &facts->args[TARGET].at;
    location_find(facts->event->slot, slot);
    if (!space_is_host_writable(slot->space))
        location_confirm(slot);
    if (slot->space == SPACE_HOST_STACK || slot->space == SPACE_HOST_HEAP)
        memcpy(&facts->replaced, (const void *)slot->address, sizeof facts->replaced);
    else if (space_is_host_writable(slot->space))
        peek(slot->address, &facts->replaced, sizeof facts->replaced);
}

static size_t size_from_device(uintptr_t start) {
    struct device_range range = {0};
    bool is_known = world.device->describe(start, &range) == DEVICE_MINE && range.size;
    return is_known ? range.start + range.size - start : 0;
}

/* A pool that is named in the call, or a mapping, may hold managed or host memory. Only the device can tell. */
static enum memory_kind kind_from_device(const struct event *event, uintptr_t start) {
    struct device_range range = {0};
    bool may_differ = event->memory == MEMORY_MAPPED || (event->memory == MEMORY_POOL && event->handle[0]);
    bool is_known = may_differ && world.device->describe(start, &range) == DEVICE_MINE;
    return is_known && memory_is_host_visible(range.kind) ? range.kind : event->memory;
}

/* Without debug information, any slot on the stack may be a parameter. */
static bool may_be_in_parameter(struct call_facts *facts) {
    const struct site *site = caller_site(&facts->caller);
    if (site->has_debug_info)
        return site->slot.parameter != NULL;
    return facts->args[TARGET].at.space == SPACE_HOST_STACK && !caller_site(&facts->caller)->is_from_library;
}

/* `cudaMalloc(&device_variable, n)` sets the host's shadow. That is harmless unless a kernel follows the real one. */
static void note_allocation_into_shadow(struct call_facts *facts) {
    static const uintptr_t null_pointer = 0;
    struct device_variable variable;
    if (facts->args[TARGET].at.space != SPACE_HOST_STATIC || caller_site(&facts->caller)->is_from_library ||
        !catalog_variable_at(facts->event->slot, &variable) || variable.size != sizeof null_pointer)
        return;
    struct allocation *symbol = registry_symbol(variable.shadow, variable.size);
    if (symbol->contents || symbol->written_unseen || facts->replaced)
        return;
    contents_store(symbol, 0, &null_pointer, sizeof null_pointer, caller_stack(&facts->caller));
    symbol->was_left_null = true;
    if (contents_follow_a_launch())
        contents_doubt(symbol);
}

static bool starts_unwritten(struct call_facts *facts, const struct allocation *made) {
    bool is_device_only = made->kind == MEMORY_DEVICE || made->kind == MEMORY_POOL;
    return is_device_only && !made->written_unseen && !caller_site(&facts->caller)->is_from_library;
}

void allocate_end(struct call_facts *facts) {
    const struct event *event = facts->event;
    bool is_imported = event->action == ACTION_IMPORT;
    /* Nothing tells the size of such a block, so it gets no record, and may lie over any freed one. */
    if (is_imported && event->memory == MEMORY_POOL) {
        registry_forget_freed();
        return;
    }
    size_t pitch = event->size_slot ? *(const size_t *)event->size_slot : 0;
    struct allocation made = {
        .start = event->has_slot ? *(const uintptr_t *)event->slot : event->to.address,
        .size = pitch ? pitch * event->height * event->depth : event->width,
        .pitch = pitch,
        .call = event->call,
        .allocated_at = caller_stack(&facts->caller),
        .replaced = facts->replaced,
        .kind = event->memory,
        .allocator = event->memory,
        .row_bytes = pitch ? event->width : 0,
        .in_graph = facts->is_deferred,
        .written_unseen = facts->is_deferred || is_imported,
        .in_parameter = event->has_slot && may_be_in_parameter(facts),
    };
    if (is_imported)
        made.size = size_from_device(made.start);
    if (!made.start)
        missing_results_note_empty_allocation();
    if (!made.start || !made.size)
        return;
    if (!made.in_graph)
        made.kind = kind_from_device(event, made.start);
    if (event->has_slot && caller_site(&facts->caller)->visits == 1)
        note_allocation_into_shadow(facts);
    facts->made = registry_add(&made);
    if (starts_unwritten(facts, &made))
        written_follow(registry_edit(facts->made));
}

void expose_end(struct call_facts *facts) {
    const struct event *event = facts->event;
    struct device_variable variable = {0};
    if (!event->slot)
        return;
    struct allocation exposed = {.start = *(const uintptr_t *)event->slot,
                                 .call = event->call,
                                 .kind = event->memory,
                                 .allocator = event->memory,
                                 .allocated_at = caller_stack(&facts->caller),
                                 .exposed = true,
                                 .written_unseen = true};
    if (event->size_slot)
        exposed.size = *(const size_t *)event->size_slot;
    else if (event->memory == MEMORY_SYMBOL && catalog_variable_at(event->from.address, &variable))
        exposed.size = variable.size;
    if (variable.size) { /* it can now be written without naming the symbol */
        struct allocation *symbol = registry_symbol(variable.shadow, variable.size);
        symbol->written_unseen = true;
        contents_drop(symbol);
    }
    if (exposed.start && exposed.size && !registry_live_at(exposed.start))
        registry_add(&exposed);
}

void allocation_note_use(struct call_facts *facts, const struct allocation *allocation) {
    struct allocation *used = registry_edit(allocation);
    used->uses++;
    /* A use from outside the allocating function shows that the address got out after all. */
    if (used->in_parameter && site_has_returned(used->allocated_at, caller_stack(&facts->caller)))
        used->in_parameter = false;
}
