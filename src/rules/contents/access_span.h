/* Walking a launch's accesses, and what a sure one covers. */
#ifndef PTRGUARD_RULES_CONTENTS_ACCESS_SPAN_H
#define PTRGUARD_RULES_CONTENTS_ACCESS_SPAN_H

#include "src/model/byte_set.h"

#define FOR_EACH_USE(use, accesses)                                                                                    \
    for (const struct pointer_use *(use) = (accesses)->uses; (use) < (accesses)->uses + (accesses)->use_count; (use)++)
#define FOR_EACH_SURE(access, accesses)                                                                                \
    for (const struct sure_access *(access) = (accesses)->sure; (access) < (accesses)->sure + (accesses)->sure_count;  \
         (access)++)

/* From its first byte to its last, cut to the block. Empty if it has no runs. */
static inline struct byte_span access_span(const struct sure_access *access) {
    int64_t end = access->bytes.count ? byte_runs_end(&access->bytes) : 0;
    struct byte_span span = {access->bytes.start > 0 ? (size_t)access->bytes.start : 0, end > 0 ? (size_t)end : 0};
    return byte_span_common(span, (struct byte_span){0, access->use->block->size});
}

/* The part of `within` from the first byte of it that the access touches; empty if it touches none. */
static inline struct byte_span access_span_within(const struct sure_access *access, struct byte_span within) {
    const struct byte_runs *runs = &access->bytes;
    struct byte_span span = byte_span_common(access_span(access), within);
    if (runs->count <= 1 || !byte_span_size(span))
        return span;
    int64_t phase = ((int64_t)span.start - runs->start) % runs->stride;
    if (phase >= runs->width)
        span.start += (size_t)(runs->stride - phase);
    return byte_span_common(span, within);
}

static inline bool access_is_first_read(const struct sure_access *access) {
    return access->site->reads && access->is_first;
}

/* Whether the launch is given the block with that serial. Without accesses it may be given any. */
static inline bool accesses_may_reach(const struct accesses *accesses, uint32_t serial) {
    if (!accesses)
        return true;
    FOR_EACH_USE (use, accesses)
        if (use->block->serial == serial)
            return true;
    return false;
}

/* These two go by all of the launch's pointers. */
static inline bool accesses_may_read(const struct accesses *accesses, const struct allocation *block) {
    FOR_EACH_USE (use, accesses)
        if (use->block == block && byte_span_size(use->may_read))
            return true;
    return false;
}

static inline bool accesses_may_write(const struct accesses *accesses, const struct allocation *block) {
    FOR_EACH_USE (use, accesses)
        if (use->block == block && byte_span_size(use->may_write))
            return true;
    return false;
}

static inline bool access_calculates(const struct sure_access *access) {
    return access->fate == FATE_USED || access->fate == FATE_STAGED;
}

#endif
