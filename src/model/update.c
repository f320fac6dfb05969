#include "src/model/update.h"

#include "src/base/frequency.h"
#include "src/model/catalog.h"
#include "src/model/device_state.h"
#include "src/model/order.h"
#include "src/model/update_write.h"

#include <string.h>

void facts_start(struct call_facts *facts, const struct event *event) {
    memset(facts, 0, offsetof(struct call_facts, args));
    facts->event = facts->caller.event = event;
}

static bool runs_kernels(const struct event *event) {
    return event->kind == EVENT_LAUNCH || event->action == ACTION_LAUNCH_GRAPH;
}

/* The commonest calls are recorded in full before they are made, which saves taking the lock again. */
static bool is_recorded_before(const struct event *event) {
    return runs_kernels(event) || event->kind == EVENT_FREE || event_joins_streams(event);
}

static bool leaves_memory_alone(const struct event *event) {
    return event->kind == EVENT_SYNCHRONIZE || event->action == ACTION_WAIT_EVENT;
}

COMMON void model_observe(struct call_facts *facts) {
    facts->is_deferred = graphs_defer(facts->event);
    facts->began = streams_now(order_streams());
    if (!leaves_memory_alone(facts->event) && facts->event->kind != EVENT_LAUNCH)
        launch_forget_last();
    switch (facts->event->kind) {
    case EVENT_ALLOCATE: allocate_observe(facts); break;
    case EVENT_FREE: release_observe(facts); break;
    case EVENT_COPY:
    case EVENT_FILL: transfer_observe(facts); break;
    case EVENT_LAUNCH: launch_observe(facts); break;
    default: break;
    }
    if (is_recorded_before(facts->event))
        order_note(facts);
}

COMMON void model_begin(struct call_facts *facts) {
    order_begin(facts);
    switch (facts->event->kind) {
    case EVENT_FREE: release_begin(facts); break;
    case EVENT_COPY:
    case EVENT_FILL: transfer_begin(facts); break;
    case EVENT_LAUNCH: launch_begin(facts); break;
    default: break;
    }
    if (facts->event->action == ACTION_LAUNCH_GRAPH) {
        launch_begin(facts);
        graphs_begin_launch(facts->event);
    }
}

bool model_awaits_result(const struct call_facts *facts) {
    enum event_kind kind = facts->event->kind;
    bool is_unread_launch = kind == EVENT_LAUNCH && !(facts->kernel && facts->kernel->has_signature);
    bool is_recorded_already = is_recorded_before(facts->event) || kind == EVENT_OTHER;
    return facts->is_deferred || is_unread_launch || !is_recorded_already;
}

static void record_success(struct call_facts *facts) {
    switch (facts->event->kind) {
    case EVENT_ALLOCATE: allocate_end(facts); break;
    case EVENT_EXPOSE: expose_end(facts); break;
    case EVENT_RESET: reset_end(facts); break;
    case EVENT_TEXTURE: textures_end(facts); break;
    case EVENT_WRITE: unseen_write_end(facts); break;
    default: break;
    }
    if (facts->is_deferred)
        graphs_add_node(facts);
}

void model_end(struct call_facts *facts) {
    if (!leaves_memory_alone(facts->event) || facts->event->result != 0)
        launch_forget_last();
    facts->lost_device = device_state_note(facts->event);
    if (device_is_lost())
        return;
    if (facts->event->kind == EVENT_GRAPH)
        graphs_end(facts);
    if (!is_recorded_before(facts->event))
        order_note(facts);
    else if (facts->event->result != 0)
        order_note_doubt(); /* the work that was noted never runs */
    switch (facts->event->kind) {
    case EVENT_COPY:
    case EVENT_FILL: transfer_end(facts); break;
    case EVENT_FREE: release_end(facts); break;
    default: break;
    }
    if (facts->event->result == 0)
        record_success(facts);
}

COMMON void model_note_past_join(struct call_facts *facts) {
    facts->began = streams_now(order_streams());
    if (!leaves_memory_alone(facts->event))
        launch_forget_last();
    order_note(facts);
}

void model_note_unseen_launches(void) {
    launch_note_unseen();
    order_note_doubt();
}

void model_note_host_trap(void) {
    order_note_doubt();
}

void model_observe_fault(struct call_facts *facts, const struct kernel_fault *fault) {
    const struct launch *launch = &facts->event->launch;
    facts->caller.stack = launch->site;
    facts->caller.has_returned = true;
    facts->kernel = catalog_known(launch->kernel, launch->name);
    facts->arguments = facts_all_arguments(facts);
    if (fault->outcome->ending == KERNEL_UNRUN || fault->outcome->ending == KERNEL_STARVED)
        device_state_note_unrun();
}
