#include "src/rules/host/graph_buffer.h"

#include "src/base/hash.h"
#include "src/model/graphs.h"
#include "src/model/world.h"
#include "src/rules/finding_builder.h"
#include "src/rules/naming.h"

#include <pthread.h>
#include <stdlib.h>

/* The oldest are forgotten, and then go unchecked. */
enum { MOST_BUFFERS = 1024 };
/* Ours, CUPTI's and the runtime's, which count against a stack's length and are not among its places. */
enum { MOST_HIDDEN_FRAMES = 20 };

/* What was at an address when a node was last given it. */
struct buffer {
    uintptr_t address;
    struct location at;
    const char *name;
    stack_id given_at;
    finding_id finding;
    bool is_freed; /* these two are for a heap block, */
    stack_id freed_at;
    pthread_t thread;    /* and the rest for a variable */
    size_t depth;        /* of the function whose frame it is in */
    stack_id cleared_at; /* a launch that is inside that function */
    UT_hash_handle hh;
};

static struct buffer *buffers;

static struct buffer *buffer_at(uintptr_t address) {
    struct buffer *buffer = NULL;
    HASH_FIND(hh, buffers, &address, sizeof address, buffer);
    return buffer;
}

static void forget(struct buffer *buffer) {
    if (!buffer)
        return;
    HASH_DEL(buffers, buffer);
    free(buffer);
}

static void remember(struct call_context *context, int index) {
    struct pointer_arg arg = pointer_arg_of(context->event, index);
    struct buffer buffer = {.address = arg.at.address, .given_at = context_stack(context), .thread = pthread_self()};
    forget(buffer_at(buffer.address));
    bool is_variable = arg.at.space == SPACE_HOST_STACK && context_site(context)->has_debug_info &&
                       frames_depth_of(context_frames(context), buffer.address, &buffer.depth);
    if ((!is_variable && arg.at.space != SPACE_HOST_HEAP) || context_is_from_library(context))
        return;
    if (is_variable)
        location_find_variable(&arg.at, context_frames(context));
    else
        world.heap_watch(arg.at.start);
    buffer.at = arg.at;
    buffer.name = or_else(context_argument(context, arg.operand->argument).text, arg.at.variable);
    if (HASH_COUNT(buffers) == MOST_BUFFERS)
        forget(buffers);
    struct buffer *added = alloc_copy(&buffer, sizeof buffer);
    HASH_ADD(hh, buffers, address, sizeof added->address, added);
}

COMMON void graph_buffer_note_call(struct call_context *context) {
    const struct event *event = context->event;
    bool sets_copy_node = context->facts->is_deferred ? event->kind == EVENT_COPY : event->node_kind == EVENT_COPY;
    for (int index = TARGET; sets_copy_node && index <= SOURCE; index++)
        remember(context, index);
}

void graph_buffer_note_free(struct call_context *context) {
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->hh.next) {
        if (buffer->at.space != SPACE_HOST_HEAP || buffer->at.start != context->event->to.address || buffer->is_freed)
            continue;
        buffer->is_freed = true;
        buffer->freed_at = context_stack(context);
    }
}

/* Null if the stack may be cut short. A fiber's is not its thread's, and neither is where an unwind gave up. */
static const struct place *outermost_place(stack_id stack) {
    size_t count = 0;
    const struct place *places = stack_places(stack, &count);
    return count && count < STACK_MOST_FRAMES - MOST_HIDDEN_FRAMES ? &places[count - 1] : NULL;
}

static bool has_returned(struct buffer *buffer, stack_id launch) {
    if (launch == buffer->cleared_at || !pthread_equal(buffer->thread, pthread_self()))
        return false;
    const struct place *then = outermost_place(buffer->given_at);
    const struct place *now = outermost_place(launch);
    if (then && now && finding_same_place(then, now) && !stack_still_inside(buffer->given_at, buffer->depth, launch))
        return true;
    buffer->cleared_at = launch;
    return false;
}

/* A loop's next round may get its block where the last one's was, and then the graph works by luck. */
static bool has_been_replaced_in_kind(const struct buffer *buffer) {
    struct location now = location_of(buffer->address);
    return now.space == SPACE_HOST_HEAP && now.heap_caller == buffer->at.heap_caller && now.start == buffer->at.start;
}

static void report(struct call_context *context, const struct graph_node *node, struct buffer *buffer, int index) {
    const char *subject = quoted(buffer->name, "a host buffer");
    const char *fate = buffer->is_freed ? "has been freed" : "was in a function that has returned";
    struct location gone = buffer->at;
    struct finding finding;
    finding_begin(&finding, RULE_USE_AFTER_FREE, has_been_replaced_in_kind(buffer) ? SEVERITY_WARNING : SEVERITY_ERROR,
                  node->stack, "a graph keeps the address of %s, and by the time that it %s, the memory %s", subject,
                  index == SOURCE ? "reads from there" : "writes there", fate);
    gone.space = SPACE_FREED;
    gone.freed_by = buffer->is_freed ? "free or delete" : NULL;
    gone.freed_at = buffer->freed_at;
    finding_draw(&finding, or_else(buffer->name, "the buffer"), 0, &gone, true);
    finding_relate(&finding, "launch", context_stack(context), "the graph makes that copy at this launch");
    finding_relate_history(&finding, buffer->name, &gone);
    if (gone.variable)
        finding_relate_place(&finding, "host-allocation", &gone.declared, "`%s` is declared here", gone.variable);
    finding_fix(&finding,
                "A graph copies at each launch, not when it is built. Keep %s for as long as the graph: "
                "make it a member, or allocate it with cudaMallocHost and free it after cudaGraphExecDestroy.",
                subject);
    buffer->finding = finding_submit(&finding);
}

static void check_operand(struct call_context *context, const struct graph_node *node, int index) {
    const struct operand *operand = index == TARGET ? &node->event.to : &node->event.from;
    struct buffer *buffer = buffer_at(operand->address + operand->offset);
    if (!buffer || buffer->given_at != node->stack)
        return;
    if (buffer->at.space == SPACE_HOST_HEAP ? !buffer->is_freed : !has_returned(buffer, context_stack(context)))
        return;
    if (buffer->finding)
        report_repeat(buffer->finding);
    else
        report(context, node, buffer, index);
}

void graph_buffer_check(struct call_context *context) {
    for (const struct graph_node *node = buffers ? graphs_nodes(context->event->handle[0]) : NULL; node;
         node = node->next)
        for (int index = TARGET; node->event.kind == EVENT_COPY && index <= SOURCE; index++)
            check_operand(context, node, index);
}
