#include "src/rules/order/history.h"

#include "src/base/alloc.h"
#include "src/model/order.h"

enum { MOST_BLOCKS = 1024, MOST_TOUCHES = 24 };

struct history {
    uint32_t serial;
    uint32_t count;
    stream_mark changed; /* the last write that did not merely repeat the one before, */
    uint32_t inputs;     /* with its inputs and bytes */
    struct byte_runs written;
    struct queued_touch touches[MOST_TOUCHES];
};

/* By serial, so that the blocks of one stretch of a program do not displace each other. */
static struct history *histories[MOST_BLOCKS];

COMMON const struct queued_touch *history_of(uint32_t serial, size_t *count) {
    const struct history *history = histories[serial % MOST_BLOCKS];
    *count = history && history->serial == serial ? history->count : 0;
    return history ? history->touches : NULL;
}

COMMON stream_mark history_changed(uint32_t serial) {
    const struct history *history = histories[serial % MOST_BLOCKS];
    return history && history->serial == serial ? history->changed : 0;
}

/* While the first write is pending, the host may not change what that reads. */
COMMON bool history_is_repeat(const struct work *work, const struct touch *touch) {
    const struct history *history = histories[touch->serial % MOST_BLOCKS];
    if (touch->reads || touch->is_staged || !history_changed(touch->serial) || history->inputs != touch->inputs ||
        !byte_runs_are_equal(&history->written, &touch->bytes))
        return false;
    for (const struct touch *other = work->touches; other < work->touches + work->count; other++)
        if (other->reads && history_changed(other->serial) >= history->changed)
            return false;
    return streams_is_surely_pending(order_streams(), history->changed);
}

/* Whatever races with the old one then races with the new one too. */
static bool supersedes(const struct touch *touch, stream_mark mark, const struct queued_touch *old) {
    return byte_runs_are_equal(&touch->bytes, &old->touch.bytes) && touch->writes == old->touch.writes &&
           touch->is_ordered == old->touch.is_ordered && streams_lane(mark) == streams_lane(old->mark);
}

/* Drops what may be complete, or failing that gives the oldest. */
static struct queued_touch *make_room(struct history *history) {
    uint32_t kept = 0;
    struct queued_touch *oldest = history->touches;
    for (const struct queued_touch *old = history->touches; old < history->touches + history->count; old++)
        if (streams_is_surely_pending(order_streams(), old->mark))
            history->touches[kept++] = *old;
    history->count = kept;
    if (kept < MOST_TOUCHES)
        return &history->touches[history->count++];
    for (struct queued_touch *old = history->touches; old < history->touches + kept; old++)
        if (old->mark < oldest->mark)
            oldest = old;
    return oldest;
}

COMMON void history_add(const struct work *work, const struct touch *touch, stream_mark mark, uintptr_t stream) {
    struct history **slot = &histories[touch->serial % MOST_BLOCKS];
    if (!*slot)
        *slot = alloc_zeroed(1, sizeof **slot);
    struct history *history = *slot;
    if (history->serial != touch->serial)
        history->changed = history->count = 0;
    history->serial = touch->serial;
    if (touch->writes && !history_is_repeat(work, touch)) {
        history->changed = mark;
        history->inputs = touch->inputs;
        history->written = touch->bytes;
    }
    struct queued_touch *place = history->touches;
    while (place < history->touches + history->count && !supersedes(touch, mark, place))
        place++;
    if (place == history->touches + history->count)
        place = make_room(history);
    place->touch = *touch;
    place->mark = mark;
    place->stream = stream;
}
