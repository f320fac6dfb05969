#include "src/rules/contents/unwritten.h"

#include "src/model/launch_history.h"
#include "src/model/missing_results.h"
#include "src/model/order.h"
#include "src/model/routine.h"
#include "src/model/written.h"
#include "src/rules/contents/access_span.h"
#include "src/rules/contents/cleared.h"
#include "src/rules/contents/failed_check.h"
#include "src/rules/contents/host_twin.h"
#include "src/rules/contents/junk_doubt.h"
#include "src/rules/contents/junk_flow.h"
#include "src/rules/contents/unwritten_finding.h"
#include "src/rules/contents/wording.h"
#include "src/rules/root_cause.h"

/* A copy that was found at fault and reached no allocation may have been meant for any block up to this serial. */
static uint32_t newest_explained;
static bool has_timed, has_filled, has_deferred;
static uint32_t junk_era; /* goes up whenever junk may have moved */
static struct site_table twin_searches;

static bool is_explained(const struct allocation *block) {
    const struct short_write *front = short_write_to(block);
    bool is_for_its_finding_to_prove = front && front->sign == SHORT_HAS_FINDING;
    finding_id cause = root_cause_of_contents(block);
    bool has_other_cause = cause && cause != unwritten_finding_of(block) && !is_for_its_finding_to_prove;
    return block->serial <= newest_explained || has_other_cause;
}

static struct junk_source *source_for(const struct allocation *block, struct byte_span span, bool is_whole) {
    struct junk_source *source = junk_source_for(block);
    if (byte_span_size(source->span))
        return source;
    const struct short_write *front = short_write_to(block);
    source->span = span;
    source->is_in_doubt = missing_results_explain_numbers();
    /* Chunks that follow the first one show that it was not meant to be all. */
    if (front && written_first_gap(block, (struct byte_span){0, block->size}).start == front->bytes)
        source->front = *front;
    source->is_whole = is_whole;
    return source;
}

/* The unwritten bytes that the access reads, from the first; empty if there are none. */
static struct byte_span unwritten_part(const struct sure_access *access, bool is_whole) {
    if (!access->bytes.count)
        return is_whole ? access->use->may_read : (struct byte_span){0};
    struct byte_span rest = access_span(access);
    for (;;) {
        struct byte_span gap = written_first_gap(access->use->block, rest);
        struct byte_span read = access_span_within(access, gap);
        if (!byte_span_size(gap) || byte_span_size(read))
            return read;
        rest.start = gap.end;
    }
}

/* A part counts as an array of its own, as in an arena, unless a loop has come to it: that may be a chunk of padding.
 */
static bool is_wholly_unwritten(struct call_context *context, const struct pointer_use *use) {
    bool is_first_round = context_site(context)->visits == 1;
    return written_none_of(use->block, is_first_round ? use->may_read : (struct byte_span){0, use->block->size});
}

/* A value that may be dropped is followed only on its way through a tile, where nothing can be calculated with it. */
static bool may_be_dropped(const struct sure_access *access) {
    const struct pointer_use *use = access->use;
    return access->fate == FATE_UNKNOWN &&
           (!access->reaches_uses || use->possible_use || byte_span_size(use->may_write));
}

/* The second buffer of a stencil has only what the stencil wrote. Padding would lie behind that, and not before. */
static bool is_own_border(struct call_context *context, const struct allocation *block, struct byte_span span) {
    const struct past_launch *writer = launch_history_last_writer(block);
    return writer && writer->kernel == context->facts->kernel &&
           written_none_of(block, (struct byte_span){0, span.end});
}

static void judge_read(struct call_context *context, const struct sure_access *access, struct junk_flows *flows) {
    const struct allocation *block = access->use->block;
    bool is_whole = is_wholly_unwritten(context, access->use);
    if ((!is_whole && !access_calculates(access)) || may_be_dropped(access))
        return;
    struct byte_span span = unwritten_part(access, is_whole);
    if (!byte_span_size(span) || is_explained(block) || junk_next(NULL, block->serial, span))
        return;
    bool is_new = !junk_source_of(block);
    struct junk_source *source = source_for(block, span, is_whole);
    if (is_new && !is_whole && access->fate == FATE_USED)
        source->is_border = is_own_border(context, block, span);
    junk_flows_add(flows, access, &(struct junk){block->serial, span, source, .is_sure = true});
}

