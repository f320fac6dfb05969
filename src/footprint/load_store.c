/* Instructions with an address: those of the frames are followed, and those of global memory go into the summary. */
#include "src/footprint/walker.h"

#include "src/base/alloc.h"
#include "src/base/text.h"

#include <string.h>

struct memory_step {
    const struct ptx_instruction *instruction;
    const struct ptx_operand *operands;
    size_t results;
    term_id address;
    uint32_t size; /* of an element */
};

static struct memory_step begin(struct walker *walker) {
    const struct ptx_code *code = walker->function->flow->code;
    const struct ptx_instruction *instruction = walker->function->instruction;
    struct memory_step step = {instruction, code->operands + instruction->first_operand,
                               ptx_result_count(code, instruction), NO_TERM, (instruction->type.bits + 7U) / 8};
    step.address = step_operand(walker, &step.operands[step.results]);
    return step;
}

/* Interned; null unless it is the user's. Telling that is slow, and a kernel has few files. */
static const char *users_file(struct walker *walker, const char *path) {
    for (size_t i = 0; i < walker->file_count; i++)
        if (walker->files[i].path == path)
            return walker->files[i].users;
    const char *users = walker->kernel->is_users_file(path) ? text_intern(path) : NULL;
    *ARRAY_APPEND(walker->files, walker->file_count) = (struct known_file){path, users};
    return users;
}

/* The innermost line that is the user's, of the instruction's own and those that it was inlined or called at. */
static void find_line(struct walker *walker, struct access_site *site) {
    for (const struct activation *function = walker->function; function; function = function->caller) {
        const struct ptx_code *code = function->flow->code;
        for (uint32_t i = function->instruction->location; i; i = code->locations[i].caller) {
            struct ptx_line at = code->locations[i].at;
            const char *path =
                at.line && at.line <= INT32_MAX ? ptx_file_name(walker->kernel->program, code, at.file) : NULL;
            site->file = path ? users_file(walker, path) : NULL;
            if (site->file) {
                site->line = (int)at.line;
                return;
            }
        }
    }
}

static bool may_be_global(const struct walker *walker, enum ptx_space space, term_id address) {
    struct term term = walker_term(walker, address);
    bool is_elsewhere = term.origins & (IN_FRAME | IN_SHARED) && !term.words && !(term.origins & FROM_MEMORY);
    return space == PTX_GLOBAL || (space == PTX_GENERIC && !(is_elsewhere && !term.level));
}

static bool may_be_in_frame(const struct walker *walker, enum ptx_space space, term_id address) {
    if (space == PTX_GENERIC)
        return walker->terms->items[address].origins & IN_FRAME;
    return space == PTX_LOCAL || space == PTX_PARAMETER;
}

static bool may_be_staged(const struct walker *walker, enum ptx_space space, term_id address) {
    bool may_be_shared = space == PTX_SHARED || walker->terms->items[address].origins & IN_SHARED;
    return may_be_shared || may_be_in_frame(walker, space, address);
}

static struct summary_access *record(struct walker *walker, term_id address, bool reads, bool writes, uint32_t size) {
    const struct ptx_instruction *instruction = walker->function->instruction;
    struct summary *summary = walker->summary;
    term_id reached = step_reached(walker);
    struct summary_access *access =
        ARRAY_APPEND_RESERVED(summary->accesses, summary->access_count, walker->access_room);
    *access = (struct summary_access){
        .site = {reads, writes, instruction->is_ordered || instruction->is_releasing, instruction->type.is_float,
                 (unsigned char)size, NULL, 0, BEARING_STORED, false},
        .address = address,
        .reached = reached,
        .level = walker->level,
        .nest = walker->nest,
        .is_vague = size == 0,
        .was_in_frame = instruction->space == PTX_GLOBAL || may_be_in_frame(walker, instruction->space, address)};
    find_line(walker, &access->site);
    return access;
}

/* A fixed distance from an argument, or from the start of a variable. */
static bool is_one_place(const struct walker *walker, term_id address) {
    struct term term = walker_term(walker, address);
    if (term_is_operation(&term, PTX_ADD) && walker->terms->items[term.operands[1]].kind == TERM_NUMBER)
        term = walker_term(walker, term.operands[0]);
    return term.kind == TERM_ARGUMENT || (term.kind == TERM_UNKNOWN && term.origins & IN_VARIABLE && !term.operands[0]);
}

