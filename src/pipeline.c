#include "src/pipeline.h"

#include "src/base/frequency.h"
#include "src/model/device_state.h"
#include "src/model/update.h"
#include "src/rules/rules.h"

void pipeline_configure(const struct options *options) {
    rule_options = options;
}

void pipeline_start(struct pipeline_call *call, const struct event *event) {
    facts_start(&call->facts, event);
    call->context = (struct call_context){.event = event, .facts = &call->facts};
}

static void run_rules_before(struct call_context *context) {
    enum event_kind kind = context->event->kind;
    rules_run(BEFORE_ANY_CALL, context);
    if (kind == EVENT_LAUNCH)
        rules_run(context->facts->is_repeat ? BEFORE_REPEATED_LAUNCH : BEFORE_LAUNCH, context);
    else if (kind == EVENT_ALLOCATE)
        rules_run(BEFORE_ALLOCATE, context);
    else if (context->facts->arg_count)
        rules_run(kind == EVENT_FREE ? BEFORE_FREE : BEFORE_TRANSFER, context);
    else if (context->event->action == ACTION_LAUNCH_GRAPH)
        rules_run(BEFORE_GRAPH_LAUNCH, context);
    else if (context->event->action == ACTION_RECORD_EVENT)
        rules_run(BEFORE_EVENT_RECORD, context);
}

COMMON void pipeline_before(struct pipeline_call *call) {
    if (device_is_lost())
        return;
    model_observe(&call->facts);
    if (!device_is_unavailable())
        run_rules_before(&call->context);
    call->facts.is_mistake = call->context.finding != 0;
    model_begin(&call->facts);
    caller_release_frames(&call->facts.caller);
}

bool pipeline_awaits_result(const struct pipeline_call *call) {
    return call->context.awaits_result || model_awaits_result(&call->facts);
}

static void run_rules_after(struct call_context *context) {
    if (context->event->result != 0) {
        rules_run(AFTER_FAILURE, context);
        return;
    }
    if (context->event->kind == EVENT_ALLOCATE)
        rules_run(AFTER_ALLOCATE, context);
    rules_run(AFTER_SUCCESS, context);
}

COMMON void pipeline_after(struct pipeline_call *call) {
    model_end(&call->facts);
    if (call->facts.lost_device || !device_is_lost())
        run_rules_after(&call->context);
    caller_release_frames(&call->facts.caller);
}

COMMON void pipeline_past_join(const struct event *event) {
    if (device_is_lost())
        return;
    struct pipeline_call call;
    pipeline_start(&call, event);
    call.facts.caller.has_returned = true;
    model_note_past_join(&call.facts);
    rules_run(AFTER_PAST_JOIN, &call.context);
    if (event->action == ACTION_RECORD_EVENT)
        rules_run(BEFORE_EVENT_RECORD, &call.context);
}

void pipeline_unseen_launches(void) {
    model_note_unseen_launches();
}

static void start_item(struct pipeline_call *call, struct pipeline_call *batch, const struct event *item) {
    pipeline_start(call, item);
    call->facts.caller.stack = caller_stack(&batch->facts.caller);
}

void pipeline_before_item(struct pipeline_call *batch, const struct event *item) {
    struct pipeline_call call;
    start_item(&call, batch, item);
    pipeline_before(&call);
    batch->facts.is_deferred = call.facts.is_deferred;
    batch->context.awaits_result |= call.context.awaits_result;
    if (call.context.finding)
        batch->context.finding = call.context.finding;
}

void pipeline_after_item(struct pipeline_call *batch, const struct event *item) {
    struct pipeline_call call;
    start_item(&call, batch, item);
    call.context.finding = batch->context.finding;
    call.facts.is_mistake = call.context.finding != 0;
    call.facts.is_deferred = batch->facts.is_deferred;
    pipeline_after(&call);
    batch->context.finding = call.context.finding;
}

static void run_unless_excused(enum moment moment, struct call_context *context) {
    if (!device_has_left_kernel_unrun())
        rules_run(moment, context);
}

void pipeline_libc_free(uintptr_t address) {
    struct event event = {
        .call = "free", .kind = EVENT_FREE, .height = 1, .depth = 1, .to = {address, SIDE_HOST, .argument = 1}};
    struct pipeline_call call;
    pipeline_start(&call, &event);
    run_unless_excused(ON_LIBC_FREE, &call.context);
    caller_release_frames(&call.facts.caller);
}

void pipeline_host_fault(const struct host_fault *fault) {
    struct event event = {.call = ""};
    struct pipeline_call call;
    pipeline_start(&call, &event);
    call.context.fault = fault;
    run_unless_excused(ON_HOST_FAULT, &call.context);
    caller_release_frames(&call.facts.caller);
}

void pipeline_host_trap(const struct host_fault *fault) {
    struct event event = {.call = ""};
    struct pipeline_call call;
    pipeline_start(&call, &event);
    call.context.fault = fault;
    if (!device_is_lost())
        run_unless_excused(ON_HOST_TRAP, &call.context);
    model_note_host_trap();
    caller_release_frames(&call.facts.caller);
}

void pipeline_kernel_fault(const struct kernel_fault *fault) {
    if (device_is_lost())
        return;
    struct pipeline_call call;
    pipeline_start(&call, fault->event);
    call.context.kernel_fault = fault;
    model_observe_fault(&call.facts, fault);
    rules_run(ON_KERNEL_FAULT, &call.context);
}

void pipeline_finish(int status, bool has_crashed) {
    struct call_context context = {.program_failed = status != 0 || has_crashed};
    run_unless_excused(AT_END, &context);
    if (!has_crashed && !device_is_lost())
        rules_run(AT_EXIT, &context);
}
