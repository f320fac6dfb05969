/* What frees and resets do to the registry. */
#include "src/model/registry_write.h"
#include "src/model/status.h"
#include "src/model/update_write.h"
#include "src/model/world.h"

bool allocation_may_be_released_as(const struct allocation *allocation, enum memory_kind released_as) {
    enum memory_kind kind = allocation->allocator;
    if (released_as == MEMORY_DEVICE || released_as == MEMORY_POOL)
        return kind == MEMORY_DEVICE || kind == MEMORY_POOL || kind == MEMORY_MANAGED || kind == MEMORY_FOREIGN;
    return released_as == kind;
}

void release_observe(struct call_facts *facts) {
    const struct event *event = facts->event;
    if (event->memory == MEMORY_MAPPED || !event->to.address)
        return;
    pointer_arg_find(event, TARGET, &facts->args[TARGET]);
    facts->arg_count = 1;
    const struct location *at = &facts->args[TARGET].at;
    bool is_live_block = at->allocation && at->space != SPACE_FREED && at->start == at->address;
    facts->is_valid_free = is_live_block && allocation_may_be_released_as(at->allocation, event->memory);
}

/* Nothing can be held against these afterwards: a graph frees it later, or it is ordinary host memory again. */
static bool leaves_no_history(const struct call_facts *facts, const struct allocation *allocation) {
    return facts->is_deferred || allocation->kind == MEMORY_REGISTERED || allocation->kind == MEMORY_FOREIGN;
}

void release_begin(struct call_facts *facts) {
    const struct event *event = facts->event;
    if (event->memory == MEMORY_MAPPED && event->width)
        registry_forget_range(event->to.address, event->width);
    if (!facts->is_valid_free)
        return;
    const struct allocation *allocation = facts->args[TARGET].at.allocation;
    if (allocation->in_graph)
        return; /* its graph allocates it again, at the same address */
    if (leaves_no_history(facts, allocation))
        registry_forget(allocation);
    else
        registry_free(allocation, event->call, caller_stack(&facts->caller));
}

void release_end(struct call_facts *facts) {
    const struct event *event = facts->event;
    bool was_refused = event->result != 0 && status_class(event->result) == STATUS_ORDINARY;
    const struct allocation *freed = was_refused && facts->is_valid_free ? registry_freed_at(event->to.address) : NULL;
    if (freed)
        registry_undo_free(freed);
}

/* A reset takes one device's memory, so the device is asked which allocations are gone. */
void reset_end(struct call_facts *facts) {
    struct device_range range;
    textures_forget_all();
    for (const struct allocation *allocation = registry_oldest(), *next = NULL; allocation; allocation = next) {
        next = allocation->next;
        bool outlives_reset = allocation->allocator == MEMORY_POOL && !allocation->in_graph;
        if (outlives_reset || world.device->describe(allocation->start, &range) == DEVICE_MINE)
            continue;
        if (memory_is_allocated(allocation->allocator) && !allocation->in_graph) {
            registry_edit(allocation)->freed_by_reset = true;
            registry_free(allocation, facts->event->call, caller_stack(&facts->caller));
        } else {
            registry_forget(allocation);
        }
    }
}
