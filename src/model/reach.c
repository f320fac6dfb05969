#include "src/model/reach.h"

#include "src/base/bits.h"
#include "src/base/frequency.h"
#include "src/base/peek.h"
#include "src/model/contents_write.h"
#include "src/model/order.h"
#include "src/model/update_write.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), SHARED_MEMORY_SAMPLE = 2048, MOST_SAMPLES = 64 };

struct walk {
    uint64_t serial;
    bool is_thorough;
    size_t samples;
    struct reach reach;
    struct link surplus;
};

static struct walk last_walk;

bool reach_has_just_walked(const struct allocation *allocation) {
    return allocation->contents && allocation->contents->walked_in == last_walk.serial;
}

bool link_is_suspect(const struct link *link) {
    return link->space != SPACE_UNKNOWN && !space_is_device_usable(link->space);
}

bool link_may_write(const struct link *link) {
    return !link->pointer || !link->pointer->target_is_const;
}

bool element_may_carry_address(const struct type *element) {
    if (element && element->kind == TYPE_INTEGER)
        return element->size == 1 || element->size >= WORD;
    return !element || element->kind != TYPE_FLOAT;
}

static bool points_to_function(const struct type *pointer) {
    const struct type *target = type_target(pointer);
    return target && target->kind == TYPE_FUNCTION;
}

/* Small numbers are null only where a data pointer is declared; a device function's address is a small number too. */
static enum space refine(const struct walk *walk, const struct link *link) {
    if (link->space == SPACE_NULL)
        return link->pointer && (link->value == 0 || !points_to_function(link->pointer)) ? SPACE_NULL : SPACE_UNKNOWN;
    if (link->space != SPACE_UNKNOWN || !link->pointer || !walk->is_thorough || points_to_function(link->pointer))
        return link->space;
    struct location location = {.address = link->value, .space = SPACE_UNKNOWN};
    location_confirm(&location);
    return location.space;
}

/* One past the end of an allocation, or biased to before its start: the kernel can write to one that is not known. */
static bool is_astray(const struct link *link) {
    enum { MOST_BIAS = 4096 };
    if (link->space != SPACE_UNKNOWN && link->space != SPACE_WILD)
        return false;
    return (link->pointer && !points_to_function(link->pointer)) || registry_may_hold(link->value - 1) ||
           registry_may_hold(link->value + MOST_BIAS);
}

/* A link is built where it will stay, since copying one that was just written stalls the processor. */
static struct link *next_link(struct walk *walk) {
    return walk->reach.count < REACH_MOST_LINKS ? &walk->reach.links[walk->reach.count] : &walk->surplus;
}

COMMON static void add_link(struct walk *walk, enum space when_stored) {
    struct link *link = next_link(walk);
    link->space = location_space(link->value, &link->target);
    if (link->space == SPACE_UNKNOWN && space_is_pageable(when_stored))
        link->space = SPACE_HOST; /* a block since freed, or a frame since left */
    walk->reach.is_opaque |= is_astray(link);
    link->space = refine(walk, link);
    if (link->space == SPACE_UNKNOWN)
        return;
    if (link == &walk->surplus) {
        walk->reach.is_opaque = true;
        return;
    }
    walk->reach.count++;
    walk->reach.suspects += link_is_suspect(link);
}

const struct type *reach_pointer_declared_at(const struct link *parent, const struct allocation *holder, size_t at) {
    static const struct type any_pointer = {.kind = TYPE_OTHER, .name = "void *", .size = WORD};
    const struct type *element = parent ? type_target(parent->pointer) : NULL;
    uintptr_t address = holder->start + at;
    if (holder->was_left_null)
        return &any_pointer;
    if (!element || !element->size || address < parent->value)
        return NULL;
    size_t offset = (address - parent->value) % element->size;
    size_t start = 0;
    const struct type *leaf = type_leaf_at(element, offset, NULL, &start);
    return leaf && leaf->kind == TYPE_POINTER && start == offset ? leaf : NULL;
}

