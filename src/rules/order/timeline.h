/* The last few calls on streams, from which an order finding gets its timeline. */
#ifndef PTRGUARD_RULES_ORDER_TIMELINE_H
#define PTRGUARD_RULES_ORDER_TIMELINE_H

#include "src/rules/context.h"
#include "src/rules/order/history.h"

void timeline_note_work(struct call_context *context, const struct touch *first);
/* A call that is no work, and has succeeded. */
void timeline_note_call(struct call_context *context);

/* The second of two accesses. */
struct timeline_end {
    bool is_on_host;
    uintptr_t stream;
    stack_id stack;
    const char *label;
};

/* From a little before `earlier` to `later`: what was put on their streams, and what the host waited for. */
RARE void timeline_draw(struct call_context *context, struct finding *finding, const struct queued_touch *earlier,
                        const char *earlier_label, const struct timeline_end *later);

/* Two nodes of one graph. */
RARE void timeline_draw_branches(struct finding *finding, stack_id earlier, const char *earlier_label, stack_id later,
                                 const char *later_label);

/* Where the stream last waited for an event, if that came after the work with this mark; else 0. */
stack_id timeline_wait_since(uintptr_t stream, stream_mark mark);

#endif
