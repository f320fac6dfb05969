/* What may be complete, or ordered, although the stream model does not know it to be. */
#include "src/base/frequency.h"
#include "src/model/streams_parts.h"

void streams_doubt_until(struct streams *streams, uint64_t time) {
    if (streams->doubted < time)
        streams->doubted = time;
}

void streams_doubt_all(struct streams *streams) {
    streams_doubt_until(streams, streams->lanes.now);
}

void streams_doubt_for_good(struct streams *streams) {
    streams_doubt_until(streams, UINT64_MAX);
}

void streams_doubt_stream(struct streams *streams, uintptr_t stream) {
    lanes_doubt(&streams->lanes, &streams_take_turn(streams, stream)->clock);
}

void streams_add_gate(struct streams *streams, stream_mark mark) {
    lanes_add(&streams->gates, mark);
    streams_doubt_all(streams);
}

bool streams_use_several_devices(const struct streams *streams) {
    return streams->uses_other_devices;
}

bool streams_is_surely_pending(const struct streams *streams, stream_mark mark) {
    return mark / STREAM_LANES > streams->doubted && lanes_is_surely_pending(&streams->lanes, mark);
}

bool streams_is_surely_unordered(const struct streams *streams, stream_mark mark) {
    return streams->latest && !streams_clock_has(&streams->latest->clock, mark) &&
           streams_is_surely_pending(streams, mark);
}

/* The driver can change a thread's context unseen, so a wait for one device may be for any. */
static bool may_wait_for_anything(const struct event *event) {
    if (event->result != 0)
        return event->result != RESULT_IS_NOT_READY;
    bool changes_arrays = event->action == ACTION_CREATE_ARRAY || event->action == ACTION_DESTROY_ARRAY;
    return changes_arrays || event->action == ACTION_MAY_WAIT || event->action == ACTION_WAIT_DEVICE ||
           event->kind == EVENT_RESET;
}

static bool hides_later_order(const struct streams *streams, const struct event *event) {
    switch (event->action) {
    case ACTION_ORDER_UNSEEN:
    case ACTION_IMPORT:
    case ACTION_EXPORT: return true;
    case ACTION_RECORD_EVENT:
    case ACTION_WAIT_EVENT:
        if (event->flags & EVENT_IS_EXTERNAL)
            return true;
        break;
    case ACTION_ADD_NODE:
        if (event->kind == EVENT_OTHER) /* it may record an event, or wait for one */
            return true;
        break;
    default: break;
    }
    bool may_mistake_device = event->is_driver && streams->uses_other_devices;
    return may_mistake_device || event->launch.records_event;
}

COMMON void streams_review_doubts(struct streams *streams, const struct event *event) {
    if (hides_later_order(streams, event))
        streams_doubt_for_good(streams);
    if (streams->gates.lanes || may_wait_for_anything(event))
        streams_doubt_all(streams);
    if (streams->gates.lanes && streams_have_finished(streams, &streams->gates))
        streams->gates.lanes = 0;
}
