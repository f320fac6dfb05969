#include "src/rules/contents/early_input.h"

#include "src/rules/contents/access_span.h"
#include "src/rules/contents/junk_doubt.h"
#include "src/rules/contents/wording.h"

enum { MOST_INPUTS = 8 };

/* An untouched pinned array, and the only launch that has had it. */
static struct input {
    uint32_t serial;
    struct location array;
    const struct kernel *kernel;
    const struct access_site *site;
    stack_id launch;
    stream_mark mark;
    stack_id download; /* that first fills the array; else 0 */
    struct location twin;
    stack_id fetch; /* the first download of results that are no older than the launch; else 0 */
} inputs[MOST_INPUTS];
static size_t input_count;

static void excuse(struct input *input) {
    *input = inputs[--input_count];
}

static bool uses_untouched(const struct call_facts *facts, const struct sure_access *access) {
    const struct allocation *block = access->use->block;
    return block->was_untouched && !block->uses && access_is_first_read(access) && access_calculates(access) &&
           !facts->accesses->may_communicate && !junk_may_not_matter(facts, access);
}

/* A second launch on the array may be the real one, after a warm-up. */
__attribute__((noinline)) static void follow_launch(struct call_context *context) {
    const struct call_facts *facts = context->facts;
    for (size_t i = input_count; i > 0; i--)
        if (accesses_may_reach(facts->accesses, inputs[i - 1].serial))
            excuse(&inputs[i - 1]);
    if (!facts->accesses || context->finding || input_count == MOST_INPUTS)
        return;
    FOR_EACH_SURE (access, facts->accesses)
        if (uses_untouched(facts, access)) {
            inputs[input_count++] = (struct input){.serial = access->use->block->serial,
                                                   .array = location_of(access->use->block->start),
                                                   .kernel = facts->kernel,
                                                   .site = access->site,
                                                   .launch = context_stack(context),
                                                   .mark = facts->mark};
            return;
        }
}

COMMON void early_input_note_launch(struct call_context *context) {
    if (input_count || (context->facts->reach && context->facts->reach->has_pinned))
        follow_launch(context);
}

RARE static void follow_download(struct call_context *context, struct input *input, const struct allocation *source) {
    const struct allocation *target = context->facts->args[TARGET].at.allocation;
    bool is_older = source->last_launch < input->mark;
    if (target && target->serial == input->serial && !input->download) {
        input->download = context_stack(context);
        input->twin = location_of(source->start);
        if (!source->last_writer || !is_older)
            excuse(input); /* it is a staging buffer */
    } else if (source->last_writer && !is_older && !input->fetch) {
        input->fetch = context_stack(context);
    }
}

COMMON void early_input_note_transfer(struct call_context *context) {
    const struct allocation *source = input_count ? context_downloaded_block(context) : NULL;
    for (size_t i = source ? input_count : 0; i > 0; i--)
        follow_download(context, &inputs[i - 1], source);
}

static void report(const struct input *input, bool is_proved) {
    const struct site *download = site_of(input->download);
    const char *host = or_else(download->buffers[TARGET].name, wording_block(&input->array));
    const char *device = or_else(download->buffers[SOURCE].name, wording_block(&input->twin));
    struct finding finding;
    finding_begin(&finding, RULE_UNINITIALIZED_DEVICE_MEMORY, is_proved ? SEVERITY_WARNING : severity_of_unproved(),
                  input->launch, "nothing has written %s when %s calculates with it, before %s is downloaded to it",
                  quoted(host, "a pinned array"), wording_kernel(input->kernel), quoted(device, "a device block"));
    finding_draw(&finding, or_else(host, "host array"), 0, &input->array, true);
    finding_draw(&finding, or_else(device, "block"), 0, &input->twin, false);
    finding_relate(&finding, "copy", input->download, "the download comes only here");
    wording_relate_access(&finding, input->kernel, input->launch, input->site);
    finding_relate(&finding, "symptom", input->fetch, "%s",
                   is_proved ? "the program fails after it has fetched results here" : "results reach the host here");
    finding_fix(&finding, "Give the kernel %s in place of %s, or move the download before the launch.",
                quoted(device, "the device block"), quoted(host, "the pinned array"));
    finding_submit(&finding);
}

void early_input_finish(struct call_context *context) {
    for (const struct input *input = inputs; input < inputs + input_count; input++)
        if (input->download && input->fetch && !report_has_errors())
            report(input, context->program_failed && !report_has_gaps());
}
