/* Indexes PTX text by function and variable, in one pass that parses no instruction. */
#include "src/ptx/scan.h"

#include "src/base/hash.h"

#include <stdlib.h>

/* In the order in which a linker prefers them. */
enum linkage { LINKAGE_VISIBLE, LINKAGE_WEAK, LINKAGE_PRIVATE, LINKAGE_EXTERN };

struct definition {
    struct ptx_symbol symbol;
    enum linkage linkage;
    const char *start, *end; /* from just after `.func` or the state space */
    bool is_ambiguous;       /* by its name alone */
    bool is_parsed;
    enum ptx_reading reading;
    struct ptx_code code;
    struct definition *namesake; /* the table has only the first of each name */
    UT_hash_handle hh;
};

struct source_file {
    size_t unit;
    uint64_t number;
    char *path;
};

struct ptx_program {
    char **texts;
    size_t text_count;
    struct definition *definitions;
    struct source_file *files;
    size_t file_count;
};

struct ptx_program *ptx_create(void) {
    return alloc_zeroed(1, sizeof(struct ptx_program));
}

static struct definition *find(const struct ptx_program *program, const char *name, size_t length) {
    struct definition *definition = NULL;
    HASH_FIND(hh, program->definitions, name, length, definition);
    return definition;
}

static void define(struct ptx_program *program, struct ptx_token name, const struct definition *definition) {
    struct definition *first = find(program, name.start, name.length);
    struct definition *added = alloc_copy(definition, sizeof *definition);
    added->symbol.unit = added->code.unit = program->text_count - 1;
    added->symbol.name = first ? first->symbol.name : alloc_substring(name.start, name.length);
    if (!first) {
        HASH_ADD_KEYPTR(hh, program->definitions, name.start, name.length, added);
        return;
    }
    /* Two files' static functions can share a name; a template's copies are all one function. */
    first->is_ambiguous |= added->linkage != LINKAGE_WEAK && added->symbol.space == PTX_GENERIC;
    added->namesake = first->namesake;
    first->namesake = added;
}

static void index_function(struct ptx_program *program, struct ptx_scanner *scanner, bool is_kernel,
                           enum linkage linkage) {
    struct definition function = {.symbol.is_kernel = is_kernel, .linkage = linkage, .start = scanner->token.start};
    if (ptx_token_is(scanner->token, "("))
        ptx_scan_past(scanner, ")");
    struct ptx_token name = ptx_scan_take(scanner);
    while (scanner->token.length && !ptx_token_is(scanner->token, ";") && !ptx_token_is(scanner->token, "{"))
        ptx_scan_take(scanner);
    if (!ptx_scan_accept(scanner, "{"))
        return;
    function.end = ptx_scan_block(scanner);
    define(program, name, &function);
}

static void index_variable(struct ptx_program *program, struct ptx_scanner *scanner, enum ptx_space space,
                           enum linkage linkage) {
    struct definition variable = {.linkage = linkage, .start = scanner->token.start, .end = scanner->end};
    struct ptx_declaration declaration;
    bool is_read = ptx_read_declaration(scanner, &declaration);
    variable.symbol = (struct ptx_symbol){
        .space = space, .size = is_read ? declaration.size : 0, .is_managed = declaration.is_managed};
    if (ptx_token_is_word(declaration.name))
        define(program, declaration.name, &variable);
    ptx_scan_past(scanner, ";");
}

static enum linkage linkage_of(struct ptx_token directive) {
    if (ptx_token_is(directive, ".weak") || ptx_token_is(directive, ".common"))
        return LINKAGE_WEAK;
    if (ptx_token_is(directive, ".extern"))
        return LINKAGE_EXTERN;
    return ptx_token_is(directive, ".visible") ? LINKAGE_VISIBLE : LINKAGE_PRIVATE;
}

static void index_file(struct ptx_program *program, struct ptx_scanner *scanner) {
    uint64_t number = 0;
    bool has_number = ptx_token_number(ptx_scan_take(scanner), &number);
    bool has_path = scanner->token.length > 2 && scanner->token.start[0] == '"';
    if (has_number && has_path)
        *ARRAY_APPEND(program->files, program->file_count) = (struct source_file){
            program->text_count - 1, number, alloc_substring(scanner->token.start + 1, scanner->token.length - 2)};
}

