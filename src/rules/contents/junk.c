#include "src/rules/contents/junk.h"

enum { MOST_SOURCES = 16, MOST_JUNK = 32 };

static struct junk_source sources[MOST_SOURCES];
static size_t source_count;
static uint32_t source_serials[MOST_SOURCES]; /* apart, so that a search takes one cache line */
static struct junk table[MOST_JUNK];          /* oldest first */
static size_t junk_count;

static void remove_at(size_t index) {
    junk_count--;
    for (size_t i = index; i < junk_count; i++)
        table[i] = table[i + 1];
}

static struct junk_source *find_source(const struct allocation *block) {
    for (size_t i = 0; i < MOST_SOURCES; i++)
        if (source_serials[i] == block->serial)
            return &sources[i];
    return NULL;
}

struct junk_source *junk_source_of(const struct allocation *block) {
    struct junk_source *source = find_source(block);
    return source && !source->is_superseded ? source : NULL;
}

struct junk_source *junk_source_for(const struct allocation *block) {
    struct junk_source *source = find_source(block);
    if (source && !source->is_superseded)
        return source;
    source = source ? source : &sources[source_count++ % MOST_SOURCES];
    for (size_t i = junk_count; i > 0; i--)
        if (table[i - 1].source == source)
            remove_at(i - 1);
    *source = (struct junk_source){.serial = block->serial, .block = location_of(block->start)};
    source_serials[source - sources] = block->serial;
    return source;
}

bool junk_exists(void) {
    return junk_count > 0;
}

const struct junk *junk_next(const struct junk *previous, uint32_t serial, struct byte_span span) {
    for (const struct junk *junk = previous ? previous + 1 : table; junk < table + junk_count; junk++)
        if (junk->serial == serial && byte_span_meets(junk->span, span))
            return junk;
    return NULL;
}

void junk_add(const struct junk *junk) {
    if (!byte_span_size(junk->span))
        return;
    for (struct junk *known = table; known < table + junk_count; known++)
        if (known->serial == junk->serial && known->source == junk->source && known->is_result == junk->is_result &&
            byte_span_covers(known->span, junk->span)) {
            known->is_sure |= junk->is_sure && byte_span_covers(junk->span, known->span);
            return;
        }
    if (junk_count == MOST_JUNK)
        remove_at(0);
    table[junk_count++] = *junk;
}

/* Of what is left on either side, the larger part. */
static struct byte_span without(struct byte_span span, struct byte_span removed) {
    struct byte_span before = {span.start, removed.start};
    struct byte_span after = {removed.end, span.end};
    return byte_span_size(before) > byte_span_size(after) ? before : after;
}

void junk_overwrite(uint32_t serial, struct byte_span span) {
    for (size_t i = junk_count; i > 0; i--) {
        struct junk *junk = &table[i - 1];
        if (junk->serial != serial || !byte_span_meets(junk->span, span))
            continue;
        junk->span = without(junk->span, span);
        /* What a warm-up left beside the real results is of no interest to the program. */
        if (!byte_span_size(junk->span) || junk->source->is_superseded)
            remove_at(i - 1);
    }
}

void junk_supersede(const struct allocation *block, struct byte_span span) {
    struct junk_source *source = source_count ? find_source(block) : NULL;
    if (source && byte_span_meets(source->span, span))
        source->is_superseded = true;
}

bool junk_has_changed(void) {
    static struct junk seen[MOST_JUNK];
    static size_t seen_count;
    bool has_changed = seen_count != junk_count;
    for (size_t i = 0; i < junk_count; i++) {
        const struct junk *now = &table[i];
        bool is_in_place =
            now->serial == seen[i].serial && now->span.start == seen[i].span.start && now->span.end == seen[i].span.end;
        has_changed |= !is_in_place || now->source != seen[i].source || now->is_result != seen[i].is_result ||
                       now->is_sure != seen[i].is_sure;
        seen[i] = *now;
    }
    seen_count = junk_count;
    return has_changed;
}

void junk_forget_all(void) {
    junk_count = 0;
}
