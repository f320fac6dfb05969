/* Lays a kernel's footprint over the allocations of one launch. */
#include "src/base/alloc.h"
#include "src/base/frequency.h"
#include "src/footprint/footprint.h"
#include "src/model/routine.h"
#include "src/model/update_write.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), FOLLOWED_WORDS = 63, LISTED_USES = 64 };

/* A loop's launches are laid out once, if they are no larger than this. */
enum { KEPT_USES = 16, KEPT_SURE = 32 };

struct kept_layout {
    struct accesses found;
    struct pointer_use uses[KEPT_USES];
    struct sure_access sure[KEPT_SURE];
};

struct layout {
    struct accesses found;
    const struct footprint_view *view;
    uint64_t pointers;                           /* the words that hold them */
    uint64_t stored_uses;                        /* that the footprint has no word for */
    struct pointer_use *of_word[FOLLOWED_WORDS]; /* null for one that leads to no live block */
};

static struct pointer_use uses[REACH_MOST_LINKS];
static struct sure_access sure[FOOTPRINT_MOST_SURE];
static struct kept_layout *kept_layouts[ACCESSES_SLOTS];
/* Whether some kernel may have left an address in memory, where no walk finds it. */
static bool has_any_escaped;

static bool is_live(const struct link *link) {
    return link->target && link->space != SPACE_FREED;
}

static bool has_word(const struct link *link) {
    return !link->holder && link->offset % WORD == 0 && link->offset / WORD < FOLLOWED_WORDS;
}

static struct pointer_use *add_use(struct accesses *found, const struct link *link, bool reads, bool writes) {
    size_t size = link->target->size;
    uses[found->use_count] =
        (struct pointer_use){link->target, link, {0, reads ? size : 0}, {0, writes ? size : 0}, true, NULL};
    return &uses[found->use_count++];
}

static void assume_everything(struct accesses *found, const struct reach *reach) {
    found->reads_elsewhere = found->writes_elsewhere = reach->is_opaque || has_any_escaped;
    found->may_write_unexposed = reach->is_opaque;
    found->may_communicate = has_any_escaped = true;
    for (const struct link *link = reach->links; link < reach->links + reach->count; link++)
        if (is_live(link))
            add_use(found, link, true, true);
}

/* Sets `strays` if the range may well be in another allocation: the pointer is biased, or the blocks adjoin by design.
 */
static struct byte_span cut_to_block(const struct link *link, struct offset_range range, bool *strays) {
    int64_t before = (int64_t)(link->value - link->target->start);
    int64_t room = (int64_t)link->target->size - before;
    if (range.start >= range.end)
        return (struct byte_span){0};
    if (range.start >= -before && range.end <= room)
        return (struct byte_span){(size_t)(range.start + before), (size_t)(range.end + before)};
    bool is_all_outside = range.start >= room || range.end <= -before;
    *strays |= is_all_outside || before || !memory_is_allocated(link->target->allocator);
    if (is_all_outside)
        return (struct byte_span){0};
    return (struct byte_span){range.start > -before ? (size_t)(range.start + before) : 0,
                              range.end < room ? (size_t)(range.end + before) : link->target->size};
}

static void lay_pointer(struct layout *layout, const struct link *link, const struct footprint_pointer *pointer) {
    struct accesses *found = &layout->found;
    size_t word = link->offset / WORD;
    layout->of_word[word] = NULL;
    if (!is_live(link)) {
        bool may_be_biased = link->space != SPACE_NULL;
        bool reads = pointer->may_read.start < pointer->may_read.end;
        bool writes = pointer->may_write.start < pointer->may_write.end;
        found->reads_elsewhere |= may_be_biased && reads;
        found->writes_elsewhere |= may_be_biased && writes;
        found->stray_reads |= (uint64_t)reads << word;
        found->stray_writes |= (uint64_t)writes << word | (layout->view->escaping & (uint64_t)1 << word);
        return;
    }
    struct pointer_use *use = layout->of_word[word] = &uses[found->use_count++];
    *use = (struct pointer_use){link->target,
                                link,
                                cut_to_block(link, pointer->may_read, &found->reads_elsewhere),
                                cut_to_block(link, pointer->may_write, &found->writes_elsewhere),
                                layout->view->escaping >> word & 1,
                                pointer->possible_use};
}

static void lay_uses(struct layout *layout, const struct reach *reach) {
    const struct footprint_view *view = layout->view;
    const struct footprint_pointer *pointer = view->pointers;
    struct accesses *found = &layout->found;
    for (const struct link *link = reach->links; link < reach->links + reach->count; link++) {
        if (has_word(link)) {
            lay_pointer(layout, link, pointer++);
        } else if (is_live(link)) {
            layout->stored_uses |= found->use_count < LISTED_USES ? (uint64_t)1 << found->use_count : 0;
            add_use(found, link, view->reads_stored, view->writes_stored);
        }
    }
}

static void add_unlisted(struct layout *layout, const struct call_facts *facts) {
    const struct footprint_view *view = layout->view;
    const struct reach *reach = facts->reach;
    struct accesses *found = &layout->found;
    has_any_escaped |= view->escaping != 0;
    bool has_seen_all = reach->scope == REACH_MEMORY && facts->kernel->launches < REACH_THOROUGH_LAUNCHES &&
                        !reach->is_opaque && !has_any_escaped;
    found->writes_elsewhere |= view->writes_anything;
    found->may_write_unexposed = found->writes_elsewhere || (view->writes_stored && reach->is_opaque);
    found->reads_elsewhere |= view->reads_anything || (view->reads_stored && !has_seen_all);
    found->writes_elsewhere |= view->writes_stored && !has_seen_all;
    found->knows_strays = !view->reads_anything && !view->writes_anything;
    found->may_write_far = view->writes_far;
    found->may_communicate = view->may_communicate;
}

