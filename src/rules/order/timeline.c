#include "src/rules/order/timeline.h"

#include "src/base/alloc.h"
#include "src/base/bits.h"
#include "src/model/order.h"
#include "src/rules/finding_builder.h"
#include "src/rules/order/wording.h"

/* Finding a call's stack is most of the cost of noting it, so only the first calls that are no work get one. */
enum { RING = 64, STEPS_BEFORE = 2, MOST_CALLS_WITH_STACKS = 4096 };

struct entry {
    uint64_t time; /* by the streams' clock */
    uintptr_t stream;
    const char *name;
    stack_id stack;
    unsigned char action; /* an enum action */
    bool is_kernel;
};

static struct entry ring[RING];
static size_t noted;

COMMON void timeline_note_work(struct call_context *context, const struct touch *first) {
    const struct event *event = context->event;
    bool is_kernel = event->kind == EVENT_LAUNCH;
    ring[noted++ % RING] = (struct entry){.time = context->facts->mark / STREAM_LANES,
                                          .stream = event->stream,
                                          .name = is_kernel ? first->name : event->call,
                                          .stack = context_stack(context),
                                          .is_kernel = is_kernel};
}

COMMON void timeline_note_call(struct call_context *context) {
    static size_t calls;
    const struct event *event = context->event;
    switch (event->action) {
    case ACTION_CREATE_STREAM:
    case ACTION_DESTROY_STREAM: stream_name_note(context); break;
    case ACTION_RECORD_EVENT:
    case ACTION_WAIT_EVENT:
    case ACTION_WAIT_STREAM:
    case ACTION_AWAIT_EVENT:
        ring[noted++ % RING] = (struct entry){.time = streams_now(order_streams()),
                                              .stream = event->stream,
                                              .name = event->call,
                                              .stack = calls++ < MOST_CALLS_WITH_STACKS ? context_stack(context) : 0,
                                              .action = (unsigned char)event->action};
        break;
    default: break;
    }
}

static bool is_hosts(const struct entry *entry) {
    return entry->action == ACTION_WAIT_STREAM || entry->action == ACTION_AWAIT_EVENT;
}

static const char *label_of(struct call_context *context, const struct entry *entry) {
    if (entry->action == ACTION_WAIT_STREAM)
        return text_intern_printf("waits for %s", stream_title(context, entry->stream));
    if (entry->action == ACTION_NONE)
        return touch_title(&(struct touch){.name = entry->name, .kind = entry->is_kernel ? TOUCH_KERNEL : TOUCH_COPY});
    int index = entry->action == ACTION_WAIT_EVENT;
    const char *name = stack_has_debug_info(entry->stack) ? call_argument(entry->stack, entry->name, index).text : NULL;
    return text_intern_printf("%s %s", entry->action == ACTION_RECORD_EVENT ? "records" : "waits for",
                              quoted(name, "an event"));
}

static struct timeline_step step_of(const char *lane, const char *label, stack_id stack, bool is_access) {
    return (struct timeline_step){lane, label, *stack_user_place(stack), is_access};
}

/* The entries of interest, oldest first, without the two accesses. `before` is how many precede the earlier one. */
static size_t choose_entries(const struct queued_touch *earlier, const struct timeline_end *later, uint64_t end,
                             const struct entry *out[RING], size_t *before) {
    uint64_t time = earlier->mark / STREAM_LANES;
    size_t count = 0;
    for (size_t i = noted - smaller(noted, RING); i < noted; i++) {
        const struct entry *entry = &ring[i % RING];
        bool is_on_either = entry->stream == earlier->stream || (!later->is_on_host && entry->stream == later->stream);
        bool is_access = entry->action == ACTION_NONE && (entry->time == time || entry->time == end);
        if (is_access || !(is_on_either || is_hosts(entry)))
            continue;
        out[count++] = entry;
        *before += entry->time < time;
    }
    return count;
}

void timeline_draw(struct call_context *context, struct finding *finding, const struct queued_touch *earlier,
                   const char *earlier_label, const struct timeline_end *later) {
    const struct entry *entries[RING];
    size_t before = 0;
    size_t count = choose_entries(earlier, later, context->facts->mark / STREAM_LANES, entries, &before);
    const char *first_lane = stream_title(context, earlier->stream);
    const char *second_lane = later->is_on_host ? "the host" : stream_title(context, later->stream);
    if (!later->is_on_host && later->stream == earlier->stream) /* only threads' streams share a handle */
        first_lane = "another thread's default stream";
    struct timeline_step *steps = alloc_lasting(FINDING_MOST_STEPS, sizeof *steps);
    size_t used = 0;
    for (size_t i = before - smaller(before, STEPS_BEFORE); i <= count; i++) {
        if (i == before)
            steps[used++] = step_of(first_lane, earlier_label, earlier->touch.stack, true);
        if (i == count)
            break;
        const struct entry *entry = entries[i];
        if (i >= before && count - i >= FINDING_MOST_STEPS - used) /* the latest are kept */
            continue;
        const char *lane = is_hosts(entry) ? "the host" : entry->stream == earlier->stream ? first_lane : second_lane;
        steps[used++] = step_of(lane, label_of(context, entry), entry->stack, false);
    }
    steps[used++] = step_of(second_lane, later->label, later->stack, true);
    finding->timeline = steps;
    finding->step_count = used;
}

void timeline_draw_branches(struct finding *finding, stack_id earlier, const char *earlier_label, stack_id later,
                            const char *later_label) {
    struct timeline_step *steps = alloc_lasting(2, sizeof *steps);
    steps[0] = step_of("one branch", earlier_label, earlier, true);
    steps[1] = step_of("another branch", later_label, later, true);
    finding->timeline = steps;
    finding->step_count = 2;
}

stack_id timeline_wait_since(uintptr_t stream, stream_mark mark) {
    for (size_t age = 1; age <= smaller(noted, RING); age++) {
        const struct entry *entry = &ring[(noted - age) % RING];
        if (entry->time >= mark / STREAM_LANES && entry->action == ACTION_WAIT_EVENT && entry->stream == stream)
            return entry->stack;
    }
    return 0;
}