static term_id unknown_load(struct walker *walker, const struct memory_step *step, term_id address) {
    struct ptx_type type = step->instruction->type;
    enum ptx_space space = step->instruction->space;
    bool may_be_address = (type.bits >= 64 || !type.bits) && !type.is_float;
    struct term loaded = {.kind = TERM_LOADED,
                          .bits = type.bits && type.bits < 64 ? type.bits : 64,
                          .level = (unsigned char)walker->level,
                          .operation = is_one_place(walker, address) ? LOADED_FROM_ONE_PLACE : 0,
                          .origins = may_be_address ? FROM_MEMORY | FROM_WIDE_LOAD : 0};
    if (may_be_in_frame(walker, space, address) && !type.is_float) {
        loaded.origins |= FROM_FRAME | (may_be_address ? IN_FRAME : 0);
        loaded.words = may_be_address ? ~FOOTPRINT_ANY_POINTER : 0;
    }
    term_id term = term_add(walker->terms, &loaded);
    return may_be_staged(walker, space, address) ? step_staged_load(walker, term) : term;
}

static term_id element_address(struct walker *walker, const struct memory_step *step, size_t index) {
    if (!index && walker->terms->items[step->address].bits == 64)
        return step->address;
    return term_calculate(walker->terms, PTX_ADD, unsigned_type(64), step->address,
                          term_number(walker->terms, index * step->size));
}

/* The parts of a vector may have different fates, so each is an access. */
void step_load(struct walker *walker) {
    struct memory_step step = begin(walker);
    for (size_t i = 0; i < step.results; i++) {
        term_id address = element_address(walker, &step, i);
        struct term place = walker_term(walker, address);
        term_id loaded = place.kind == TERM_PLACE ? state_load(walker, place.number, step.size) : NO_TERM;
        if (!loaded)
            loaded = unknown_load(walker, &step, address);
        if (may_be_global(walker, step.instruction->space, address))
            record(walker, address, true, false, step.size)->loaded = loaded;
        step_write(walker, &step.operands[i], loaded, step.instruction->type);
    }
}

static void store_in_frame(struct walker *walker, uint64_t offset, uint32_t size, term_id value) {
    term_id guard = step_guard(walker);
    term_id before = guard == TERM_TRUE ? value : state_load(walker, offset, size);
    if (before)
        state_store(walker->state, offset, size, term_select(walker->terms, guard, value, before));
    else
        state_forget(walker->state, offset, size);
}

/* A write that is not followed. A frame's address that got out could be written through unseen. */
static void lose_value(struct walker *walker, const struct memory_step *step, term_id value) {
    if (may_be_in_frame(walker, step->instruction->space, step->address))
        walker->state->cell_count = 0;
    else if (walker->terms->items[value].kind == TERM_PLACE)
        walker->steps_left = 0;
    if (may_be_staged(walker, step->instruction->space, step->address))
        step_sink(walker, value, FATE_STAGED);
}

void step_store(struct walker *walker) {
    struct memory_step step = begin(walker);
    struct term place = walker_term(walker, step.address);
    size_t count = 0;
    while (count + 1 < step.instruction->operand_count && step.operands[count + 1].group == 1)
        count++;
    bool is_global = may_be_global(walker, step.instruction->space, step.address);
    for (size_t i = 0; i < count; i++) {
        const struct ptx_operand *operand = &step.operands[i + 1];
        term_id value = step_operand(walker, operand);
        if (place.kind == TERM_PLACE)
            store_in_frame(walker, place.number + i * step.size, step.size, value);
        else
            lose_value(walker, &step, value);
        bool is_left_out = operand->kind != PTX_REGISTER && operand->kind != PTX_NUMBER && count > 1;
        if (is_global)
            record(walker, element_address(walker, &step, i), false, true, is_left_out ? 0 : step.size)->stored = value;
    }
}

/* Whether what was there shows in what it leaves. Masks may set some bits of a word whose others mean nothing. */
static enum value_fate fate_in_atomic(const char *opcode) {
    static const char *const calculating[] = {".add", ".inc", ".dec", ".min", ".max"};
    for (size_t i = 0; i < ARRAY_LENGTH(calculating); i++)
        if (strstr(opcode, calculating[i]))
            return FATE_USED;
    return FATE_UNKNOWN;
}

void step_atomic(struct walker *walker) {
    struct memory_step step = begin(walker);
    const struct ptx_instruction *instruction = step.instruction;
    term_id value = step_operand(walker, &step.operands[instruction->operand_count - 1]);
    term_id loaded = unknown_load(walker, &step, step.address);
    lose_value(walker, &step, value);
    if (may_be_global(walker, instruction->space, step.address)) {
        bool is_vector = strstr(instruction->opcode, ".v2") || strstr(instruction->opcode, ".v4") ||
                         strstr(instruction->opcode, ".v8");
        struct summary_access *access = record(walker, step.address, true, true, is_vector ? 0 : step.size);
        access->site.is_ordered = true;
        access->loaded = loaded;
        access->stored = value;
        access->own_fate = fate_in_atomic(instruction->opcode);
    }
    for (size_t i = 0; i < step.results; i++)
        step_write(walker, &step.operands[i], loaded, unsigned_type(0));
}

