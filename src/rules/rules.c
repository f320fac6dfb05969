#include "src/rules/rules.h"

#include "src/rules/allocate.h"
#include "src/rules/clobber.h"
#include "src/rules/elements.h"
#include "src/rules/gpu_failure.h"
#include "src/rules/graph.h"
#include "src/rules/launch.h"
#include "src/rules/leak.h"
#include "src/rules/overwrite.h"
#include "src/rules/release.h"
#include "src/rules/transfer.h"

static void check_registration(struct check *check) {
    struct party party = party_of(check->event, TARGET);
    if (!check->size_finding)
        elements_check(check, &party, 1);
}

void rules_before(struct check *check) {
    const struct event *event = check->event;
    if (gpu_failure_has_ended_run())
        return;
    check->is_deferred = graph_defers(event);
    switch (event->kind) {
    case EVENT_ALLOCATE:
        allocate_before(check);
        if (event->memory == MEMORY_REGISTERED)
            check_registration(check);
        break;
    case EVENT_FREE: release_before(check); break;
    case EVENT_COPY:
    case EVENT_FILL: transfer_before(check); break;
    case EVENT_LAUNCH: launch_check(check); break;
    default: break;
    }
    if (event->action == ACTION_LAUNCH_GRAPH)
        graph_before_launch(check);
    else if (event->action == ACTION_RECORD_EVENT)
        overwrite_note_timing();
    check_release_frames(check);
}

static void after_success(struct check *check) {
    const struct event *event = check->event;
    if (event->kind == EVENT_ALLOCATE)
        allocate_after(check);
    else if (event->kind == EVENT_EXPOSE)
        expose_after(check);
    else if (event->kind == EVENT_RESET)
        release_after_reset(check);
    else if (check->is_deferred && event->kind >= EVENT_COPY && event->kind <= EVENT_LAUNCH)
        graph_add_node(check, launch_pack(check));
}

void rules_after(struct check *check) {
    const struct event *event = check->event;
    gpu_failure_check(check);
    if (!gpu_failure_has_ended_run()) {
        if (event->kind == EVENT_COPY || event->kind == EVENT_FILL)
            transfer_after(check);
        else if (event->kind == EVENT_FREE)
            release_after(check);
        else if (event->kind == EVENT_GRAPH)
            graph_after(check);
        if (event->result == 0)
            after_success(check);
        else if (event->kind == EVENT_ALLOCATE)
            allocate_failed(check);
    }
    check_release_frames(check);
}

void rules_finish(bool has_crashed) {
    if (has_crashed || gpu_failure_has_ended_run())
        return;
    clobber_finish();
    overwrite_finish();
    if (check_options->detect_leaks)
        leak_finish();
}
