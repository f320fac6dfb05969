#include "src/model/byte_set.h"

#include "src/base/bits.h"

#include <string.h>

/* Puts one span in the place of those from `first` up to `end`, of which there may be none. */
static void replace(struct byte_set *set, size_t first, size_t end, struct byte_span span) {
    if (end != first + 1)
        memmove(&set->spans[first + 1], &set->spans[end], (set->count - end) * sizeof span);
    set->spans[first] = span;
    set->count = set->count + 1 - (end - first);
}

static size_t gap_after(const struct byte_set *set, size_t index) {
    return set->spans[index + 1].start - set->spans[index].end;
}

static void join_nearest(struct byte_set *set) {
    size_t nearest = 0;
    for (size_t i = 1; i + 1 < set->count; i++)
        if (gap_after(set, i) < gap_after(set, nearest))
            nearest = i;
    replace(set, nearest, nearest + 2, (struct byte_span){set->spans[nearest].start, set->spans[nearest + 1].end});
}

void byte_set_add(struct byte_set *set, struct byte_span added) {
    if (!byte_span_size(added))
        return;
    size_t first = 0;
    while (first < set->count && set->spans[first].end < added.start)
        first++;
    size_t end = first;
    for (; end < set->count && set->spans[end].start <= added.end; end++) {
        added.start = smaller(added.start, set->spans[end].start);
        if (set->spans[end].end > added.end)
            added.end = set->spans[end].end;
    }
    replace(set, first, end, added);
    if (set->count > BYTE_SET_MOST_SPANS)
        join_nearest(set);
}

struct byte_span byte_set_first_gap(const struct byte_set *set, struct byte_span within) {
    for (const struct byte_span *span = set->spans; span < set->spans + set->count; span++) {
        if (span->start > within.start) {
            within.end = smaller(within.end, span->start);
            break;
        }
        if (span->end > within.start)
            within.start = span->end;
    }
    return byte_span_size(within) ? within : (struct byte_span){0};
}
