#include "src/rules/contents/unwritten_finding.h"

#include "src/model/written.h"
#include "src/rules/contents/access_span.h"
#include "src/rules/contents/failed_check.h"
#include "src/rules/contents/host_twin.h"
#include "src/rules/contents/unseen_writer.h"
#include "src/rules/contents/wording.h"
#include "src/rules/edits/handles.h"
#include "src/rules/edits/twins.h"
#include "src/rules/gpu_failure.h"
#include "src/rules/root_cause.h"

/* For an allocation's site, so that a loop that allocates anew words its finding once. */
struct known_case {
    finding_id finding;
    bool is_in_doubt, has_twin, has_namesake, is_delivered;
    enum severity severity; /* once it is delivered */
    unsigned searches;      /* for a twin of moved bytes */
};

/* What a delivery makes of a finding. */
struct outcome {
    uint32_t serial; /* of the unwritten block; 0 in a free slot */
    stack_id allocated_at, stack;
    finding_id finding;
    enum severity severity;
    const char *account;
    /* For DELIVERY_IN_PLACE, while all of it lies in one block; else the kernel is null. */
    const struct kernel *kernel;
    uint32_t target;
    struct byte_span span;
};

enum { MOST_SEARCHES = 4, MOST_DEFERRED = 16 };

static struct site_table cases;
static struct outcome deferred[MOST_DEFERRED];
static size_t deferred_count;
/* For a use that nothing has followed but more launches on the same bytes. */
static struct outcome last_work;

static struct known_case *case_of(const struct junk_source *source) {
    return site_table_record(&cases, source->block.origin_at, sizeof(struct known_case));
}

finding_id unwritten_finding_of(const struct allocation *block) {
    const struct known_case *known = site_table_find(&cases, block->allocated_at);
    return known ? known->finding : 0;
}

static const char *title_of(const char *name) {
    return quoted(name, "this block");
}

static void relate_use(struct finding *finding, const struct junk_source *source, const char *name) {
    if (!source->kernel)
        return;
    finding_relate(finding, "launch", source->launch, "%s reads %s here", wording_kernel(source->kernel),
                   quoted(name, "it"));
    wording_relate_access(finding, source->kernel, source->launch, source->site);
}

static size_t size_to_fill(const struct junk_source *source) {
    return source->part_size ? source->part_size : source->block.size;
}

static void suggest_filling(struct finding *finding, const struct junk_source *source, const char *name,
                            const struct host_twin *twin) {
    if (twin->at.address && (twin->is_filled || !source->site || !source->site->writes))
        finding_fix(finding, "%s looks meant for it. Upload that to %s with cudaMemcpy before the launch.",
                    quoted(twin->name, "A host array of the same size"), title_of(name));
    else if (source->holds_pointers)
        finding_fix(finding, "Put device addresses in the host's copy of it, and upload that before the launch.");
    else
        finding_fix(finding,
                    "%s clears nothing. Before the launch, upload the data with cudaMemcpy, or start from zeros with "
                    "cudaMemset.",
                    source->block.origin);
}

static const char *verb_for(const struct junk_source *source) {
    if (source->is_possible)
        return source->site->writes ? "is launched to update it" : "is launched to calculate with it";
    return source->is_used ? "calculates with it" : "reads it";
}

static void word_whole(struct finding *finding, const struct junk_source *source, const char *name,
                       const struct host_twin *twin, const char *doubt) {
    const char *reader = source->kernel ? wording_kernel(source->kernel) : "a copy";
    finding_begin(finding, RULE_UNINITIALIZED_DEVICE_MEMORY, SEVERITY_NOTE, source->block.origin_at,
                  "nothing has written %s when %s %s%s", title_of(name), reader, verb_for(source),
                  doubt ? text_intern_printf(", unless %s has", doubt) : "");
    finding_draw(finding, or_else(name, "block"), 0, &source->block, true);
    relate_use(finding, source, name);
    if (twin->at.address) {
        finding_draw(finding, or_else(twin->name, "host array"), 0, &twin->at, false);
        struct place origin = location_origin_place(&twin->at);
        finding_relate_place(finding, "host-allocation", &origin, "%s has not been uploaded",
                             quoted(twin->name, "this array"));
    }
    suggest_filling(finding, source, name, twin);
}

static void suggest_size(struct finding *finding, const struct junk_source *source, const char *name) {
    if (source->front.sign == SHORT_BY_SIZEOF)
        finding->edits = edits_for_sizeof_size(source->front.stack, &source->block);
    if (source->front.sign != SHORT_NO_SIGN)
        finding_fix(finding, "Give it the size in bytes that %s was allocated with.", title_of(name));
    else if (source->is_border)
        finding_fix(finding,
                    "The kernel writes only the inside of %s. Before the first step, give it the border too: copy all "
                    "of the other buffer to it.",
                    title_of(name));
    else
        finding_fix(finding, "If the rest is padding whose results are ignored, all is well. Otherwise fill all of it, "
                             "or clear it first with cudaMemset.");
}

