#include "src/model/written_write.h"

#include "src/base/bits.h"
#include "src/base/hash.h"
#include "src/model/order.h"
#include "src/model/registry_write.h"

/* Most blocks go from unwritten to written in one step, and never need one of these. */
struct partly_written {
    const struct allocation *block;
    struct byte_set bytes;
    struct partly_written *next_spare;
    UT_hash_handle hh;
};

static struct partly_written *records, *spare;
/* By serial: the newest allocation that is followed, and the newest that a write to who knows where came after. */
static uint32_t newest_followed, newest_dropped;

static struct byte_span whole(const struct allocation *block) {
    return (struct byte_span){0, block->size};
}

static struct partly_written *record_of(const struct allocation *block) {
    struct partly_written *record = NULL;
    if (block->is_partly_written)
        HASH_FIND_BYHASHVALUE(hh, records, &block, sizeof(void *), hash_word((uintptr_t)block), record);
    return record;
}

static struct partly_written *add_record(struct allocation *block) {
    /* uthash frees a table that empties, which a loop would pay for in every round. */
    static struct partly_written keeper;
    if (!records)
        HASH_ADD_BYHASHVALUE(hh, records, block, sizeof(void *), 0, &keeper);
    struct partly_written *record = spare ? spare : alloc_lasting(1, sizeof *record);
    spare = record->next_spare;
    record->block = block;
    record->bytes.count = 0;
    HASH_ADD_BYHASHVALUE(hh, records, block, sizeof(void *), hash_word((uintptr_t)block), record);
    block->is_partly_written = true;
    return record;
}

bool written_is_incomplete(const struct allocation *block) {
    return block->has_unwritten_bytes && block->serial > newest_dropped;
}

struct byte_span written_first_gap(const struct allocation *block, struct byte_span within) {
    if (!written_is_incomplete(block))
        return (struct byte_span){0};
    const struct partly_written *record = record_of(block);
    within = byte_span_common(within, whole(block));
    return record ? byte_set_first_gap(&record->bytes, within) : within;
}

bool written_none_of(const struct allocation *block, struct byte_span span) {
    return byte_span_size(span) && byte_span_size(written_first_gap(block, span)) == byte_span_size(span);
}

struct byte_span written_span_of(const struct event *event, const struct pointer_arg *arg) {
    size_t offset = arg->at.address - arg->at.start;
    size_t room = location_room(&arg->at);
    /* How many bytes an array's elements have is not known. */
    return (struct byte_span){offset, offset + (event->width_in_texels ? room : smaller(arg->extent, room))};
}

void written_follow(struct allocation *block) {
    block->has_unwritten_bytes = true;
    newest_followed = block->serial;
}

void written_drop(struct allocation *block) {
    struct partly_written *record = record_of(block);
    if (record) {
        HASH_DEL(records, record);
        LL_PREPEND2(spare, record, next_spare);
    }
    block->has_unwritten_bytes = block->is_partly_written = false;
}

void written_drop_all(void) {
    if (newest_followed > newest_dropped)
        newest_dropped = newest_followed;
}

void written_add(struct allocation *block, struct byte_span span) {
    if (!written_is_incomplete(block) || !byte_span_size(span))
        return;
    if (byte_span_covers(span, whole(block))) {
        written_drop(block);
        return;
    }
    struct partly_written *record = block->is_partly_written ? record_of(block) : add_record(block);
    byte_set_add(&record->bytes, span);
    if (byte_span_covers(record->bytes.spans[0], whole(block)))
        written_drop(block);
}

/* Whether the copy takes its source as that is now, byte for byte. */
static bool carries_state(const struct call_facts *facts) {
    const struct event *event = facts->event;
    if (facts->arg_count != 2 || !facts->args[SOURCE].at.allocation)
        return false;
    const struct allocation *source = facts->args[SOURCE].at.allocation;
    bool is_flat = event->height == 1 && event->depth == 1 && source != facts->args[TARGET].at.allocation;
    bool runs_as_queued = !facts->is_deferred && !facts->is_mistake && !order_host_may_come_first();
    return written_is_incomplete(source) && is_flat && runs_as_queued;
}

static void carry(struct allocation *to, struct byte_span into, const struct allocation *from, size_t from_offset) {
    struct byte_span rest = {from_offset, from_offset + byte_span_size(into)};
    size_t shift = into.start - from_offset;
    while (byte_span_size(rest)) {
        struct byte_span gap = written_first_gap(from, rest);
        if (!byte_span_size(gap))
            gap = (struct byte_span){rest.end, rest.end};
        written_add(to, (struct byte_span){rest.start + shift, gap.start + shift});
        rest.start = gap.end;
    }
}

COMMON void written_note_transfer(const struct call_facts *facts) {
    const struct pointer_arg *target = &facts->args[TARGET];
    const struct location *source = &facts->args[SOURCE].at;
    if (!facts->arg_count || !target->at.allocation || !written_is_incomplete(target->at.allocation))
        return;
    struct allocation *block = registry_edit(target->at.allocation);
    if (carries_state(facts))
        carry(block, written_span_of(facts->event, target), source->allocation, source->address - source->start);
    else
        written_add(block, written_span_of(facts->event, target));
}

COMMON void written_note_launch(const struct call_facts *facts) {
    const struct accesses *accesses = facts->accesses;
    if (!accesses || accesses->writes_elsewhere) {
        written_drop_all();
        return;
    }
    for (const struct pointer_use *use = accesses->uses; use < accesses->uses + accesses->use_count; use++)
        written_add(registry_edit(use->block), use->may_write);
}