static uint64_t uses_among(const struct layout *layout, uint64_t words) {
    uint64_t chosen = words & FOOTPRINT_ANY_POINTER ? layout->stored_uses : 0;
    for (words &= layout->pointers; words; words &= words - 1) {
        const struct pointer_use *use = layout->of_word[__builtin_ctzll(words)];
        chosen |= use ? (uint64_t)1 << (use - uses) : 0;
    }
    return chosen;
}

static bool may_write_to(const struct pointer_use *use, const struct sure_access *read) {
    const struct byte_span *span = &use->may_write;
    if (use->block != read->use->block || span->start == span->end)
        return false;
    return !read->bytes.count ||
           (read->bytes.start < (int64_t)span->end && (int64_t)span->start < byte_runs_end(&read->bytes));
}

static bool comes_first(const struct layout *layout, const struct sure_access *read, uint64_t written_before) {
    if (written_before && (layout->found.writes_elsewhere || layout->found.use_count > LISTED_USES))
        return false;
    for (uint64_t writers = uses_among(layout, written_before); writers; writers &= writers - 1)
        if (may_write_to(&uses[__builtin_ctzll(writers)], read))
            return false;
    return true;
}

static void lay_sure(struct layout *layout) {
    const struct footprint_view *view = layout->view;
    for (const struct footprint_access *access = view->sure; access < view->sure + view->sure_count; access++) {
        const struct pointer_use *use = layout->of_word[access->word];
        size_t before = use ? use->link->value - use->block->start : 0;
        if (!use || (before && !access->bytes.count)) /* a biased pointer may lie in any block */
            continue;
        struct sure_access *laid = &sure[layout->found.sure_count++];
        *laid = (struct sure_access){.use = use, .site = access->site, .bytes = access->bytes, .fate = access->fate};
        laid->bytes.start += (int64_t)before;
        if (!access->site->reads)
            continue;
        laid->is_first = comes_first(layout, laid, access->written_before);
        laid->is_copied = access->is_copied;
        laid->reaches_uses = uses_among(layout, access->stored_into);
    }
}

static uint64_t identity_of(uint64_t serial, const struct reach *reach) {
    uint64_t identity = serial * 4 + (reach->scope == REACH_MEMORY) + (reach->is_opaque ? 2 : 0);
    for (const struct link *link = reach->links; link < reach->links + reach->count; link++) {
        uint64_t mark = link->value ^ (is_live(link) ? (uint64_t)link->target->serial << 32 : 0);
        identity = identity * 0x9e3779b97f4a7c15;
        identity ^= identity >> 31 ^ mark;
    }
    return identity * 0x9e3779b97f4a7c15 | 1;
}

__attribute__((noinline)) static void lay_out(struct layout *layout, const struct call_facts *facts,
                                              uint64_t identity) {
    layout->found = (struct accesses){
        .uses = uses, .sure = sure, .identity = identity, .telling_words = layout->view->telling_words};
    layout->stored_uses = 0;
    lay_uses(layout, facts->reach);
    add_unlisted(layout, facts);
    if (identity)
        lay_sure(layout);
}

/* Its links are those of the last walk, which lie in the same places for any launch with this identity. */
RARE static void keep(const struct accesses *found) {
    if (found->use_count > KEPT_USES || found->sure_count > KEPT_SURE)
        return;
    struct kept_layout **slot = &kept_layouts[accesses_slot(found->identity)];
    struct kept_layout *kept = *slot ? *slot : (*slot = alloc_zeroed(1, sizeof **slot));
    kept->found = *found;
    kept->found.uses = memcpy(kept->uses, uses, found->use_count * sizeof *uses);
    kept->found.sure = memcpy(kept->sure, sure, found->sure_count * sizeof *sure);
    for (size_t i = 0; i < found->sure_count; i++)
        kept->sure[i].use = &kept->uses[sure[i].use - uses];
}

COMMON const struct accesses *accesses_find(struct call_facts *facts) {
    static struct layout layout;
    const struct reach *reach = facts->reach;
    const struct launch *shape = &facts->event->launch;
    /* A library's PTX runs to megabytes, and its caller cannot mend its kernels. */
    struct footprint *footprint = caller_site(&facts->caller)->is_from_library ? NULL : kernel_footprint(facts->kernel);
    const struct routine_call *routine = reach->scope == REACH_DECLARED_POINTERS ? NULL : routine_call_of(facts);
    if (!footprint && !routine) {
        layout.found = (struct accesses){.uses = uses, .sure = sure};
        assume_everything(&layout.found, reach);
        return &layout.found;
    }
    layout.pointers = 0;
    for (const struct link *link = reach->links; link < reach->links + reach->count && !link->holder; link++)
        layout.pointers |= has_word(link) ? (uint64_t)1 << link->offset / WORD : 0;
    struct footprint_launch launch = {shape->grid, shape->block, facts->arguments, facts->kernel->argument_bytes,
                                      layout.pointers};
    layout.view = footprint ? footprint_of(footprint, &launch) : NULL;
    uint64_t serial = footprint ? layout.view->serial : routine->serial;
    uint64_t identity = kernel_has_shared_room(facts->kernel, shape) ? identity_of(serial, reach) : 0;
    bool may_recur = identity && facts->kernel->launches > REACH_THOROUGH_LAUNCHES;
    const struct kept_layout *kept = kept_layouts[accesses_slot(identity)];
    if (may_recur && kept && kept->found.identity == identity)
        return &kept->found;
    if (!footprint)
        layout.view = routine_view(facts);
    if (!may_recur || identity != layout.found.identity)
        lay_out(&layout, facts, identity);
    if (may_recur)
        keep(&layout.found);
    return &layout.found;
}
