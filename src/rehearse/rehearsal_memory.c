/* Loads and stores: the thread's own stack, what is known of device memory, and whether each address is bad. */
#include "src/rehearse/rehearsal_state.h"

#include "src/base/bits.h"
#include "src/base/text.h"
#include "src/site/program/ownership.h"

#include <string.h>

static uint64_t low_bytes(size_t count) {
    return count >= CELL_BYTES ? UINT64_MAX : ((uint64_t)1 << 8 * count) - 1;
}

uint64_t suspects_stored_at(const struct rehearsal *rehearsal, enum suspect_home home, uintptr_t address, size_t size) {
    uint64_t found = 0;
    for (size_t i = 0; i < rehearsal->suspect_count; i++) {
        const struct rehearsal_suspect *suspect = &rehearsal->suspects[i];
        if (suspect->home == home && address < suspect->at + CELL_BYTES && suspect->at < address + size)
            found |= (uint64_t)1 << i;
    }
    return found;
}

/* With a null `address`, all that are stored outside the arguments. */
static uint64_t suspects_stored_near(const struct rehearsal *rehearsal, const struct value *address) {
    uint64_t found = 0;
    for (size_t i = 0; i < rehearsal->suspect_count; i++) {
        const struct rehearsal_suspect *suspect = &rehearsal->suspects[i];
        bool shares_holder = !address || address->bits - suspect->holder_start < suspect->holder_size;
        if (suspect->home != HOME_ARGUMENTS && shares_holder)
            found |= (uint64_t)1 << i;
    }
    return found;
}

/* The innermost that is the user's, of the instruction's own line and those that it was inlined at. */
static bool take_line(const struct thread *thread, const struct activation_record *function, struct proof *proof) {
    const struct ptx_code *code = function->code;
    for (uint32_t i = function->instruction->location; i; i = code->locations[i].caller) {
        struct ptx_line line = code->locations[i].at;
        const char *file = line.line ? ptx_file_name(thread->rehearsal->program, code, line.file) : NULL;
        if (file && line.line <= INT32_MAX && ownership_file_is_users(file)) {
            proof->file = text_intern(file);
            proof->line = (int)line.line;
            return true;
        }
    }
    return false;
}

static struct proof make_proof(const struct thread *thread, const struct activation_record *function,
                               enum access access) {
    struct proof proof = {.access = access};
    while (function && !take_line(thread, function, &proof))
        function = function->caller;
    return proof;
}

void memory_touch(struct thread *thread, const struct activation_record *function, struct value address,
                  enum access access) {
    const struct rehearsal *rehearsal = thread->rehearsal;
    struct rehearsal_result *result = thread->result;
    result->undecided |= address.siblings;
    if (!address.suspects || (address.certainty && address.base))
        return;
    result->decisive_words |= address.words;
    bool is_sure = thread_is_sure(thread) && !thread->may_have_exited && !address.is_doubtful;
    if (rehearsal->observe)
        rehearsal->observe(rehearsal->context,
                           &(struct rehearsed_access){make_proof(thread, function, access), address.bits,
                                                      value_is_number(address) && !address.is_doubtful, is_sure,
                                                      function->instruction->operation == PTX_ATOMIC ||
                                                          function->instruction->operation == PTX_REDUCE});
    for (size_t i = 0; i < rehearsal->suspect_count; i++) {
        uint64_t bit = (uint64_t)1 << i;
        if (!(address.suspects & bit & ~result->proved))
            continue;
        bool is_bad = address.certainty && rehearsal->is_bad(rehearsal->context, i, address.bits);
        if (address.certainty && !is_bad)
            continue;
        bool stays_bad = address.certainty == VALUE_KNOWN || rehearsal->suspects[i].spoils_any_offset;
        if (is_sure && is_bad && stays_bad) {
            result->proved |= bit;
            result->proofs[i] = make_proof(thread, function, access);
        } else {
            result->undecided |= bit;
        }
    }
}

static bool is_in_one_cell(const struct thread *thread, struct value address, size_t size) {
    return address.certainty == VALUE_KNOWN && !address.is_doubtful && address.bits < thread->stack_top &&
           address.bits % CELL_BYTES + size <= CELL_BYTES;
}

