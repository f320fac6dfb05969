/* What a launch gives its kernel, and what is no longer known afterwards. */
#include "src/base/frequency.h"
#include "src/model/contents_write.h"
#include "src/model/order.h"
#include "src/model/routine.h"
#include "src/model/update_write.h"
#include "src/model/written_write.h"

/* The last launch, if it may be repeated with nothing new to learn. */
static struct {
    uint64_t identity; /* else 0 */
    stack_id stack;
} last;

void launch_forget_last(void) {
    last.identity = 0;
}

void launch_note_unseen(void) {
    launch_forget_last();
    contents_note_launch(true);
    written_drop_all();
}

static const unsigned char *pack_for(const struct call_facts *facts, enum reach_scope scope) {
    static _Alignas(uint64_t) unsigned char packed[KERNEL_MOST_ARGUMENT_BYTES];
    if (!facts->kernel || !facts->kernel->has_signature)
        return NULL;
    __typeof__(kernel_pack) *pack = scope == REACH_DECLARED_POINTERS ? kernel_pack_pointers : kernel_pack;
    return pack(facts->kernel, &facts->event->launch, packed) ? packed : NULL;
}

const unsigned char *facts_all_arguments(const struct call_facts *facts) {
    bool has_all = facts->reach && facts->reach->scope != REACH_DECLARED_POINTERS;
    return has_all ? facts->arguments : pack_for(facts, REACH_ARGUMENTS);
}

static enum reach_scope scope_of(struct call_facts *facts) {
    /* Looking up every word of a framework's large argument structs is 7% of a PyTorch training step. */
    const struct site *site = caller_site(&facts->caller);
    if (site->is_from_library && site->visits > REACH_THOROUGH_LAUNCHES)
        return REACH_DECLARED_POINTERS;
    /* What memory will hold when a graph runs is not known while it is being built. */
    return facts->is_deferred ? REACH_ARGUMENTS : REACH_MEMORY;
}

void launch_observe(struct call_facts *facts) {
    caller_visit(&facts->caller);
    enum reach_scope scope = scope_of(facts);
    if (order_host_may_come_first())
        contents_note_launch(true);
    facts->arguments = pack_for(facts, scope);
    if (!facts->arguments)
        return;
    facts->reach = reach_walk(facts->kernel, facts->arguments, scope);
    facts->accesses = accesses_find(facts);
    facts->is_repeat = last.identity && last.identity == facts->accesses->identity &&
                       last.stack == caller_stack(&facts->caller) && !facts->is_deferred;
}

static void note_use(struct call_facts *facts, const struct pointer_use *use) {
    const struct link *link = use->link;
    struct allocation *target = registry_edit(use->block);
    bool may_write = use->may_write.start != use->may_write.end;
    allocation_note_use(facts, target);
    target->exposed |= may_write || use->may_escape;
    if (!link_may_write(link) || !(may_write || use->may_escape))
        return;
    target->may_hold_results = true;
    target->has_padded_rows = false;
    target->last_writer = caller_stack(&facts->caller);
    missing_results_note_link(link);
}

static void note_result(const struct sure_access *access) {
    const struct allocation *block = access->use->block;
    if (!block->has_results_past_middle && access->bytes.count &&
        byte_runs_end(&access->bytes) > (int64_t)block->size / 2)
        registry_edit(block)->has_results_past_middle = true;
}

__attribute__((noinline)) static void note_effects(struct call_facts *facts) {
    const struct accesses *accesses = facts->accesses;
    written_note_launch(facts);
    if (!accesses)
        return;
    for (size_t i = 0; i < accesses->use_count; i++)
        note_use(facts, &accesses->uses[i]);
    for (size_t i = 0; i < accesses->sure_count; i++)
        if (accesses->sure[i].site->writes)
            note_result(&accesses->sure[i]);
    if (routine_gives_host_result(routine_call_of(facts)))
        missing_results_note_host_result();
    launch_history_add(facts);
}

static void note_pending(const struct call_facts *facts, const struct pointer_use *use) {
    registry_edit(use->block)->last_launch = facts->mark;
    if (use->link->space == SPACE_PINNED && facts->mark)
        order_note_gate(facts->mark);
}

/* Libraries pass null for what is optional. */
static bool is_plain_library_launch(const struct call_facts *facts) {
    const struct reach *reach = facts->reach;
    for (const struct link *link = reach->links; reach->suspects && link < reach->links + reach->count; link++)
        if (link_is_suspect(link) && link->value)
            return false;
    return !facts->kernel->is_routine && !facts->is_mistake && !facts->is_deferred;
}

COMMON void launch_begin(struct call_facts *facts) {
    const struct accesses *accesses = facts->accesses;
    contents_note_launch(!accesses || accesses->may_write_unexposed);
    if (!facts->is_repeat)
        note_effects(facts);
    last.identity = 0;
    if (!accesses)
        return;
    for (size_t i = 0; i < accesses->use_count; i++)
        note_pending(facts, &accesses->uses[i]);
    facts->kernel->launches++;
    bool is_settled = caller_site(&facts->caller)->visits > REACH_THOROUGH_LAUNCHES && !facts->reach->suspects;
    if (is_settled && !facts->is_mistake && !facts->is_deferred) {
        last.identity = accesses->identity;
        last.stack = caller_stack(&facts->caller);
        facts->is_settled = facts->is_repeat && !facts->kernel->is_routine;
        facts->telling_words = accesses->telling_words;
    }
    facts->covers_any_launch = facts->reach->scope == REACH_DECLARED_POINTERS && is_plain_library_launch(facts);
    /* Other threads' launches use the same buffers while this one runs. */
    facts->reach = NULL;
    facts->accesses = NULL;
    facts->arguments = NULL;
}
