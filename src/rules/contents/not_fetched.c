#include "src/rules/contents/not_fetched.h"

#include "src/rules/contents/access_span.h"
#include "src/rules/contents/wording.h"

enum { MOST_RESULTS = 16 };

static struct result {
    uint32_t serial;
    struct location block;
    const struct kernel *kernel;
    size_t parameter;
    stack_id launch, upload;
    bool is_pure_output; /* the kernel does not read it, so it is neither scratch nor state */
} results[MOST_RESULTS];
static size_t result_count;

static struct result *result_in(const struct allocation *block) {
    for (size_t i = 0; block && i < result_count; i++)
        if (results[i].serial == block->serial)
            return &results[i];
    return NULL;
}

/* A kernel's earlier results in the same role were then a warm-up. */
static void close_with_its_like(const struct allocation *block) {
    const struct result *found = result_in(block);
    if (!found)
        return;
    struct result closed = *found;
    for (size_t i = result_count; i > 0; i--)
        if (results[i - 1].kernel == closed.kernel && results[i - 1].parameter == closed.parameter)
            results[i - 1] = results[--result_count];
}

/* Some result has reached the host, so what a kernel changes in place may be its own business. */
static void keep_only_pure_outputs(void) {
    for (size_t i = result_count; i > 0; i--)
        if (!results[i - 1].is_pure_output)
            results[i - 1] = results[--result_count];
}

static bool writes_for_the_host(const struct accesses *accesses) {
    FOR_EACH_USE (use, accesses)
        if (use->link->space != SPACE_DEVICE && byte_span_size(use->may_write))
            return true;
    return accesses->writes_elsewhere;
}

static void open_result(struct call_context *context, const struct pointer_use *use) {
    const struct allocation *block = use->block;
    bool is_mirror = use->link->space == SPACE_DEVICE && block->last_upload && !block->written_unseen;
    if (!is_mirror || result_in(block) || result_count == MOST_RESULTS)
        return;
    results[result_count++] = (struct result){block->serial,
                                              location_of(block->start),
                                              context->facts->kernel,
                                              use->link->parameter,
                                              context_stack(context),
                                              block->last_upload,
                                              !accesses_may_read(context->facts->accesses, block)};
}

static void follow_launch(struct call_context *context) {
    const struct accesses *accesses = context->facts->accesses;
    if (!accesses || accesses->reads_elsewhere || context->facts->is_deferred) {
        result_count = 0;
        return;
    }
    FOR_EACH_USE (use, accesses)
        if (byte_span_size(use->may_read))
            close_with_its_like(use->block);
    FOR_EACH_SURE (access, accesses)
        if (access->site->writes)
            open_result(context, access->use);
    if (writes_for_the_host(accesses))
        keep_only_pure_outputs();
}

COMMON void not_fetched_note_launch(struct call_context *context) {
    if (rule_options->strict)
        follow_launch(context);
}

/* A result that is overwritten is for results-overwritten to judge. */
COMMON void not_fetched_note_transfer(struct call_context *context) {
    if (!result_count)
        return;
    FOR_EACH_ARG (arg, context)
        close_with_its_like(arg->at.allocation);
    const struct pointer_arg *args = context->facts->args;
    if (context->facts->arg_count == 2 && !space_is_host_writable(args[SOURCE].at.space))
        keep_only_pure_outputs();
}

void not_fetched_note_timing(struct call_context *context) {
    (void)context;
    result_count = 0;
}

static void report(const struct result *result) {
    const struct site *upload = site_of(result->upload);
    const char *device = upload->buffers[TARGET].name ? upload->buffers[TARGET].name : wording_block(&result->block);
    const char *host = upload->buffers[SOURCE].name;
    struct finding finding;
    finding_begin(&finding, RULE_RESULTS_NOT_FETCHED, SEVERITY_WARNING, result->launch,
                  "%s writes %s, but that is never copied back, so %s keeps its old values",
                  wording_kernel(result->kernel), quoted(device, "device memory"), quoted(host, "the host's array"));
    finding_draw(&finding, or_else(device, "block"), 0, &result->block, true);
    finding_relate(&finding, "copy", result->upload, "%s went to the device here", quoted(host, "the host's array"));
    finding_relate_history(&finding, device, &result->block);
    finding_fix(&finding, "Fetch the results after the launch: copy %s back to %s with cudaMemcpy.",
                quoted(device, "the block"), quoted(host, "the host's array"));
    finding_submit(&finding);
}

/* After another mistake the download may have been tried, and gone astray. */
void not_fetched_finish(struct call_context *context) {
    (void)context;
    if (report_has_errors() || report_has_gaps())
        return;
    for (size_t i = 0; i < result_count; i++)
        report(&results[i]);
}
