#include "src/model/texture_fetch.h"

#include "src/base/text.h"

#include <string.h>

enum { CHANNELS = 4, MOST_MOVES = 4 };

static const struct ptx_operand *operands_of(const struct ptx_code *code, const struct ptx_instruction *instruction) {
    return &code->operands[instruction->first_operand];
}

static bool is_register(const struct ptx_operand *operand, uint32_t index) {
    return operand->kind == PTX_REGISTER && operand->index == index;
}

static bool leaves(const struct ptx_instruction *instruction) {
    return instruction->operation == PTX_RETURN || instruction->operation == PTX_EXIT;
}

static bool is_guarded(const struct ptx_instruction *instruction) {
    return instruction->guard.kind != PTX_OPAQUE;
}

/* Whether a thread that has work to do may skip what follows. Going round a loop skips nothing. */
static bool may_divert(const struct ptx_code *code, size_t index) {
    const struct ptx_instruction *instruction = &code->instructions[index];
    if (instruction->operation != PTX_BRANCH)
        return instruction->operation == PTX_JUMP_TABLE || (leaves(instruction) && !is_guarded(instruction));
    size_t target = instruction->target;
    bool returns = target < code->instruction_count && leaves(&code->instructions[target]);
    return !is_guarded(instruction) || (target > index && !returns);
}

static bool reads_register(const struct ptx_code *code, const struct ptx_instruction *instruction, uint32_t index) {
    for (size_t i = ptx_result_count(code, instruction); i < instruction->operand_count; i++)
        if (is_register(&operands_of(code, instruction)[i], index))
            return true;
    return false;
}

static bool only_passes_on(const struct ptx_instruction *instruction) {
    return instruction->operation == PTX_MOVE || instruction->operation == PTX_CONVERT;
}

/* A selection may drop it, and so may whatever takes it from a parameter or a local. */
static bool consumes(const struct ptx_instruction *instruction) {
    if (instruction->operation == PTX_STORE)
        return instruction->space == PTX_GLOBAL;
    return instruction->operation != PTX_SELECT && instruction->operation != PTX_CALL;
}

static bool is_used_after(const struct ptx_code *code, size_t start, uint32_t index, unsigned moves) {
    for (size_t i = start + 1; i < code->instruction_count && !may_divert(code, i); i++) {
        const struct ptx_instruction *instruction = &code->instructions[i];
        if (is_guarded(instruction) || !reads_register(code, instruction, index))
            continue;
        const struct ptx_operand *result = operands_of(code, instruction);
        if (!only_passes_on(instruction)) {
            if (consumes(instruction))
                return true;
        } else if (moves < MOST_MOVES && result->kind == PTX_REGISTER && code->writes[result->index] == 1 &&
                   is_used_after(code, i, result->index, moves + 1)) {
            return true;
        }
    }
    return false;
}

static bool loads_handle(const struct ptx_code *code, const struct ptx_instruction *instruction, size_t in_frame) {
    const struct ptx_operand *operands = operands_of(code, instruction);
    if (instruction->operation != PTX_LOAD || instruction->space != PTX_PARAMETER || instruction->operand_count != 2)
        return false;
    bool is_set_once = operands[0].kind == PTX_REGISTER && code->writes[operands[0].index] == 1;
    return is_set_once && operands[1].kind == PTX_FRAME && operands[1].number == in_frame;
}

static bool fetches_from(const struct ptx_code *code, const struct ptx_instruction *instruction, uint32_t handle) {
    bool is_fetch = text_starts_with(instruction->opcode, "tex.") && strstr(instruction->opcode, ".v4.");
    return is_fetch && !is_guarded(instruction) && instruction->operand_count > CHANNELS &&
           is_register(&operands_of(code, instruction)[CHANNELS], handle);
}

static unsigned channels_used(const struct ptx_code *code, size_t fetch) {
    const struct ptx_operand *results = operands_of(code, &code->instructions[fetch]);
    for (unsigned count = CHANNELS; count > 0; count--) {
        const struct ptx_operand *result = &results[count - 1];
        if (result->kind == PTX_REGISTER && code->writes[result->index] == 1 &&
            is_used_after(code, fetch, result->index, 0))
            return count;
    }
    return 0;
}

unsigned texture_fetch_channels(struct kernel *kernel, size_t parameter, size_t offset) {
    struct ptx_program *program = kernel_ptx(kernel);
    const struct ptx_code *code = program ? ptx_function(program, kernel->mangled_name) : NULL;
    if (!code || parameter >= code->parameter_count)
        return 0;
    const struct ptx_operand *handle = NULL;
    for (size_t i = 0; i < code->instruction_count && !may_divert(code, i); i++) {
        const struct ptx_instruction *instruction = &code->instructions[i];
        if (loads_handle(code, instruction, code->parameters[parameter].offset + offset))
            handle = operands_of(code, instruction);
        else if (handle && fetches_from(code, instruction, handle->index))
            return channels_used(code, i);
    }
    return 0;
}
