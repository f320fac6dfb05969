#include "src/rules/host_fault.h"

#include "src/rules/finding_builder.h"
#include "src/rules/handled.h"
#include "src/rules/host/file_io.h"
#include "src/rules/root_cause.h"
#include "src/rules/round_trip.h"
#include "src/site/source/expression.h"

/* A handler of the program's own may report the crash, or may have been waiting for it. */
static void conclude(struct call_context *context, struct finding *finding) {
    if (context->fault->is_fatal) {
        finding_submit(finding);
        return;
    }
    context->finding = finding_hold(finding);
    handled_watch_fault(context, finding->severity);
}

static void report_replaced_pointer(struct call_context *context, const struct location *at,
                                    const struct dereference *access, stack_id download, const char *symptom) {
    struct finding finding;
    finding_begin(&finding, RULE_HOST_DEREF_DEVICE, SEVERITY_ERROR, download,
                  "this copy replaced %s with a device address, which host code then used",
                  access->pointer ? text_intern_printf("the host pointer `%s`", access->pointer) : "a host pointer");
    finding_draw(&finding, or_else(access->pointer, "the pointer"), 0, at, true);
    finding_relate(&finding, "symptom", context_stack(context), "%s", symptom);
    finding_relate_history(&finding, NULL, at);
    finding_fix(&finding, "Copying a struct back copies its device pointers too. Copy the array itself into the host's "
                          "buffer, or save the host pointer first and put it back.");
    conclude(context, &finding);
}

static void report_access(struct call_context *context, const struct location *at, const struct dereference *access,
                          const char *action) {
    const char *name = access->pointer ? access->pointer : site_of(at->origin_at)->slot.name;
    bool is_freed = at->space == SPACE_FREED;
    struct finding finding;
    finding_begin(&finding, is_freed ? RULE_USE_AFTER_FREE : RULE_HOST_DEREF_DEVICE, SEVERITY_ERROR,
                  context_stack(context), "%s, but %s is %s", action, quoted(name, "that"), space_phrase(at->space));
    finding_draw(&finding, or_else(name, "the pointer"), 0, at, true);
    finding_relate_history(&finding, name, at);
    if (is_freed)
        finding_fix(&finding, "Free it only after its last use.");
    else
        finding_fix(&finding,
                    "Host code can pass a device pointer around, but not look through it. Move the bytes with "
                    "cudaMemcpy and use a host copy, or allocate with cudaMallocManaged.");
    conclude(context, &finding);
}

static void judge(struct call_context *context, const struct host_fault *fault, const struct location *at) {
    struct dereference access = {0};
    if (!expression_touching(context_frames(context), fault->address, &access))
        access = (struct dereference){0};
    const char *verb = fault->is_write ? "wrote" : "read";
    const char *action = access.access
                             ? text_intern_printf("host code %s `%s`", verb, access.access)
                             : text_intern_printf("host code %s through %s", verb, quoted(access.pointer, "a pointer"));
    const char *symptom = text_intern_printf("%s here, and crashed", action);
    struct location pointer = *at;
    if (at->space == SPACE_DEVICE || access.pointer)
        pointer.address = access.pointer ? access.pointer_value : at->start;
    if (root_cause_explains(context, &pointer, access.pointer, symptom)) {
        finding_add_symptom(context->finding, SEVERITY_ERROR, context_stack(context), "%s", symptom);
        return;
    }
    /* Any other crash is the program's own affair, and nothing to do with CUDA. */
    if (!at->allocation && at->space != SPACE_DEVICE)
        return;
    stack_id download = round_trip_download_of(at, access.pointer_address);
    if (download)
        report_replaced_pointer(context, at, &access, download, symptom);
    else
        report_access(context, at, &access, action);
}

void host_fault_check(struct call_context *context) {
    const struct host_fault *fault = context->fault;
    if (fault->io) {
        file_io_check(context, fault->io);
        return;
    }
    struct location at = location_of(fault->address);
    if (at.space != SPACE_DEVICE && !fault->is_fatal)
        return;
    if (fault->call && fault->call->finding) {
        finding_add_symptom(fault->call->finding, SEVERITY_ERROR, fault->call->facts->caller.stack, "the call crashed");
        return;
    }
    if (at.space == SPACE_MANAGED || at.space == SPACE_PINNED)
        return;
    struct caller *caller = &context->facts->caller;
    caller->frames = frames_capture(fault->context);
    caller->stack = frames_stack(caller->frames);
    judge(context, fault, &at);
}
