#include "src/rules/contents/wiped_output.h"

#include "src/model/launch_history.h"
#include "src/model/order.h"
#include "src/model/written.h"
#include "src/rules/contents/access_span.h"
#include "src/rules/contents/cleared.h"
#include "src/rules/contents/failed_check.h"
#include "src/rules/contents/wording.h"

enum { MOST_OUTPUTS = 8, MOST_FETCHES = 16 };

/* What a download's source says of the launch before it, the weakest first. */
enum sign {
    SIGN_NONE,
    SIGN_HOST_DATA, /* it holds what the host put there, which a warm-up or a test of the copy may want back */
    SIGN_USELESS,   /* it is unwritten, or holds results that have been fetched already */
};

/* A pinned array that only one site has launched on, with the latest of those launches. */
static struct output {
    uint32_t serial;
    struct location array;
    const struct kernel *kernel;
    stack_id launch;
    uintptr_t stream;
    stream_mark mark;
    uint64_t queued_at;        /* by the streams' clock */
    struct byte_span written;  /* at most */
    struct byte_span replaced; /* for certain, by a kernel that does not read the array */
    bool is_wiped;
    enum sign sign;    /* the strongest so far, */
    stack_id download; /* and the rest is of the download that gave it */
    struct location twin;
    uint64_t round;
} outputs[MOST_OUTPUTS];
static size_t output_count;

/* The latest downloads to pinned memory. A block shares its place with others. */
static struct fetch {
    uintptr_t address;
    uint32_t serial, uses;
} fetches[MOST_FETCHES];

static struct output *output_in(const struct allocation *block) {
    for (size_t i = 0; i < output_count; i++)
        if (outputs[i].serial == block->serial)
            return &outputs[i];
    return NULL;
}

static void excuse(struct output *output) {
    *output = outputs[--output_count];
}

/* The pinned argument that takes all of the kernel's results; else null. A kernel that reads nothing may be filling the
 * array with poison, to see a copy arrive. */
static const struct pointer_use *only_output(const struct accesses *accesses) {
    const struct pointer_use *found = NULL;
    bool has_input = false;
    FOR_EACH_USE (use, accesses) {
        bool writes = byte_span_size(use->may_write) > 0;
        if (use->may_escape || (writes && (found || use->link->space != SPACE_PINNED)))
            return NULL;
        found = writes ? use : found;
        has_input |= byte_span_size(use->may_read) > 0;
    }
    return has_input && !accesses->writes_elsewhere && !accesses->may_communicate ? found : NULL;
}

static struct byte_span replaced_by(const struct accesses *accesses, const struct pointer_use *use) {
    if (accesses_may_read(accesses, use->block))
        return (struct byte_span){0};
    FOR_EACH_SURE (access, accesses)
        if (access->use == use && access->site->writes && access->bytes.count == 1)
            return access_span(access);
    return (struct byte_span){0};
}

static struct output *open_output(struct call_context *context, const struct allocation *block) {
    if (block->last_launch || block->may_hold_results || output_count == MOST_OUTPUTS)
        return NULL;
    outputs[output_count] = (struct output){.serial = block->serial,
                                            .array = location_of(block->start),
                                            .kernel = context->facts->kernel,
                                            .launch = context_stack(context)};
    return &outputs[output_count++];
}

__attribute__((noinline)) static void follow_launch(struct call_context *context) {
    const struct call_facts *facts = context->facts;
    const struct pointer_use *use = facts->accesses && !facts->is_deferred ? only_output(facts->accesses) : NULL;
    for (size_t i = output_count; i > 0; i--) {
        struct output *old = &outputs[i - 1];
        bool is_next_round = use && use->block->serial == old->serial && context_stack(context) == old->launch;
        if (!old->is_wiped || (!is_next_round && accesses_may_reach(facts->accesses, old->serial)))
            excuse(old);
    }
    if (!use)
        return;
    struct output *output = output_in(use->block);
    output = output ? output : open_output(context, use->block);
    if (!output)
        return;
    output->stream = facts->event->stream;
    output->mark = facts->mark;
    output->queued_at = streams_now(order_streams());
    output->written = use->may_write;
    output->replaced = replaced_by(facts->accesses, use);
    output->is_wiped = false;
}

COMMON void wiped_output_note_launch(struct call_context *context) {
    if (output_count || (context->facts->reach && context->facts->reach->has_pinned))
        follow_launch(context);
}

