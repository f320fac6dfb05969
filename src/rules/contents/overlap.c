#include "src/rules/contents/overlap.h"

#include "src/rules/finding_builder.h"
#include "src/rules/naming.h"
#include "src/rules/root_cause.h"

enum { MOST_ROWS_COMPARED = 1 << 16 };

static struct site_table attempts;

static uintptr_t row_address(const struct event *event, const struct pointer_arg *arg, size_t row) {
    const struct operand *operand = arg->operand;
    return arg->at.address + (row / event->height * operand->slice_rows + row % event->height) * operand->pitch;
}

/* Each side's rows come in rising order, so they are walked as in a merge. */
static bool rows_meet(const struct event *event, const struct pointer_arg *args) {
    size_t rows = event->height * event->depth;
    for (size_t to = 0, from = 0; to < rows && from < rows && to + from < MOST_ROWS_COMPARED;) {
        uintptr_t target = row_address(event, &args[TARGET], to);
        uintptr_t source = row_address(event, &args[SOURCE], from);
        if (target + event->width <= source)
            to++;
        else if (source + event->width <= target)
            from++;
        else
            return true;
    }
    return false;
}

static bool is_onto_itself(const struct event *event, const struct pointer_arg *args) {
    bool has_same_rows = event->height * event->depth == 1 || event->to.pitch == event->from.pitch;
    bool has_same_slices = event->depth == 1 || event->to.slice_rows == event->from.slice_rows;
    return args[TARGET].at.address == args[SOURCE].at.address && has_same_rows && has_same_slices;
}

static void report(struct call_context *context) {
    const struct event *event = context->event;
    struct pointer_arg *args = context->facts->args;
    uintptr_t to = args[TARGET].at.address;
    uintptr_t from = args[SOURCE].at.address;
    enum severity severity = root_cause_numbers_are_dry_runs() ? SEVERITY_NOTE : SEVERITY_WARNING;
    struct finding finding;
    finding_begin(&finding, RULE_OVERLAPPING_COPY, severity, context_stack(context),
                  "%s copies %zu bytes from %s to %s, which is only %zu bytes %s: the two overlap", event->call,
                  event->width * event->height * event->depth, arg_title(context, &args[SOURCE]),
                  arg_title(context, &args[TARGET]), to < from ? from - to : to - from,
                  to < from ? "before it" : "further on");
    args_draw(context, &finding, &args[TARGET]);
    finding_relate_history(&finding, NULL, &args[TARGET].at);
    finding_fix(&finding,
                "CUDA has no memmove, and copies the bytes in any order. Copy %s to a spare buffer and from there to "
                "%s, or keep two buffers and swap the pointers.",
                arg_title(context, &args[SOURCE]), arg_title(context, &args[TARGET]));
    finding_conclude(context, &finding);
}

RARE static void judge(struct call_context *context) {
    const struct event *event = context->event;
    const struct pointer_arg *args = context->facts->args;
    if (!pointer_arg_is_address(&args[TARGET]) || !pointer_arg_is_address(&args[SOURCE]) ||
        is_onto_itself(event, args) || context_is_from_library(context))
        return;
    bool has_rows = event->height * event->depth > 1;
    if (has_rows && !(site_may_try(&attempts, context_stack(context)) && rows_meet(event, args)))
        return;
    if (!context_repeats(context, RULE_OVERLAPPING_COPY))
        report(context);
}

COMMON void overlap_check(struct call_context *context) {
    const struct pointer_arg *to = &context->facts->args[TARGET];
    const struct pointer_arg *from = &context->facts->args[SOURCE];
    if (context->facts->arg_count != 2)
        return;
    if (to->at.address - from->at.address < from->extent || from->at.address - to->at.address < to->extent)
        judge(context);
}
