#include "src/rules/host/data_guard.h"

#include "src/base/bits.h"
#include "src/base/peek.h"
#include "src/model/bias.h"
#include "src/model/order.h"
#include "src/model/world.h"
#include "src/rules/pointer_trace.h"

#include <string.h>

enum { MOST_UPLOADS = 8, KEPT_BYTES = 4096 };

/* Those since the last launch. */
static struct upload {
    uintptr_t address;
    size_t size;
    uint32_t serial, uses; /* of its block, which any later copy or fill changes */
    unsigned char bytes[KEPT_BYTES];
} uploads[MOST_UPLOADS];
static size_t upload_count;

static bool may_have_seen_results;

static bool is_at_work(void) {
    return !world.device->runs_kernels && !may_have_seen_results;
}

static void note_copy(const struct call_facts *facts) {
    const struct pointer_arg *to = &facts->args[TARGET];
    const struct pointer_arg *from = &facts->args[SOURCE];
    may_have_seen_results =
        from->operand->side == SIDE_SYMBOL || (from->at.allocation && from->at.allocation->may_hold_results);
    bool is_flat = facts->event->height == 1 && facts->event->depth == 1;
    bool is_upload = to->at.space == SPACE_DEVICE && to->at.allocation && space_is_pageable(from->at.space);
    if (!is_upload || !is_flat || facts->is_deferred || facts->is_mistake || upload_count == MOST_UPLOADS)
        return;
    struct upload *upload = &uploads[upload_count];
    upload->address = to->at.address;
    upload->size = smaller(to->extent, KEPT_BYTES);
    upload->serial = to->at.allocation->serial;
    upload->uses = to->at.allocation->uses;
    upload_count += peek(from->at.address, upload->bytes, upload->size);
}

COMMON void data_guard_note_success(struct call_context *context) {
    if (!is_at_work())
        return;
    if (context->event->kind == EVENT_COPY && context->facts->arg_count == 2)
        note_copy(context->facts);
    else if (context->event->kind == EVENT_WRITE)
        upload_count = 0;
}

/* A block that no kernel has had cannot be written by one that is still pending. */
static bool still_stands(const struct upload *upload, const struct allocation *block) {
    return block && block->serial == upload->serial && block->uses == upload->uses && !block->written_unseen &&
           !block->exposed;
}

static enum knowledge read_upload(void *context, enum suspect_home home, uintptr_t address, size_t size,
                                  uint64_t *value) {
    const struct allocation *block = home == HOME_MEMORY ? registry_live_at(address) : NULL;
    (void)context;
    for (const struct upload *upload = uploads; upload < uploads + upload_count; upload++) {
        if (!still_stands(upload, block))
            continue;
        if (!size)
            return KNOWLEDGE_CERTAIN;
        if (address < upload->address || address + size > upload->address + upload->size || size > sizeof *value)
            continue;
        *value = 0;
        memcpy(value, upload->bytes + (address - upload->address), size);
        return KNOWLEDGE_CERTAIN;
    }
    return KNOWLEDGE_NONE;
}

static uintptr_t no_variable(void *context, const char *name) {
    (void)context;
    (void)name;
    return 0;
}

static bool is_pageable(void *context, size_t suspect, uintptr_t address) {
    struct location at = location_of(address);
    (void)context;
    (void)suspect;
    location_confirm(&at);
    return space_is_pageable(at.space);
}

static void rehearse(struct call_context *context) {
    const struct reach *reach = context->facts->reach;
    const struct link *links[REHEARSAL_MOST_SUSPECTS];
    struct rehearsal_suspect suspects[REHEARSAL_MOST_SUSPECTS];
    size_t count = 0;
    for (const struct link *link = reach->links; link < reach->links + reach->count; link++) {
        if (link->holder || !link->pointer || !space_is_pageable(link->space) || count == REHEARSAL_MOST_SUSPECTS)
            continue;
        links[count] = link;
        suspects[count++] = (struct rehearsal_suspect){
            .home = HOME_ARGUMENTS, .at = link->offset, .spoils_any_offset = !bias_may_explain(link->value)};
    }
    struct kernel *kernel = context->facts->kernel;
    struct ptx_program *program = count ? kernel_ptx(kernel) : NULL;
    const unsigned char *arguments = program ? facts_all_arguments(context->facts) : NULL;
    if (!arguments || !ptx_function(program, kernel->mangled_name))
        return;
    struct rehearsal_result result;
    rehearsal_run(&(struct rehearsal){.program = program,
                                      .kernel = kernel,
                                      .launch = &context->event->launch,
                                      .arguments = arguments,
                                      .suspects = suspects,
                                      .suspect_count = count,
                                      .read = read_upload,
                                      .variable = no_variable,
                                      .is_bad = is_pageable,
                                      .compares_floats = true},
                  &result);
    if (!result.proved)
        return;
    size_t index = (size_t)__builtin_ctzll(result.proved);
    struct pointer_trace trace;
    pointer_trace_make(context, links[index], &trace);
    trace.proof = result.proofs[index];
    context->finding = launch_finding_report(&trace, EVIDENCE_REHEARSAL);
}

/* The host reads managed and pinned results in place. */
static bool may_hand_results_over(const struct reach *reach) {
    for (size_t i = 0; reach && i < reach->count; i++)
        if (reach->links[i].target && reach->links[i].space != SPACE_DEVICE)
            return true;
    return !reach;
}

static bool is_worth_rehearsing(struct call_context *context) {
    const struct call_facts *facts = context->facts;
    bool is_unsettled = facts->reach && facts->reach->suspects && !context->finding;
    return is_unsettled && upload_count && facts->kernel->launches < REACH_THOROUGH_LAUNCHES && !facts->is_deferred &&
           !context_is_from_library(context) && !order_host_may_come_first();
}

COMMON void data_guard_check(struct call_context *context) {
    if (!is_at_work())
        return;
    if (is_worth_rehearsing(context))
        rehearse(context);
    may_have_seen_results = may_hand_results_over(context->facts->reach);
    upload_count = 0;
}