void ptx_add(struct ptx_program *program, char *text, size_t size) {
    *ARRAY_APPEND(program->texts, program->text_count) = text;
    struct ptx_scanner scanner = ptx_scan_begin(text, text + (size <= PTX_MOST_BYTES ? size : 0));
    for (enum linkage linkage = LINKAGE_PRIVATE; scanner.token.length;) {
        struct ptx_token token = ptx_scan_take(&scanner);
        if (ptx_token_is(token, ".entry") || ptx_token_is(token, ".func"))
            index_function(program, &scanner, ptx_token_is(token, ".entry"), linkage);
        else if (ptx_token_is(token, ".global"))
            index_variable(program, &scanner, PTX_GLOBAL, linkage);
        else if (ptx_token_is(token, ".const"))
            index_variable(program, &scanner, PTX_CONSTANT, linkage);
        else if (ptx_token_is(token, ".shared"))
            index_variable(program, &scanner, PTX_SHARED, linkage);
        else if (ptx_token_is(token, ".file"))
            index_file(program, &scanner);
        linkage = linkage_of(token);
    }
}

static void release_with_namesakes(struct definition *definition) {
    free((void *)definition->symbol.name);
    for (struct definition *next = NULL; definition; definition = next) {
        next = definition->namesake;
        ptx_code_release(&definition->code);
        free(definition);
    }
}

void ptx_destroy(struct ptx_program *program) {
    if (!program)
        return;
    HASH_RELEASE(program->definitions, release_with_namesakes);
    for (size_t i = 0; i < program->text_count; i++)
        free(program->texts[i]);
    for (size_t i = 0; i < program->file_count; i++)
        free(program->files[i].path);
    free((void *)program->texts);
    free(program->files);
    free(program);
}

const struct ptx_code *ptx_symbol_code(const struct ptx_symbol *function, enum ptx_reading *why) {
    struct definition *definition = (struct definition *)function;
    if (!definition->is_parsed && function->space == PTX_GENERIC)
        definition->reading =
            ptx_parse_function(definition->start, definition->end, function->is_kernel, &definition->code);
    definition->is_parsed = true;
    *why = definition->reading;
    return *why == PTX_READ ? &definition->code : NULL;
}

enum ptx_reading ptx_reading_of(struct ptx_program *program, const char *name) {
    const struct definition *function = find(program, name, strlen(name));
    enum ptx_reading reading = function ? PTX_AMBIGUOUS : PTX_ABSENT;
    if (function && !function->is_ambiguous)
        ptx_symbol_code(&function->symbol, &reading);
    return reading;
}

const struct ptx_code *ptx_function(struct ptx_program *program, const char *name) {
    return ptx_reading_of(program, name) == PTX_READ ? &find(program, name, strlen(name))->code : NULL;
}

static bool can_stand_for(const struct definition *definition, size_t unit) {
    if (definition->linkage == LINKAGE_EXTERN)
        return definition->symbol.space == PTX_SHARED; /* nobody defines dynamic shared memory */
    return definition->linkage != LINKAGE_PRIVATE || unit == PTX_ANY_UNIT;
}

const struct ptx_symbol *ptx_resolve(const struct ptx_program *program, size_t unit, const char *name) {
    const struct definition *best = NULL;
    for (const struct definition *each = find(program, name, strlen(name)); each; each = each->namesake) {
        if (each->linkage == LINKAGE_PRIVATE && each->symbol.unit == unit)
            return &each->symbol;
        if (can_stand_for(each, unit) && (!best || each->linkage < best->linkage))
            best = each;
    }
    return best ? &best->symbol : NULL;
}

void ptx_symbol_value(const struct ptx_symbol *variable, unsigned char *out, ptx_locator *locate, void *context) {
    const struct definition *definition = (const struct definition *)variable;
    struct ptx_scanner scanner = ptx_scan_begin(definition->start, definition->end);
    struct ptx_declaration declaration;
    if (ptx_read_declaration(&scanner, &declaration))
        ptx_read_initial_value(&scanner, &declaration, out, locate, context);
}

int ptx_parameters(const struct ptx_program *program, const char *name, struct parameter_place *out) {
    const struct definition *kernel = find(program, name, strlen(name));
    if (!kernel || !kernel->symbol.is_kernel || kernel->is_ambiguous)
        return -1;
    struct ptx_code code = {0};
    int count = ptx_parse_heading(kernel->start, kernel->end, &code) == PTX_READ ? (int)code.parameter_count : -1;
    for (int i = 0; i < count; i++)
        out[i] = code.parameters[i];
    ptx_code_release(&code);
    return count;
}

const char *ptx_file_name(const struct ptx_program *program, const struct ptx_code *code, uint32_t file) {
    for (size_t i = 0; i < program->file_count; i++)
        if (program->files[i].unit == code->unit && program->files[i].number == file)
            return program->files[i].path;
    return NULL;
}

enum ptx_space ptx_variable_space(const struct ptx_program *program, const char *name) {
    const struct definition *variable = find(program, name, strlen(name));
    return variable ? variable->symbol.space : PTX_GENERIC;
}
