#include "src/model/order.h"

#include "src/model/graphs.h"
#include "src/model/in_flight_write.h"
#include "src/model/update_write.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* How much a call may have waited for, by the time it returns. */
enum wait { WAIT_NONE, WAIT_EARLIER_WORK, WAIT_OWN_WORK, WAIT_ANYTHING };

static stream_mark last_gate;
static struct work own_work;
static const struct work *last_work = &own_work;
static atomic_bool sees_every_call;

static struct streams *streams(void) {
    static struct streams *only;
    if (only)
        return only;
    only = streams_create();
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    if (blocking && strcmp(blocking, "1") == 0)
        streams_doubt_for_good(only);
    return only;
}

const struct streams *order_streams(void) {
    return streams();
}

const struct work *order_last_work(void) {
    return last_work;
}

void order_set_sees_every_call(bool sees) {
    sees_every_call = sees;
}

static bool is_on_device(const struct pointer_arg *arg) {
    bool is_said_to_be = arg->at.space == SPACE_UNKNOWN && arg->operand->side == SIDE_DEVICE;
    return arg->at.space == SPACE_DEVICE || is_said_to_be || !pointer_arg_is_address(arg);
}

static bool may_be_pageable(const struct pointer_arg *arg) {
    return !is_on_device(arg) && arg->at.space != SPACE_PINNED && arg->at.space != SPACE_MANAGED;
}

/* CUDA's "API synchronization behavior". Where it says "may", the call may have. */
static enum wait wait_of_transfer(const struct call_facts *facts) {
    const struct event *event = facts->event;
    const struct pointer_arg *to = &facts->args[TARGET];
    const struct pointer_arg *from = &facts->args[SOURCE];
    if (!facts->arg_count)
        return event->is_async ? WAIT_NONE : WAIT_OWN_WORK;
    /* With no stream of its own, it may take its turn on the device that has the memory. */
    bool is_implicit = !event->is_async || event->stream <= STREAM_PER_THREAD;
    if (is_implicit && streams_use_several_devices(streams()))
        return WAIT_ANYTHING;
    if (event->kind == EVENT_FILL)
        return event->is_async || is_on_device(to) ? WAIT_NONE : WAIT_OWN_WORK;
    if (is_on_device(to) && is_on_device(from))
        return WAIT_NONE;
    if (is_on_device(to) && may_be_pageable(from)) {
        bool is_staged = event->source_order == SOURCE_ORDER_USUAL || event->source_order == SOURCE_ORDER_DURING_CALL;
        bool may_be_pinned = !event->is_async && !space_is_pageable(from->at.space);
        return may_be_pinned ? WAIT_OWN_WORK : is_staged ? WAIT_EARLIER_WORK : WAIT_NONE;
    }
    bool is_between_hosts = to->at.space == SPACE_PINNED && from->at.space == SPACE_PINNED;
    bool is_pageable = may_be_pageable(to) || may_be_pageable(from);
    return !event->is_async || is_between_hosts || is_pageable ? WAIT_OWN_WORK : WAIT_NONE;
}

static enum wait wait_of(const struct call_facts *facts) {
    const struct event *event = facts->event;
    if (facts->is_deferred || event->result != 0)
        return WAIT_NONE;
    switch (event->kind) {
    case EVENT_COPY:
    case EVENT_FILL: return wait_of_transfer(facts);
    case EVENT_ALLOCATE: return event->is_async ? WAIT_NONE : WAIT_ANYTHING;
    case EVENT_FREE: {
        /* CUDA says that it does not wait before it frees a block from a pool. */
        bool is_from_pool = facts->is_valid_free && facts->args[TARGET].at.allocation->allocator == MEMORY_POOL;
        return event->is_async || is_from_pool ? WAIT_NONE : WAIT_ANYTHING;
    }
    default: return WAIT_NONE;
    }
}

/* The host may learn that the work is complete by polling what it writes, unless a trap would show that. */
static bool may_be_polled(const struct work *work, stream_mark mark) {
    for (size_t i = 0; i < work->shared_write_count; i++) {
        const struct shared_write *write = &work->shared_writes[i];
        if (write->span.end - write->span.start <= WORK_FLAG_BYTES && !in_flight_traps_reads(write))
            return true;
    }
    /* A variable that is given as an argument counts as unseen. */
    bool may_write_variable = work->may_set_variable || work->writes_shared_unseen;
    return work->may_signal || (may_write_variable && !in_flight_traps_variable(mark));
}