/* Work that is queued later, or the host, may still come first. A cooperative grid waits only for itself, as a rule. */
static bool may_see_later_writes(const struct call_context *context, const struct sure_access *access) {
    bool may_be_woken = context->facts->accesses->may_communicate && !access->site->writes;
    return (may_be_woken && !context->event->launch.is_cooperative) || order_host_may_come_first();
}

static void note_reader(struct call_context *context, struct junk_source *source, const struct access_site *site) {
    source->kernel = context->facts->kernel;
    source->launch = context_stack(context);
    source->site = site;
}

static void note_use(struct call_context *context, const struct junk_flow *flow) {
    struct junk_source *source = flow->junk.source;
    if (!flow->access || source->is_used)
        return;
    bool is_mixed = junk_meets_other_input(context->facts->accesses, flow->access->use);
    bool is_copied = flow->access->is_copied && !is_mixed;
    bool says_more = flow->junk.is_result || (source->is_copied && !is_copied);
    if (source->kernel && !says_more)
        return;
    note_reader(context, source, flow->access->site);
    source->is_used = flow->junk.is_result;
    source->is_staged = flow->access->fate == FATE_STAGED;
    source->is_mixed = is_mixed;
    source->is_copied = is_copied;
    source->may_wait = context->facts->accesses->may_communicate && !flow->access->site->writes &&
                       context->event->launch.is_cooperative;
    if (!source->is_used)
        return;
    source->may_not_matter = source->is_whole && junk_may_not_matter(context->facts, flow->access);
    unwritten_finding_used(context, source, flow->access->use);
}

static bool is_written_by_another(const struct accesses *accesses, const struct pointer_use *reader) {
    FOR_EACH_USE (use, accesses)
        if (use != reader && use->block == reader->block && byte_span_size(use->may_write))
            return true;
    return accesses->writes_elsewhere;
}

/* An atomic sum leaves junk whether or not it happens. The rest of a cleared block may be spare room. */
static bool updates_junk(const struct pointer_use *use, struct byte_span gap, bool is_whole) {
    const struct short_write *front = short_write_to(use->block);
    bool has_wrong_size = front && (front->sign == SHORT_HAS_FINDING || front->sign == SHORT_BY_SIZEOF);
    return is_whole || (has_wrong_size && front->bytes == gap.start);
}

/* A read that may not happen shows a mistake only if the data that was meant for it is still waiting on the host. */
static bool lacks_its_upload(struct call_context *context, const struct pointer_use *use) {
    const struct allocation *block = use->block;
    if (context->facts->accesses->may_communicate || !written_none_of(block, (struct byte_span){0, block->size}) ||
        !site_may_try(&twin_searches, block->allocated_at))
        return false;
    struct host_twin twin = host_twin_find_namesake(context, wording_link(context, use->link), block->size);
    return twin.is_filled;
}

static void judge_possible_use(struct call_context *context, const struct pointer_use *use, struct junk_flows *flows) {
    const struct accesses *accesses = context->facts->accesses;
    const struct allocation *block = use->block;
    struct byte_span gap = written_first_gap(block, use->may_read);
    if (!byte_span_size(gap) || junk_source_of(block) || junk_next(NULL, block->serial, gap) || is_explained(block) ||
        is_written_by_another(accesses, use) || order_host_may_come_first())
        return;
    bool is_whole = is_wholly_unwritten(context, use);
    if (use->possible_use->writes ? !updates_junk(use, gap, is_whole) : !lacks_its_upload(context, use))
        return;
    struct junk_source *source = source_for(block, gap, is_whole);
    note_reader(context, source, use->possible_use);
    source->is_used = source->is_possible = true;
    unwritten_finding_used(context, source, use);
    junk_flows_add_possible(flows, use, (struct junk){block->serial, gap, source, .is_result = true},
                            junk_flows_possible_targets(accesses, use));
}

/* Unless it changes something in place, only a clock can tell one launch from two. */
static void note_repeat(const struct accesses *accesses) {
    static uint64_t last_identity;
    FOR_EACH_USE (use, accesses)
        if (byte_span_size(use->may_read) && (byte_span_size(use->may_write) || is_written_by_another(accesses, use)))
            last_identity = 0;
    has_timed |= accesses->identity && accesses->identity == last_identity;
    last_identity = accesses->identity;
}

