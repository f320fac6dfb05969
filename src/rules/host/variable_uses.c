#include "src/rules/host/variable_uses.h"

#include "src/base/hash.h"
#include "src/site/program/module.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SYMBOLS = 256, MOST_BYTES_READ = 1 << 20 };

struct written_name {
    const char *name; /* interned */
    UT_hash_handle hh;
};

/* The functions and variables that a kernel leads to, each once. */
struct survey {
    struct ptx_program *program;
    struct mention {
        const struct ptx_symbol *symbol;
        bool may_write;
        bool starts_blank;
    } mentions[MOST_SYMBOLS];
    size_t count;
    size_t unit; /* that is being read */
    bool is_partial;
};

static struct written_name *written_names;

static bool may_be_written(const char *name) {
    struct written_name *found = NULL;
    HASH_FIND_STR(written_names, name, found);
    return found != NULL;
}

static void note_written(const char *name) {
    if (may_be_written(name))
        return;
    struct written_name *added = alloc_zeroed(1, sizeof *added);
    added->name = text_intern(name);
    HASH_ADD_KEYPTR(hh, written_names, added->name, strlen(name), added);
}

/* What is only declared, such as vprintf, knows none of the program's variables. */
static void mention(struct survey *survey, const char *name, bool may_write) {
    const struct ptx_symbol *symbol = ptx_resolve(survey->program, survey->unit, name);
    size_t index = 0;
    while (index < survey->count && survey->mentions[index].symbol != symbol)
        index++;
    survey->is_partial |= index == MOST_SYMBOLS;
    if (!symbol || index == MOST_SYMBOLS)
        return;
    if (index == survey->count)
        survey->mentions[survey->count++] = (struct mention){.symbol = symbol};
    survey->mentions[index].may_write |= may_write;
}

static bool is_indirect_call(const struct ptx_code *code, const struct ptx_instruction *instruction) {
    const struct ptx_operand *operands = code->operands + instruction->first_operand;
    for (size_t i = 0; instruction->operation == PTX_CALL && i < instruction->operand_count; i++)
        if (!operands[i].is_in_list)
            return operands[i].kind != PTX_NAME;
    return false;
}

static void read_function(struct survey *survey, const struct ptx_symbol *function) {
    enum ptx_reading why = PTX_READ;
    const struct ptx_code *code = ptx_symbol_code(function, &why);
    survey->is_partial |= !code;
    for (size_t i = 0; code && i < code->instruction_count; i++) {
        const struct ptx_instruction *instruction = &code->instructions[i];
        const struct ptx_operand *operands = code->operands + instruction->first_operand;
        survey->is_partial |= is_indirect_call(code, instruction);
        for (const struct ptx_operand *operand = operands; operand < operands + instruction->operand_count; operand++)
            if (operand->kind == PTX_NAME)
                mention(survey, operand->name, instruction->operation != PTX_LOAD);
    }
}

static uint64_t mention_in_value(void *survey, const char *name, bool is_generic) {
    (void)is_generic;
    mention(survey, name, true);
    return 1;
}

/* Returns whether it is all zeros. A table too large to read is taken to hold no variable's address. */
static bool read_variable(struct survey *survey, const struct ptx_symbol *variable) {
    if (!variable->size || variable->size > MOST_BYTES_READ)
        return false;
    unsigned char *value = alloc_zeroed(variable->size, 1);
    ptx_symbol_value(variable, value, mention_in_value, survey);
    bool is_blank = value[0] == 0 && memcmp(value, value + 1, variable->size - 1) == 0;
    free(value);
    return is_blank;
}

static bool is_still_blank(const struct mention *mention) {
    const struct ptx_symbol *symbol = mention->symbol;
    return mention->starts_blank && !symbol->is_managed && symbol->size <= VARIABLE_MOST_BYTES &&
           !may_be_written(symbol->name);
}

bool variable_uses_note_kernel(struct kernel *kernel, variable_visitor *visit_blank, void *context) {
    struct survey survey = {.program = kernel_ptx(kernel), .unit = PTX_ANY_UNIT};
    /* With -rdc=true there may be code with no PTX, and kernels that other kernels launch. */
    if (!survey.program || kernel->image->count != 1)
        return false;
    mention(&survey, kernel->mangled_name, false);
    for (size_t i = 0; i < survey.count; i++) {
        const struct ptx_symbol *symbol = survey.mentions[i].symbol;
        survey.unit = symbol->unit;
        if (symbol->space == PTX_GENERIC)
            read_function(&survey, symbol);
        else if (symbol->space == PTX_GLOBAL || symbol->space == PTX_CONSTANT)
            survey.mentions[i].starts_blank = read_variable(&survey, symbol);
    }
    for (const struct mention *found = survey.mentions; found < survey.mentions + survey.count; found++) {
        if (visit_blank && is_still_blank(found))
            visit_blank(context, found->symbol);
        if (found->may_write && found->symbol->space == PTX_GLOBAL)
            note_written(found->symbol->name);
    }
    return survey.count && !survey.is_partial;
}

bool variable_uses_may_be_users(const struct kernel *kernel) {
    const struct image *image = kernel->image;
    return image && image->count && !image->is_copy && module_is_users(module_at((uintptr_t)image->code->data));
}