static void word_part(struct finding *finding, const struct junk_source *source) {
    const struct short_write *front = &source->front;
    const char *name = wording_block(&source->block);
    const char *kernel = wording_kernel(source->kernel);
    if (front->stack) {
        const struct site *call = site_of(front->stack);
        finding_begin(finding, RULE_UNINITIALIZED_DEVICE_MEMORY, SEVERITY_NOTE, front->stack,
                      "%s%s writes only %zu of the %zu bytes of %s, and %s calculates with the rest", call->call,
                      call->size.text ? text_intern_printf(", given `%s`,", call->size.text) : "", front->bytes,
                      source->block.size, quoted(name, "its block"), kernel);
    } else {
        finding_begin(finding, RULE_UNINITIALIZED_DEVICE_MEMORY, SEVERITY_NOTE, source->block.origin_at,
                      "nothing has written bytes %zu to %zu of %s when %s calculates with them", source->span.start,
                      source->span.end - 1, title_of(name), kernel);
    }
    finding_draw(finding, or_else(name, "block"), 0, &source->block, true);
    if (front->source.address)
        finding_draw(finding, or_else(site_of(front->stack)->buffers[SOURCE].name, "source"), 0, &front->source, false);
    relate_use(finding, source, name);
    finding_relate_history(finding, name, &source->block);
    suggest_size(finding, source, name);
}

/* Takes over what is known of the allocation's site, and returns whether that has a finding. */
static bool repeats(struct junk_source *source) {
    const struct known_case *known = case_of(source);
    source->finding = known->finding;
    source->is_in_doubt |= known->is_in_doubt;
    source->has_twin = known->has_twin;
    source->has_namesake = known->has_namesake;
    report_repeat(known->finding);
    return known->finding != 0;
}

static void hold(struct junk_source *source, struct finding *finding) {
    struct known_case *known = case_of(source);
    known->finding = source->finding = finding_hold(finding);
    known->is_in_doubt = source->is_in_doubt;
    known->has_twin = source->has_twin;
    known->has_namesake = source->has_namesake;
}

static void hold_whole(struct call_context *context, struct junk_source *source, const char *name,
                       const struct host_twin *twin) {
    const char *doubt = source->is_in_doubt ? "a kernel that this dry run misled" : unseen_writer();
    struct finding finding;
    source->is_in_doubt = doubt != NULL;
    source->has_twin = twin->is_filled;
    source->has_namesake = twin->is_namesake;
    word_whole(&finding, source, name, twin, doubt);
    bool is_at_its_launch = source->launch == context_stack(context);
    if (twin->is_namesake && twin->is_filled && !source->part_size && !source->holds_pointers && is_at_its_launch)
        finding.edits = edits_for_upload(context, &source->block, twin->name, twin->at.address);
    hold(source, &finding);
}

/* A size that another rule doubts is proved wrong if it leaves out at least as much as it covers. */
static void prove_short_write(struct junk_source *source) {
    source->is_settled = true;
    if (source->is_in_doubt || source->may_wait || source->block.size / 2 < source->front.bytes || unseen_writer())
        return;
    finding_add_symptom(source->front.finding, source->is_possible ? SEVERITY_WARNING : SEVERITY_ERROR, source->launch,
                        "%s %s byte %zu, which nothing has written", wording_kernel(source->kernel),
                        source->is_possible ? "may update" : "reads", source->span.start);
}

/* Which of a tile's inputs are used is not known. */
static bool is_lost_in_tile(const struct junk_source *source) {
    return source->is_staged && source->is_mixed;
}

/* Its results go wherever junk points, so they cannot be followed; nor can this be a warm-up. */
static bool holds_pointers_in_use(const struct junk_source *source, const struct pointer_use *use) {
    const struct type *element = type_target(use->link->pointer);
    bool is_plain_read = !source->is_possible && !is_lost_in_tile(source) && !byte_span_size(use->may_write);
    return is_plain_read && use->block->serial == source->serial && element && type_holds_pointer(element);
}

static void warn_of_pointers(struct junk_source *source) {
    struct known_case *known = case_of(source);
    if (known->severity >= SEVERITY_WARNING)
        return;
    known->severity = SEVERITY_WARNING;
    finding_add_symptom(source->finding, SEVERITY_WARNING, source->launch, "so the pointers in it lead nowhere");
}

/* A function that launches on `d_x` may call it `x`, which is the host array's name at the allocation. */
static const char *name_in_use(struct call_context *context, const struct junk_source *source,
                               const struct pointer_use *use) {
    const char *allocated = wording_block(&source->block);
    if (use->block->serial != source->serial)
        return allocated;
    const char *passed = wording_link(context, use->link);
    bool is_plainer = !source->part_size && host_twin_is_device_name(allocated) && !host_twin_is_device_name(passed);
    return is_plainer ? allocated : passed;
}

