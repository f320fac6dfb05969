/* A set of offsets in a fixed amount of memory. It may grow beyond what was added, and never loses a byte: with too
 * many pieces, the two that are nearest each other are joined. Zero-initialise to get an empty one. */
#ifndef PTRGUARD_MODEL_BYTE_SET_H
#define PTRGUARD_MODEL_BYTE_SET_H

#include "src/model/accesses.h"

enum { BYTE_SET_MOST_SPANS = 8 };

struct byte_set {
    size_t count;
    struct byte_span spans[BYTE_SET_MOST_SPANS + 1]; /* in order and apart; the last is room to work in */
};

void byte_set_add(struct byte_set *set, struct byte_span added);
/* The first stretch of `within` that is not in the set; empty if there is none. */
struct byte_span byte_set_first_gap(const struct byte_set *set, struct byte_span within);

static inline size_t byte_span_size(struct byte_span span) {
    return span.end > span.start ? span.end - span.start : 0;
}

static inline struct byte_span byte_span_common(struct byte_span a, struct byte_span b) {
    struct byte_span common = {a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
    return common.start < common.end ? common : (struct byte_span){0};
}

static inline bool byte_span_meets(struct byte_span a, struct byte_span b) {
    return byte_span_size(byte_span_common(a, b)) > 0;
}

static inline bool byte_span_covers(struct byte_span outer, struct byte_span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

#endif