static void deliver(struct call_context *context, const struct junk *junk, enum delivery delivery) {
    has_deferred |= delivery != DELIVERY_COPIED;
    if (!junk->source->is_settled)
        unwritten_finding_delivered(context, junk, delivery, has_timed && !has_filled && !host_twin_has_seen_upload());
}

__attribute__((noinline)) static void follow_launch(struct call_context *context) {
    const struct accesses *accesses = context->facts->accesses;
    struct junk_flows flows;
    const struct routine_call *routine = routine_call_of(context->facts);
    junk_flows_start(&flows, accesses,
                     (routine || context->facts->kernel->footprint) && !context_is_from_library(context));
    FOR_EACH_SURE (access, accesses)
        if (access_is_first_read(access) && written_is_incomplete(access->use->block) &&
            !may_see_later_writes(context, access))
            judge_read(context, access, &flows);
    for (size_t i = 0; i < flows.count; i++)
        note_use(context, &flows.each[i]);
    FOR_EACH_USE (use, accesses)
        if (use->possible_use)
            judge_possible_use(context, use, &flows);
    if (flows.count && !has_timed)
        note_repeat(accesses);
    for (const struct junk_flow *flow = flows.each; flow < flows.each + flows.count; flow++)
        if (!flow->junk.is_result && junk_flow_leaves_sight(flow, accesses))
            deliver(context, &flow->junk, DELIVERY_OUT_OF_SIGHT);
        else if (routine_gives_host_result(routine))
            deliver(context, &flow->junk, DELIVERY_COPIED);
    junk_flows_finish(&flows, accesses);
    FOR_EACH_USE (use, accesses) {
        const struct junk *junk = NULL;
        while (use->link->space != SPACE_DEVICE && (junk = junk_next(junk, use->block->serial, use->may_write)))
            deliver(context, junk, DELIVERY_IN_PLACE);
    }
}

static bool may_read_unwritten(const struct accesses *accesses) {
    FOR_EACH_USE (use, accesses)
        if ((accesses->sure_count || use->possible_use) && byte_span_size(written_first_gap(use->block, use->may_read)))
            return true;
    return false;
}

static bool may_read_junk(const struct accesses *accesses) {
    FOR_EACH_USE (use, accesses)
        if (byte_span_size(use->may_read) &&
            (junk_source_of(use->block) || junk_next(NULL, use->block->serial, use->may_read)))
            return true;
    return false;
}

/* It was only a warm-up if the block has been given data since and is read again, or if the kernel now puts the results
 * of other data in the same place. */
static void note_real_run(const struct call_facts *facts) {
    bool has_real_data = !may_read_junk(facts->accesses);
    FOR_EACH_USE (use, facts->accesses) {
        if (byte_span_size(use->may_read) && !junk_source_of(use->block))
            unwritten_finding_withdraw(use->block);
        if (has_real_data)
            unwritten_finding_overwrite(facts->kernel, use->block, use->may_write);
    }
}

/* A launch that has twice left all junk where it was will go on doing so, until something else moves any. */
COMMON static void follow_unless_idle(struct call_context *context) {
    enum { REMEMBERED = 16, IDLE_LAUNCHES = 2 };
    static struct idle_launch {
        uint64_t identity;
        uint32_t era, count;
    } idle[REMEMBERED];
    uint64_t identity = context->facts->accesses->identity;
    struct idle_launch *known = &idle[(identity >> 32) % REMEMBERED];
    bool is_known = identity && known->identity == identity && known->era == junk_era;
    if (is_known && known->count == IDLE_LAUNCHES)
        return;
    follow_launch(context);
    junk_era += junk_has_changed();
    *known = (struct idle_launch){identity, junk_era, is_known && known->era == junk_era ? known->count + 1 : 0};
}

COMMON void unwritten_note_launch(struct call_context *context) {
    const struct accesses *accesses = context->facts->accesses;
    if (context->facts->is_deferred)
        return; /* its graph's launch comes here too */
    failed_check_note_launch(context);
    unwritten_finding_note_work(accesses);
    if (accesses && has_deferred)
        note_real_run(context->facts);
    if (!accesses || context->finding) {
        junk_forget_all();
        junk_era++;
    } else if (junk_exists() || may_read_unwritten(accesses)) {
        follow_unless_idle(context);
    }
    if (accesses && accesses->may_write_far)
        junk_doubt_note_far_write();
}