COMMON static void note_work(struct call_facts *facts) {
    const struct event *event = facts->event;
    if (event_joins_streams(event) && streams_capture(streams(), event->stream))
        graphs_note_captured_event(event);
    else if (event->action == ACTION_LAUNCH_GRAPH)
        last_work = graphs_work(event->handle[0]);
    else if (event->kind == EVENT_LAUNCH)
        last_work = work_of_launch(facts);
    else if (event->kind != EVENT_ALLOCATE)
        work_add(&own_work, facts);
    if (!facts->mark)
        return;
    own_work.writes_shared_unseen |= event->kind == EVENT_HOST_FUNCTION || event->kind == EVENT_WRITE;
    if (last_work->may_communicate)
        streams_add_gate(streams(), facts->mark);
    in_flight_add(facts, last_work);
    if (!last_work->may_communicate && may_be_polled(last_work, facts->mark))
        streams_doubt_stream(streams(), event->stream);
}

/* Another thread may have freed what a copy's pointers were found in, and those of a batch have not been kept. */
static void renew_args(struct call_facts *facts) {
    const struct event *event = facts->event;
    bool moves_bytes =
        (event->kind == EVENT_COPY || event->kind == EVENT_FILL) && event->width && event->height && event->depth;
    if (!moves_bytes || (facts->arg_count && facts->registry_version == registry_version()))
        return;
    pointer_arg_find(event, TARGET, &facts->args[TARGET]);
    pointer_arg_find(event, SOURCE, &facts->args[SOURCE]);
    facts->registry_version = registry_version();
    facts->arg_count = event->kind == EVENT_COPY ? 2 : 1;
}

COMMON static void note_call(struct call_facts *facts, enum wait wait) {
    const struct event *event = facts->event;
    bool is_on_no_stream = (event->kind == EVENT_ALLOCATE || event->kind == EVENT_FREE) && !event->is_async;
    if (wait == WAIT_EARLIER_WORK)
        streams_doubt_stream(streams(), event->stream);
    if (!is_on_no_stream || event->action == ACTION_IMPORT)
        facts->mark = streams_note(streams(), event, facts->began);
    if (wait == WAIT_OWN_WORK)
        streams_doubt_stream(streams(), event->stream);
    if (wait == WAIT_ANYTHING || !sees_every_call)
        streams_doubt_all(streams());
    if (!facts->is_deferred && event->result == 0 && !(is_on_no_stream && wait == WAIT_ANYTHING))
        note_work(facts);
}

COMMON void order_note(struct call_facts *facts) {
    bool was_watching = in_flight_exists();
    if (was_watching && in_flight_may_have_been_polled())
        streams_doubt_all(streams());
    work_clear(&own_work);
    last_work = &own_work;
    renew_args(facts);
    note_call(facts, wait_of(facts));
    if (was_watching || in_flight_exists())
        in_flight_review();
}

/* The work may run, and another thread act on it, before this thread is back to note it. */
COMMON void order_begin(const struct call_facts *facts) {
    const struct event *event = facts->event;
    if (event->kind == EVENT_HOST_FUNCTION || event->kind == EVENT_WRITE) {
        order_note_doubt();
        return;
    }
    bool is_transfer = (event->kind == EVENT_COPY || event->kind == EVENT_FILL) && facts->arg_count;
    const struct pointer_arg *target = &facts->args[TARGET];
    if (!is_transfer || facts->is_deferred || !target->at.allocation || target->at.space == SPACE_DEVICE)
        return;
    in_flight_drop_samples(target->at.allocation->serial);
    if (target->extent > WORK_FLAG_BYTES)
        return;
    streams_doubt_stream(streams(), event->stream);
    in_flight_review();
}

void order_note_doubt(void) {
    streams_doubt_all(streams());
    in_flight_review();
}

void order_note_gate(stream_mark mark) {
    last_gate = mark;
}

bool order_host_may_come_first(void) {
    return streams_host_function_pending(streams());
}

bool order_shared_memory_may_change(void) {
    return order_host_may_come_first() || !streams_is_complete(streams(), last_gate);
}