static struct value load_from_stack(struct thread *thread, struct value address, size_t size) {
    if (!is_in_one_cell(thread, address, size)) {
        struct value any = value_blur(address, address);
        for (size_t i = 0; i < thread->stack_top / CELL_BYTES; i++)
            any = value_blur(any, thread->stack[i].value);
        thread_spend(thread, thread->stack_top / CELL_BYTES / CELLS_PER_STEP);
        return any;
    }
    const struct cell *cell = &thread->stack[address.bits / CELL_BYTES];
    size_t first = address.bits % CELL_BYTES;
    struct value value = cell->value;
    value.words |= address.words;
    if (size == CELL_BYTES)
        return value;
    if ((cell->known & byte_mask(first, size)) != byte_mask(first, size))
        return value_blur(value, value);
    value.bits = value.bits >> 8 * first & low_bytes(size);
    value.certainty = VALUE_KNOWN;
    return value;
}

static void forget_cell(struct thread *thread, struct cell *cell, struct value stored) {
    struct value blurred = value_blur(cell->value, stored);
    thread->forgotten += cell->known || cell->value.certainty || blurred.suspects != cell->value.suspects;
    *cell = (struct cell){blurred, 0};
}

static void forget_stack(struct thread *thread, struct value stored) {
    for (size_t i = thread->argument_cells; i < thread->stack_top / CELL_BYTES; i++)
        forget_cell(thread, &thread->stack[i], stored);
    thread_spend(thread, thread->stack_top / CELL_BYTES / CELLS_PER_STEP);
}

static void store_in_part(struct cell *cell, size_t first, size_t size, struct value value) {
    uint64_t field = low_bytes(size) << 8 * first;
    struct value merged = value_blur(cell->value, value);
    merged.bits = (cell->value.bits & ~field) | (value.bits << 8 * first & field);
    merged.is_doubtful = cell->value.is_doubtful || value.is_doubtful;
    cell->known = value_is_number(value) ? cell->known | byte_mask(first, size) : cell->known & ~byte_mask(first, size);
    merged.certainty = cell->known == ALL_KNOWN ? VALUE_KNOWN : VALUE_UNKNOWN;
    cell->value = merged;
}

static void store_to_stack(struct thread *thread, struct value address, size_t size, struct value value,
                           bool is_certain) {
    value.words |= address.words;
    if (!is_in_one_cell(thread, address, size)) {
        forget_stack(thread, value);
        return;
    }
    struct cell *cell = &thread->stack[address.bits / CELL_BYTES];
    if (!is_certain)
        forget_cell(thread, cell, value);
    else if (size == CELL_BYTES)
        *cell = (struct cell){value, value_is_number(value) ? ALL_KNOWN : 0};
    else
        store_in_part(cell, address.bits % CELL_BYTES, size, value);
}

void memory_doubt(struct thread *thread) {
    thread->forgotten += !thread->memory_in_doubt;
    thread->memory_in_doubt = true;
}

void memory_forget(struct thread *thread) {
    memory_doubt(thread);
    forget_stack(thread, (struct value){0});
}

static enum suspect_home home_of(struct value address) {
    return address.base == BASE_NONE ? HOME_MEMORY : HOME_VARIABLE;
}

/* A variable has a second address, from cudaGetSymbolAddress, so stores by the other kind of address count too. */
static bool may_have_changed(const struct thread *thread, struct value address, size_t size) {
    for (const struct store *store = thread->stores; store < thread->stores + thread->store_count; store++)
        if (store->home != home_of(address) ||
            (address.bits < store->address + store->size && store->address < address.bits + size))
            return true;
    return thread->memory_in_doubt;
}

static void remember_store(struct thread *thread, struct value address, size_t size) {
    if (address.certainty != VALUE_KNOWN || address.is_doubtful || thread->store_count == MOST_STORES) {
        memory_doubt(thread);
        return;
    }
    thread->result->decisive_words |= address.words;
    for (const struct store *store = thread->stores; store < thread->stores + thread->store_count; store++)
        if (store->address == address.bits && store->size == size && store->home == home_of(address))
            return;
    thread->stores[thread->store_count++] = (struct store){address.bits, size, home_of(address)};
    thread->forgotten++;
}