static bool reads_an_upload(const struct accesses *accesses) {
    FOR_EACH_USE (use, accesses)
        if (use->block->last_upload && byte_span_size(use->may_read))
            return true;
    return false;
}

/* Its fellow inputs were uploaded, and its own data lies ready. So it is a warm-up only if a real run follows. */
static void expect_real_run(struct call_context *context, const struct junk_source *source) {
    bool may_not_read = source->is_in_doubt || source->may_wait || (source->is_possible && source->site->is_optional);
    if (may_not_read || !source->has_twin || !source->has_namesake || !reads_an_upload(context->facts->accesses))
        return;
    last_work = (struct outcome){.serial = source->serial,
                                 .allocated_at = source->block.origin_at,
                                 .stack = source->launch,
                                 .finding = source->finding,
                                 .severity = SEVERITY_WARNING,
                                 .account = "its other input was uploaded, and no run on real data follows this one"};
}

static bool only_reads(const struct accesses *accesses, uint32_t serial) {
    bool reads = false;
    FOR_EACH_USE (use, accesses) {
        if (use->block->serial == serial && byte_span_size(use->may_write))
            return false;
        reads |= use->block->serial == serial && byte_span_size(use->may_read);
    }
    return reads && !accesses->writes_elsewhere;
}

COMMON void unwritten_finding_note_work(const struct accesses *accesses) {
    if (last_work.serial && !(accesses && only_reads(accesses, last_work.serial)))
        last_work.serial = 0;
}

void unwritten_finding_used(struct call_context *context, struct junk_source *source, const struct pointer_use *use) {
    const struct allocation *block = use->block;
    if (source->front.sign == SHORT_HAS_FINDING) {
        if (!source->is_possible)
            prove_short_write(source);
        return;
    }
    if (!source->is_whole)
        return;
    source->holds_pointers = holds_pointers_in_use(source, use);
    if (!repeats(source)) {
        bool is_in_place = block->serial == source->serial;
        size_t offset = use->link->value - block->start;
        bool is_part = is_in_place && (offset || !written_none_of(block, (struct byte_span){0, block->size}));
        if (is_part && use->may_read.end > offset)
            source->part_size = use->may_read.end - offset;
        const char *name = name_in_use(context, source, use);
        struct host_twin twin = host_twin_find(context, name, size_to_fill(source));
        hold_whole(context, source, name, &twin);
    }
    expect_real_run(context, source);
    /* Junk for an index or a pointer makes the kernel fault, and then nothing is downloaded. */
    const struct type *element = type_target(use->link->pointer);
    bool may_not_read = source->is_in_doubt || source->may_wait || (source->is_possible && !source->has_twin);
    if (may_not_read || (element && element->kind == TYPE_FLOAT))
        return;
    if (source->holds_pointers)
        warn_of_pointers(source);
    gpu_failure_expect(source->finding, context->facts->mark);
    root_cause_set_contents(block, source->finding);
}

/* Moving junk is no mistake. It only shows one if the data that was meant to be there is still waiting on the host. */
static bool holds_moved(struct call_context *context, struct junk_source *source) {
    if (!source->is_whole || !source->kernel || case_of(source)->searches++ >= MOST_SEARCHES)
        return false;
    const char *name = wording_block(&source->block);
    struct host_twin twin = host_twin_find(context, name, source->block.size);
    bool is_destination = context->facts->arg_count && twin.at.address == context->facts->args[TARGET].at.address;
    bool is_only_input = !host_twin_has_seen_upload() && !is_destination;
    if (!twin.is_filled || !(twin.is_namesake || is_only_input))
        return false;
    hold_whole(context, source, name, &twin);
    return true;
}

static bool has_finding(struct call_context *context, const struct junk *junk) {
    struct junk_source *source = junk->source;
    if (!junk->is_result)
        return !source->is_used && (source->finding || holds_moved(context, source));
    if (source->finding || repeats(source))
        return true;
    struct finding finding;
    source->is_in_doubt |= unseen_writer() != NULL;
    word_part(&finding, source);
    hold(source, &finding);
    return true;
}

/* It may time its copies as well as its kernels. An atomic update, though, is meant to add up. */
static bool may_be_benchmark(const struct junk_source *source, bool is_timing_only) {
    return is_timing_only && !source->site->writes;
}