/* An event between the two calls may time either, and a download on another stream may be meant to overlap. */
static bool wipes_unseen(struct call_context *context, const struct output *output, struct byte_span span) {
    const struct event *event = context->event;
    bool is_next = context->facts->began == output->queued_at && event->stream == output->stream;
    return is_next && event->height == 1 && event->depth == 1 && byte_span_covers(span, output->written) &&
           streams_is_surely_pending(order_streams(), output->mark) && !context->finding;
}

/* The same bytes again may put back the data that a timed kernel starts from. That is ruled out if they are its own
 * earlier results, or another kernel's that it replaces unread. */
static bool may_restore(const struct output *output, const struct allocation *source, struct byte_span span) {
    const struct past_launch *writer = launch_history_last_writer(source);
    return !writer || (writer->kernel != output->kernel && !byte_span_covers(output->replaced, span));
}

static enum sign sign_of_first_fetch(const struct allocation *source) {
    if (source->last_launch || source->may_hold_results || source->written_unseen)
        return SIGN_NONE;
    if (written_none_of(source, (struct byte_span){0, source->size}))
        return SIGN_USELESS;
    return source->last_upload || cleared_by(source) ? SIGN_HOST_DATA : SIGN_NONE;
}

RARE static void judge_download(struct call_context *context, const struct fetch *last) {
    const struct pointer_arg *args = context->facts->args;
    const struct allocation *source = args[SOURCE].at.allocation;
    struct output *output = output_in(args[TARGET].at.allocation);
    if (!output || output->is_wiped)
        return;
    struct byte_span span = written_span_of(context->event, &args[TARGET]);
    bool is_stale =
        last->serial == source->serial && last->address == args[SOURCE].at.address && last->uses + 1 == source->uses;
    if (!wipes_unseen(context, output, span) || (is_stale && may_restore(output, source, span))) {
        excuse(output);
        return;
    }
    output->is_wiped = true;
    enum sign sign = is_stale ? SIGN_USELESS : sign_of_first_fetch(source);
    if (sign < output->sign)
        return;
    output->sign = sign;
    output->download = context_stack(context);
    output->twin = location_of(source->start);
    output->round = failed_check_round();
}

COMMON void wiped_output_note_transfer(struct call_context *context) {
    const struct pointer_arg *args = context->facts->args;
    const struct allocation *source = args[TARGET].at.space == SPACE_PINNED ? context_downloaded_block(context) : NULL;
    if (!source || !args[TARGET].at.allocation)
        return;
    struct fetch *last = &fetches[source->serial % MOST_FETCHES];
    if (output_count)
        judge_download(context, last);
    *last = (struct fetch){args[SOURCE].at.address, source->serial, source->uses};
}

static void report(const struct call_context *context, const struct output *output) {
    const struct site *download = site_of(output->download);
    const char *host = or_else(download->buffers[TARGET].name, wording_block(&output->array));
    const char *device = or_else(download->buffers[SOURCE].name, wording_block(&output->twin));
    bool is_proved = output->sign == SIGN_USELESS || failed_check_has_failed(context, output->round);
    struct finding finding;
    finding_begin(&finding, RULE_RESULTS_OVERWRITTEN, is_proved ? SEVERITY_WARNING : severity_of_unproved(),
                  output->launch,
                  "%s puts its results in %s, on the host, where the download of %s overwrites them unread",
                  wording_kernel(output->kernel), quoted(host, "a pinned array"), quoted(device, "a device block"));
    finding_draw(&finding, or_else(host, "host array"), 0, &output->array, true);
    finding_draw(&finding, or_else(device, "block"), 0, &output->twin, false);
    finding_relate(&finding, "copy", output->download, "this overwrites them, although %s holds no new results",
                   quoted(device, "its source"));
    finding_fix(&finding,
                "Give the kernel %s in place of %s. If it is meant to write to the host's memory, wait for it "
                "instead of downloading.",
                quoted(device, "the device block"), quoted(host, "the pinned array"));
    finding_submit(&finding);
}

/* A run that went wrong may not have come to the launch that would excuse one. */
void wiped_output_finish(struct call_context *context) {
    if (report_has_errors() || report_has_gaps())
        return;
    for (const struct output *output = outputs; output < outputs + output_count; output++)
        if (output->is_wiped && output->sign != SIGN_NONE)
            report(context, output);
}