enum effect { EFFECT_ANY, EFFECT_NONE, EFFECT_READS, EFFECT_READS_ANYTHING, EFFECT_ANYTHING };

/* A texture may lie over any linear memory, and a surface over none. The first match counts. */
static enum effect effect_of(const char *opcode) {
    static const struct {
        const char *start;
        enum effect effect;
    } effects[] = {{"tex.", EFFECT_READS_ANYTHING},
                   {"tld4", EFFECT_READS_ANYTHING},
                   {"txq", EFFECT_NONE},
                   {"su", EFFECT_NONE},
                   {"ldmatrix", EFFECT_NONE},
                   {"stmatrix", EFFECT_NONE},
                   {"mbarrier", EFFECT_NONE},
                   {"cp.async.mbarrier", EFFECT_NONE},
                   {"cp.async.c", EFFECT_READS},
                   {"wmma.load", EFFECT_READS},
                   {"ld.", EFFECT_READS},
                   {"multimem", EFFECT_ANYTHING}};
    for (size_t i = 0; i < ARRAY_LENGTH(effects); i++)
        if (strncmp(opcode, effects[i].start, strlen(effects[i].start)) == 0)
            return effects[i].effect;
    return strstr(opcode, "tensor") ? EFFECT_ANYTHING : EFFECT_ANY;
}

/* How many bytes a cp.async reads; 0 if it is none, or an operand may cut the read short. */
static uint32_t async_copy_size(struct walker *walker, const struct memory_step *step) {
    enum { SIZE = 2, SOURCE_SIZE, MOST_BYTES = 16 };
    const struct ptx_instruction *instruction = step->instruction;
    if (!text_starts_with(instruction->opcode, "cp.async.ca.") &&
        !text_starts_with(instruction->opcode, "cp.async.cg."))
        return 0;
    size_t count = instruction->operand_count - (strstr(instruction->opcode, "cache_hint") != NULL);
    if (step->results || (count != SIZE + 1 && count != SOURCE_SIZE + 1))
        return 0;
    term_id size = step_operand(walker, &step->operands[SIZE]);
    bool is_whole = step_operand(walker, &step->operands[count - 1]) == size;
    struct term bytes = walker_term(walker, size);
    return is_whole && bytes.kind == TERM_NUMBER && bytes.number <= MOST_BYTES ? (uint32_t)bytes.number : 0;
}

/* It is a load from global memory, and a store to shared memory. */
static void step_async_copy(struct walker *walker, const struct memory_step *step, uint32_t size) {
    term_id address = step_operand(walker, &step->operands[1]);
    term_id loaded = term_add(
        walker->terms,
        &(struct term){.kind = TERM_LOADED, .bits = 64, .level = (unsigned char)walker->level, .origins = FROM_MEMORY});
    struct summary_access *access = record(walker, address, true, false, size);
    access->loaded = loaded;
    step_sink(walker, loaded, FATE_STAGED);
}

void step_other_access(struct walker *walker) {
    struct memory_step step = begin(walker);
    uint32_t copied = async_copy_size(walker, &step);
    if (copied) {
        step_async_copy(walker, &step, copied);
        return;
    }
    const struct ptx_instruction *instruction = step.instruction;
    enum effect effect = effect_of(instruction->opcode);
    bool is_all_shared = instruction->space == PTX_SHARED && !strstr(instruction->opcode, "global");
    struct summary *summary = walker->summary;
    summary->reads_anything |= effect >= EFFECT_READS_ANYTHING;
    summary->writes_anything |= effect == EFFECT_ANYTHING;
    summary->may_communicate |= instruction->is_ordered && !is_all_shared;
    for (size_t i = step.results; i < instruction->operand_count; i++) {
        term_id term = step_operand(walker, &step.operands[i]);
        if (!step.operands[i].is_address) {
            step_sink(walker, term, text_starts_with(instruction->opcode, "sust") ? FATE_MOVED : FATE_STAGED);
            summary->escaping_words |= effect == EFFECT_ANY ? walker_term(walker, term).words : 0;
        } else if (!is_all_shared && (effect == EFFECT_ANY || effect == EFFECT_READS)) {
            record(walker, term, true, effect == EFFECT_ANY, 0);
            if (effect == EFFECT_ANY && may_be_in_frame(walker, instruction->space, term))
                walker->state->cell_count = 0;
        }
    }
    for (size_t i = 0; i < step.results; i++)
        step_write(walker, &step.operands[i], step_staged_load(walker, unknown_load(walker, &step, step.address)),
                   unsigned_type(0));
}