COMMON static void walk_contents(struct walk *walk, const struct allocation *holder, const struct link *parent) {
    struct contents *contents = holder->contents;
    if (!contents || contents->walked_in == walk->serial || (contents->walked_in && !walk->is_thorough))
        return;
    contents->walked_in = walk->serial;
    for (size_t i = 0; i < contents->count; i++) {
        const struct stored_word *word = &contents->words[i];
        if (word->known != ALL_KNOWN)
            continue;
        struct link *link = next_link(walk);
        *link = (struct link){.value = word->value,
                              .pointer = reach_pointer_declared_at(parent, holder, i * WORD),
                              .parent = parent,
                              .holder = holder,
                              .offset = i * WORD,
                              .stored_at = word->stored_at,
                              .parameter = parent ? parent->parameter : 0,
                              .is_certain = (!parent || parent->is_certain) && contents_is_certain(holder, word)};
        if (link->pointer || (word->space != SPACE_UNKNOWN && word->space != SPACE_NULL))
            add_link(walk, word->space);
    }
}

static bool may_lead_to_pointers(const struct link *link) {
    const struct type *element = type_target(link->pointer);
    return !element || element->kind == TYPE_OTHER || element->kind == TYPE_VOID || type_holds_pointer(element);
}

/* The host writes managed and pinned memory directly, so the only way to know it is to look. Looking moves managed
 * pages, which is why it is brief and only where the type allows pointers. */
static bool sample_shared_memory(struct walk *walk, const struct link *link) {
    struct allocation *holder = registry_edit(link->target);
    walk->reach.has_pinned |= link->space == SPACE_PINNED;
    if (reach_has_just_walked(holder))
        return true;
    contents_drop(holder);
    if (!may_lead_to_pointers(link))
        return false;
    walk->reach.is_opaque = true;
    unsigned char bytes[SHARED_MEMORY_SAMPLE];
    size_t offset = link->value - holder->start;
    size_t size = holder->size - offset < sizeof bytes ? holder->size - offset : sizeof bytes;
    bool deserves_look = walk->is_thorough || !holder->exposed; /* a block that is new to every kernel */
    if (!deserves_look || walk->samples++ >= MOST_SAMPLES || !peek_through_pipe(link->value, bytes, size))
        return false;
    contents_store(holder, offset, bytes, size, 0);
    /* An earlier kernel may still be running, or in a dry run never ran. */
    if (holder->exposed || order_shared_memory_may_change())
        contents_doubt(holder);
    return true;
}

static void follow(struct walk *walk, const struct link *link) {
    if (!link->target || link->space == SPACE_FREED)
        return;
    /* The host writes shared memory with no call, so that may hide addresses as well. */
    bool hides_addresses =
        link->target->may_hide_addresses || link->target->written_unseen || link->space != SPACE_DEVICE;
    if (hides_addresses && element_may_carry_address(type_target(link->pointer)))
        walk->reach.is_opaque = true;
    if (link->space == SPACE_DEVICE || sample_shared_memory(walk, link))
        walk_contents(walk, link->target, link);
}

const struct reach *reach_walk(const struct kernel *kernel, const unsigned char *arguments, enum reach_scope scope) {
    struct walk *walk = &last_walk;
    walk->serial++;
    walk->reach.scope = scope;
    walk->is_thorough = kernel->launches < REACH_THOROUGH_LAUNCHES;
    walk->samples = walk->reach.count = walk->reach.suspects = 0;
    walk->reach.is_opaque = scope == REACH_DECLARED_POINTERS;
    walk->reach.has_pinned = false;
    struct kernel_words words = scope == REACH_DECLARED_POINTERS ? kernel->pointers : kernel->words;
    for (const struct kernel_word *word = words.items; word < words.items + words.count; word++) {
        uintptr_t value = 0;
        memcpy(&value, arguments + word->offset, WORD);
        if (!word->pointer && (value < NULL_PAGE_END || value >> 47 != 0))
            continue;
        *next_link(walk) = (struct link){.value = value,
                                         .pointer = word->pointer,
                                         .offset = word->offset,
                                         .parameter = word->parameter,
                                         .is_certain = true};
        add_link(walk, SPACE_UNKNOWN);
    }
    if (scope != REACH_MEMORY)
        return &walk->reach;
    for (const struct allocation *symbol = registry_symbols(); symbol; symbol = symbol->next) {
        walk->reach.is_opaque |= symbol->may_hide_addresses || symbol->written_unseen;
        walk_contents(walk, symbol, NULL);
    }
    for (size_t i = 0; i < walk->reach.count; i++)
        follow(walk, &walk->reach.links[i]);
    return &walk->reach;
}