/* For bytes that are all unwritten. In a program that does upload, an array of the same size may be anything. */
static bool may_be_harmless(const struct junk *junk, bool is_timing_only) {
    const struct junk_source *source = junk->source;
    bool may_be_switched_off = source->is_possible && source->site->is_optional;
    if (may_be_switched_off || (source->is_copied && !junk->is_result))
        return true;
    if (source->has_twin)
        return source->may_not_matter && !source->has_namesake && host_twin_has_seen_upload();
    return source->may_not_matter || (is_lost_in_tile(source) && !source->has_namesake) ||
           may_be_benchmark(source, is_timing_only);
}

static enum severity severity_of(const struct junk *junk, bool is_timing_only) {
    const struct junk_source *source = junk->source;
    if (source->is_in_doubt)
        return SEVERITY_NOTE;
    if (source->may_wait || (source->is_whole && may_be_harmless(junk, is_timing_only)))
        return severity_of_unproved();
    if (source->is_whole)
        return junk->is_result && junk->is_sure ? SEVERITY_ERROR : SEVERITY_WARNING;
    bool is_no_padding = source->front.sign != SHORT_NO_SIGN || source->is_border;
    bool is_summed_unmasked = junk->is_sure && !source->is_mixed;
    return is_no_padding || is_summed_unmasked ? SEVERITY_WARNING : SEVERITY_NOTE;
}

/* A benchmark's results are wrong, but it does not look at them. Bytes that may not matter give right ones. */
static bool would_fail_a_check(const struct junk_source *source) {
    bool may_give_right_results = source->may_not_matter || source->is_possible || source->is_superseded;
    return source->is_whole && !source->is_in_doubt && !may_give_right_results;
}

static void bear_out(const struct outcome *outcome) {
    struct known_case *known = site_table_record(&cases, outcome->allocated_at, sizeof *known);
    if (known->is_delivered && outcome->severity <= known->severity)
        return;
    known->is_delivered = true;
    known->severity = outcome->severity;
    finding_add_symptom(outcome->finding, outcome->severity, outcome->stack, "%s", outcome->account);
}

/* With no room left, the oldest has had its time. */
static void defer(const struct outcome *outcome) {
    for (struct outcome *other = deferred; other < deferred + MOST_DEFERRED; other++)
        if (other->serial == outcome->serial) {
            bool is_same_place = other->kernel == outcome->kernel && other->target == outcome->target &&
                                 byte_span_covers(other->span, outcome->span);
            if (outcome->severity > other->severity)
                *other = *outcome;
            other->kernel = is_same_place ? other->kernel : NULL;
            return;
        }
    struct outcome *slot = &deferred[deferred_count++ % MOST_DEFERRED];
    if (slot->serial)
        bear_out(slot);
    *slot = *outcome;
}

static const char *account_of(const struct junk *junk, enum delivery delivery) {
    if (delivery == DELIVERY_OUT_OF_SIGHT)
        return "those bytes are passed on here";
    return junk->is_result ? "results that rest on those bytes reach the host here" : "those bytes reach the host here";
}

void unwritten_finding_delivered(struct call_context *context, const struct junk *junk, enum delivery delivery,
                                 bool is_timing_only) {
    struct junk_source *source = junk->source;
    if (source->is_possible && source->front.sign == SHORT_HAS_FINDING)
        prove_short_write(source);
    if (source->is_settled || !has_finding(context, junk))
        return;
    struct outcome outcome = {.serial = source->serial,
                              .allocated_at = source->block.origin_at,
                              .finding = source->finding,
                              .severity = severity_of(junk, is_timing_only),
                              .stack = context_stack(context),
                              .account = account_of(junk, delivery)};
    if (delivery == DELIVERY_IN_PLACE) {
        outcome.kernel = context->facts->kernel;
        outcome.target = junk->serial;
        outcome.span = junk->span;
    }
    if (delivery != DELIVERY_COPIED) {
        defer(&outcome);
        return;
    }
    source->is_settled = outcome.severity > SEVERITY_NOTE;
    bear_out(&outcome);
    if (outcome.severity == SEVERITY_NOTE && would_fail_a_check(source))
        failed_check_expect(context, source->finding);
}

void unwritten_finding_withdraw(const struct allocation *block) {
    for (struct outcome *outcome = deferred; outcome < deferred + MOST_DEFERRED; outcome++)
        if (outcome->serial == block->serial)
            outcome->serial = 0;
}

void unwritten_finding_overwrite(const struct kernel *kernel, const struct allocation *block, struct byte_span span) {
    for (struct outcome *outcome = deferred; outcome < deferred + MOST_DEFERRED; outcome++)
        if (outcome->kernel == kernel && outcome->target == block->serial && byte_span_covers(span, outcome->span))
            outcome->serial = 0;
}

void unwritten_finding_conclude(void) {
    for (const struct outcome *outcome = deferred; outcome < deferred + MOST_DEFERRED; outcome++)
        if (outcome->serial)
            bear_out(outcome);
    if (last_work.serial)
        bear_out(&last_work);
}
