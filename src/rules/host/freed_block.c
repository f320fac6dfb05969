#include "src/rules/host/freed_block.h"

#include "src/model/world.h"
#include "src/rules/finding_builder.h"
#include "src/rules/naming.h"
#include "src/rules/root_cause.h"

static void report(struct call_context *context, struct pointer_arg *arg) {
    struct heap_block block = {0};
    world.heap_find_freed(arg->at.address, &block); /* for its size, if the record is still there */
    const char *name = arg_name(context, arg);
    struct finding finding;
    finding_begin(&finding, RULE_USE_AFTER_FREE, SEVERITY_ERROR, context_stack(context),
                  "%s %s %s, a host block that has been freed", context->event->call,
                  arg->index == TARGET ? "writes to" : "reads from", arg_title(context, arg));
    FOR_EACH_ARG (drawn, context) {
        if (drawn == arg)
            finding_draw(&finding, or_else(name, "the host block"), 0,
                         &(struct location){.space = SPACE_FREED, .size = block.size}, true);
        else
            arg_draw(context, &finding, drawn, false);
    }
    finding_relate(&finding, "free", stack_of_return_address(arg->at.heap_freer), "%s was freed here",
                   quoted(name, "the block"));
    finding_fix(&finding, "Free it only after this copy. A container frees its elements when it grows or goes out of "
                          "scope, so take `data()` just before the call.");
    /* Never held: CUDA does not refuse such a copy, and after it the heap may be past use. */
    context_conclude(context, finding.rule, finding_submit(&finding));
    root_cause_remember(arg->at.address, or_else(name, ""), context->finding);
}

/* An old record also lies under whatever an offset overshoots into, so the bytes must be such as the block had. */
static bool is_meant_for_block(const struct pointer_arg *arg) {
    struct heap_block block;
    if (arg->at.address == arg->at.start)
        return true;
    return world.heap_find_freed(arg->at.address, &block) &&
           arg->extent <= block.start + block.size - arg->at.address && !root_cause_numbers_are_dry_runs();
}

/* Other languages look malloc up by name, past the hooks, and reach CUDA through a library. */
RARE static void judge(struct call_context *context, struct pointer_arg *arg) {
    bool is_host_side = arg->operand->side != SIDE_DEVICE;
    if (!is_host_side || context_is_from_library(context) || context_repeats(context, RULE_USE_AFTER_FREE) ||
        !is_meant_for_block(arg) || !(arg->at.is_still_free || world.heap_sees_all(arg->extent)))
        return;
    const char *symptom = text_intern_printf("so this %s uses freed memory", context->event->call);
    if (!root_cause_explains(context, &arg->at, arg_name(context, arg), symptom))
        report(context, arg);
}

COMMON void freed_block_check(struct call_context *context) {
    FOR_EACH_ARG (arg, context)
        if (arg->at.heap_freer && !context->finding)
            judge(context, arg);
}