/* The part of the target that gets the junk, if the copy keeps the bytes in their order. */
static struct junk moved_by_copy(const struct junk *junk, struct byte_span from, const struct pointer_arg *target) {
    struct junk moved = *junk;
    size_t shift = target->at.address - target->at.start - from.start;
    struct byte_span part = byte_span_common(junk->span, from);
    moved.serial = target->at.allocation->serial;
    moved.span = (struct byte_span){part.start + shift, part.end + shift};
    return moved;
}

/* Returns whether the copy takes any junk, and if so gives the first. */
static bool find_copied_junk(struct call_context *context, struct junk *out) {
    const struct pointer_arg *source = &context->facts->args[SOURCE];
    const struct allocation *block = source->at.allocation;
    struct byte_span from = written_span_of(context->event, source);
    const struct junk *junk = junk_next(NULL, block->serial, from);
    if (junk) {
        *out = *junk;
        return true;
    }
    if (!written_none_of(block, (struct byte_span){0, block->size}) || is_explained(block) ||
        order_host_may_come_first())
        return false;
    *out = (struct junk){block->serial, from, source_for(block, from, true), .is_sure = true};
    return true;
}

static void follow_copy_on_device(struct call_context *context) {
    const struct event *event = context->event;
    const struct pointer_arg *args = context->facts->args;
    struct junk junk;
    bool has_junk = event->height == 1 && event->depth == 1 && find_copied_junk(context, &junk);
    junk_overwrite(args[TARGET].at.allocation->serial, written_span_of(event, &args[TARGET]));
    if (!has_junk)
        return;
    junk = moved_by_copy(&junk, written_span_of(event, &args[SOURCE]), &args[TARGET]);
    junk_add(&junk);
}

static void follow_download(struct call_context *context) {
    const struct pointer_arg *source = &context->facts->args[SOURCE];
    bool is_variable = source->operand->side == SIDE_SYMBOL;
    if (!is_variable && !source->at.allocation)
        return;
    uint32_t serial = is_variable ? JUNK_IN_VARIABLES : source->at.allocation->serial;
    struct byte_span span = is_variable ? (struct byte_span){0, 1} : written_span_of(context->event, source);
    for (const struct junk *junk = NULL; (junk = junk_next(junk, serial, span));)
        deliver(context, junk, DELIVERY_COPIED);
}

static void follow_transfer(struct call_context *context) {
    junk_era++;
    const struct pointer_arg *args = context->facts->args;
    const struct allocation *target = args[TARGET].at.allocation;
    bool is_copy = context->facts->arg_count == 2;
    if (is_copy && space_is_host_writable(args[TARGET].at.space))
        follow_download(context);
    if (args[TARGET].operand->side == SIDE_SYMBOL)
        junk_overwrite(JUNK_IN_VARIABLES, (struct byte_span){0, 1});
    if (!target)
        return;
    struct byte_span span = written_span_of(context->event, &args[TARGET]);
    junk_supersede(target, span);
    if (is_copy && args[TARGET].at.space == SPACE_DEVICE && args[SOURCE].at.allocation)
        follow_copy_on_device(context);
    else
        junk_overwrite(target->serial, span);
}

COMMON void unwritten_note_transfer(struct call_context *context) {
    const struct call_facts *facts = context->facts;
    const struct location *target = &facts->args[TARGET].at;
    const struct location *source = facts->arg_count == 2 ? &facts->args[SOURCE].at : NULL;
    bool is_astray = context->finding && context->finding != context->size_finding && target->space != SPACE_DEVICE;
    unwritten_finding_note_work(NULL);
    if (is_astray && registry_before(NULL))
        newest_explained = registry_before(NULL)->serial;
    if (!source)
        has_filled = true;
    else if (space_is_host_writable(source->space) && !space_is_pageable(target->space))
        host_twin_note_upload(source->address);
    if (target->allocation)
        cleared_note_write(context, target->allocation);
    if (source && source->space == SPACE_DEVICE && space_is_host_writable(target->space))
        failed_check_note_download(context);
    bool may_move_unwritten = source && source->allocation && written_is_incomplete(source->allocation);
    if (!facts->is_deferred && (junk_exists() || may_move_unwritten))
        follow_transfer(context);
}

void unwritten_finish(struct call_context *context) {
    unwritten_finding_conclude();
    failed_check_finish(context);
}

void unwritten_note_timing(struct call_context *context) {
    (void)context;
    has_timed = true;
}