static struct value load_from_device(struct thread *thread, struct value address, size_t size) {
    const struct rehearsal *rehearsal = thread->rehearsal;
    struct value value = {.words = address.words};
    thread->result->has_read_memory |=
        address.certainty && rehearsal->read(rehearsal->context, home_of(address), address.bits, 0, &value.bits);
    if (address.certainty != VALUE_KNOWN) {
        value.suspects = size == CELL_BYTES ? suspects_stored_near(rehearsal, address.certainty ? &address : NULL) : 0;
        return value;
    }
    enum knowledge knowledge = rehearsal->read(rehearsal->context, home_of(address), address.bits, size, &value.bits);
    value.suspects = suspects_stored_at(rehearsal, home_of(address), address.bits, size);
    /* A thread that is not rehearsed reads another entry of this table, so what happens to this one may happen to
     * those. */
    bool differs_for_others = thread->stands_for_others && address.words & DEPENDS_ON_THREAD;
    if (differs_for_others && size == CELL_BYTES && knowledge)
        value.siblings = suspects_stored_near(rehearsal, &address);
    value.certainty = knowledge ? VALUE_KNOWN : VALUE_UNKNOWN;
    bool may_be_stale =
        knowledge == KNOWLEDGE_STALE || (knowledge != KNOWLEDGE_FIXED && may_have_changed(thread, address, size));
    value.is_doubtful = address.is_doubtful || (may_be_stale && address.base != BASE_CONSTANT);
    return value;
}

static bool is_on_stack(const struct ptx_instruction *instruction, struct value address) {
    return address.certainty ? address.base == BASE_STACK
                             : instruction->space == PTX_LOCAL || instruction->space == PTX_PARAMETER;
}

static bool is_in_shared(const struct ptx_instruction *instruction, struct value address) {
    return instruction->space == PTX_SHARED || (address.certainty && address.base == BASE_SHARED);
}

struct value memory_load(struct thread *thread, const struct activation_record *function, struct value address,
                         size_t size) {
    const struct ptx_instruction *instruction = function->instruction;
    if (instruction->is_ordered)
        memory_doubt(thread);
    if (is_in_shared(instruction, address))
        return (struct value){0};
    if (is_on_stack(instruction, address))
        return load_from_stack(thread, address, size);
    memory_touch(thread, function, address, ACCESS_READ);
    return load_from_device(thread, address, size);
}

static bool may_hit_known_memory(const struct thread *thread, struct value address) {
    const struct rehearsal *rehearsal = thread->rehearsal;
    uint64_t unused = 0;
    return !address.certainty || address.is_doubtful ||
           rehearsal->read(rehearsal->context, home_of(address), address.bits, 0, &unused);
}

static bool surely_stores(const struct thread *thread, const struct activation_record *function, struct value address) {
    /* A call's arguments are stored just before it, so they hold whenever it runs. A result may have rivals. */
    bool is_result = address.bits - function->frame - function->code->result.offset < function->code->result.size;
    if (function->instruction->space == PTX_PARAMETER && !is_result)
        return true;
    return !thread->speculation && address.bits >= thread->settled_from;
}

void memory_store(struct thread *thread, const struct activation_record *function, struct value address, size_t size,
                  struct value value) {
    const struct ptx_instruction *instruction = function->instruction;
    if (is_on_stack(instruction, address) && !is_in_shared(instruction, address)) {
        store_to_stack(thread, address, size, value, surely_stores(thread, function, address));
        return;
    }
    /* Another thread may pick it up from there. */
    if (size == CELL_BYTES && is_in_shared(instruction, address))
        thread->result->undecided |= value.suspects;
    if (is_in_shared(instruction, address))
        return;
    memory_touch(thread, function, address, ACCESS_WRITE);
    if (may_hit_known_memory(thread, address))
        remember_store(thread, address, size);
    bool may_hit_stack = !address.certainty && instruction->space == PTX_GENERIC;
    bool gives_stack_away = value.certainty && value.base == BASE_STACK;
    if (may_hit_stack || gives_stack_away)
        forget_stack(thread, value);
}

void memory_copy(struct thread *thread, size_t to, size_t from, size_t size) {
    size_t count = (size + CELL_BYTES - 1) / CELL_BYTES;
    if (to / CELL_BYTES + count <= STACK_CELLS && from / CELL_BYTES + count <= STACK_CELLS)
        memmove(&thread->stack[to / CELL_BYTES], &thread->stack[from / CELL_BYTES], count * sizeof(struct cell));
}
