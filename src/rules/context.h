/* One call as the rules see it: the facts going in, and the findings coming out. Nothing in src/rules is thread-safe.
 */
#ifndef PTRGUARD_RULES_CONTEXT_H
#define PTRGUARD_RULES_CONTEXT_H

#include "src/base/frequency.h"
#include "src/model/facts.h"
#include "src/report/report.h"

struct host_fault;
struct kernel_fault;

struct call_context {
    const struct event *event;
    struct call_facts *facts;
    finding_id finding;                      /* that this call has given, or is a symptom of */
    finding_id size_finding;                 /* that explains its size */
    struct pointer_arg *overrun;             /* the argument that does not fit its object, for ON_OVERRUN */
    const struct host_fault *fault;          /* for ON_HOST_FAULT */
    const struct kernel_fault *kernel_fault; /* for ON_KERNEL_FAULT */
    bool awaits_result;                      /* a rule wants to hear of it, even if the model does not */
    bool program_failed;                     /* for AT_END: it crashed, or exits with a status other than 0 */
    bool loses_host_block;                   /* an allocation's slot holds the only pointer to a host block */
};

extern const struct options *rule_options;

/* For what is nearly always a mistake but has not been shown to do harm. */
static inline enum severity severity_of_unproved(void) {
    return rule_options->strict ? SEVERITY_WARNING : SEVERITY_NOTE;
}

static inline stack_id context_stack(struct call_context *context) {
    return caller_stack(&context->facts->caller);
}

/* With its Python lines even if the call is a framework's. For wording only, since that is then another site. */
static inline stack_id context_stack_in_full(struct call_context *context) {
    stack_id stack = context_stack(context);
    return context->facts->caller.has_returned ? stack : stack_with_python(stack, STACK_FOR_RECORD);
}

static inline const struct frames *context_frames(struct call_context *context) {
    return caller_frames(&context->facts->caller);
}

static inline const struct site *context_site(struct call_context *context) {
    return caller_site(&context->facts->caller);
}

static inline struct written context_argument(struct call_context *context, int position) {
    return caller_argument(&context->facts->caller, position);
}

static inline bool context_is_from_library(struct call_context *context) {
    return context_site(context)->is_from_library;
}

#define FOR_EACH_ARG(arg, context)                                                                                     \
    for (struct pointer_arg * (arg) = (context)->facts->args;                                                          \
         (arg) < (context)->facts->args + (context)->facts->arg_count; (arg)++)

/* The other side of a copy; null for a fill. */
struct pointer_arg *context_other_arg(struct call_context *context, const struct pointer_arg *arg);

/* The device block that the call copies to the host now, and not as a node of a graph; else null. */
static inline const struct allocation *context_downloaded_block(const struct call_context *context) {
    const struct call_facts *facts = context->facts;
    bool is_from_device = facts->arg_count == 2 && facts->args[SOURCE].at.space == SPACE_DEVICE && !facts->is_deferred;
    return is_from_device && space_is_host_writable(facts->args[TARGET].at.space) ? facts->args[SOURCE].at.allocation
                                                                                  : NULL;
}

/* The latest finding that a site has given. Wording one is slow, so a loop's later rounds only count it. */
struct site_finding {
    finding_id id; /* 0 if there is none */
    enum rule rule;
};

struct site_finding site_finding_of(stack_id stack);
void site_finding_set(stack_id stack, enum rule rule, finding_id finding);

/* If this site has already given a finding of this rule, counts a repeat and returns true. */
bool context_repeats(struct call_context *context, enum rule rule);
RARE void context_conclude(struct call_context *context, enum rule rule, finding_id finding);

#endif
