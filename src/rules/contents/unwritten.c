#include "src/rules/contents/unwritten.h"

#include "src/model/missing_results.h"
#include "src/model/order.h"
#include "src/model/written.h"
#include "src/rules/contents/access_span.h"
#include "src/rules/contents/host_twin.h"
#include "src/rules/contents/junk_flow.h"
#include "src/rules/contents/unwritten_finding.h"
#include "src/rules/root_cause.h"

/* A copy that was found at fault and reached no allocation may have been meant for any block up to this serial. */
static uint32_t newest_explained;
static bool has_timed, has_filled;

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

static void judge_read(struct call_context *context, const struct sure_access *access, struct junk_flows *flows) {
    const struct allocation *block = access->use->block;
    bool is_whole = is_wholly_unwritten(context, access->use);
    if (!is_whole && !access_calculates(access))
        return;
    struct byte_span span = unwritten_part(access, is_whole);
    if (!byte_span_size(span) || is_explained(block) || junk_next(NULL, block->serial, span))
        return;
    struct junk_source *source = source_for(block, span, is_whole);
    junk_flows_add(flows, access, &(struct junk){block->serial, span, source, .is_sure = true});
}

/* Work that is queued later, or the host, may still come first. */
static bool may_see_later_writes(const struct call_context *context, const struct sure_access *access) {
    bool may_be_woken = context->facts->accesses->may_communicate && !access->site->writes;
    return may_be_woken || order_host_may_come_first();
}

static void note_use(struct call_context *context, const struct junk_flow *flow) {
    struct junk_source *source = flow->junk.source;
    if (!flow->access || source->is_used || (source->kernel && !flow->junk.is_result))
        return;
    source->kernel = context->facts->kernel;
    source->launch = context_stack(context);
    source->site = flow->access->site;
    source->is_used = flow->junk.is_result;
    source->is_staged = flow->access->fate == FATE_STAGED;
    if (source->is_used)
        unwritten_finding_used(context, source, flow->access);
}

static void deliver(struct call_context *context, const struct junk *junk) {
    if (!junk->source->is_settled)
        unwritten_finding_delivered(context, junk, has_timed && !has_filled && !host_twin_has_seen_upload());
}

static void follow_launch(struct call_context *context) {
    const struct accesses *accesses = context->facts->accesses;
    struct junk_flows flows;
    junk_flows_start(&flows, accesses, context->facts->kernel->footprint && !context_is_from_library(context));
    FOR_EACH_SURE (access, accesses)
        if (access_is_first_read(access) && written_is_incomplete(access->use->block) &&
            !may_see_later_writes(context, access))
            judge_read(context, access, &flows);
    for (size_t i = 0; i < flows.count; i++)
        note_use(context, &flows.each[i]);
    junk_flows_finish(&flows, accesses);
    FOR_EACH_USE (use, accesses) {
        const struct junk *junk = NULL;
        while (use->link->space != SPACE_DEVICE && (junk = junk_next(junk, use->block->serial, use->may_write)))
            deliver(context, junk);
    }
}

static bool may_read_unwritten(const struct accesses *accesses) {
    FOR_EACH_USE (use, accesses)
        if (byte_span_size(written_first_gap(use->block, use->may_read)))
            return true;
    return false;
}

COMMON void unwritten_note_launch(struct call_context *context) {
    const struct accesses *accesses = context->facts->accesses;
    if (context->facts->is_deferred)
        return; /* its graph's launch comes here too */
    if (!accesses || context->finding)
        junk_forget_all();
    else if (junk_exists() || (accesses->sure_count && may_read_unwritten(accesses)))
        follow_launch(context);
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
        deliver(context, junk);
}

static void follow_transfer(struct call_context *context) {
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
    if (is_astray && registry_before(NULL))
        newest_explained = registry_before(NULL)->serial;
    if (!source)
        has_filled = true;
    else if (space_is_host_writable(source->space) && !space_is_pageable(target->space))
        host_twin_note_upload(source->address);
    bool may_move_unwritten = source && source->allocation && written_is_incomplete(source->allocation);
    if (!facts->is_deferred && (junk_exists() || may_move_unwritten))
        follow_transfer(context);
}

void unwritten_note_timing(struct call_context *context) {
    (void)context;
    has_timed = true;
}
