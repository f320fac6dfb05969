#include "src/ptx/parser.h"

#include "src/base/hash.h"
#include "src/base/text.h"

#include <stdlib.h>

enum { MOST_INNER_REGISTERS = 256 };
#define SEVERAL_PLACES SIZE_MAX

struct meaning {
    struct ptx_operand operand; /* PTX_OPAQUE while undeclared */
    unsigned parts;
};

struct name {
    struct meaning meaning;
    unsigned stem_bits;                /* of the function's registers that are this name and a number */
    struct ptx_instruction *as_opcode; /* null until it has been one */
    UT_hash_handle hh;
    char text[];
};

/* What a name meant before an inner block declared it again. */
struct shadowed {
    struct name *name;
    struct meaning meaning;
};

struct label {
    struct label_key {
        const char *name;
        size_t scope;
    } key;
    size_t instruction;
    UT_hash_handle hh;
};

static struct name *find_name(const struct parser *parser, struct ptx_token token) {
    struct name *name = NULL;
    HASH_FIND(hh, parser->names, token.start, token.length, name);
    return name;
}

static struct name *name_of(struct parser *parser, struct ptx_token token) {
    struct name *name = find_name(parser, token);
    if (!name) {
        name = alloc_zeroed(1, sizeof *name + token.length + 1);
        memcpy(name->text, token.start, token.length);
        HASH_ADD_KEYPTR(hh, parser->names, name->text, token.length, name);
    }
    return name;
}

const char *scope_keep_text(struct parser *parser, struct ptx_token text) {
    return name_of(parser, text)->text;
}

const struct ptx_instruction *scope_read_opcode(struct parser *parser, struct ptx_token opcode) {
    struct name *name = name_of(parser, opcode);
    if (!name->as_opcode) {
        name->as_opcode = alloc_zeroed(1, sizeof *name->as_opcode);
        name->as_opcode->opcode = name->text;
        ptx_read_opcode(opcode, name->as_opcode);
    }
    return name->as_opcode;
}

/* Where a name's register is kept, if it is one of a series; else null. */
static uint32_t *place_in_series(struct parser *parser, struct ptx_token name, const struct series **out) {
    size_t number = 0;
    size_t length = name.length;
    for (size_t unit = 1; length > 1 && unit <= PTX_MOST_INSTRUCTIONS; unit *= 10, length--) {
        unsigned digit = (unsigned)(name.start[length - 1] - '0');
        if (digit > 9)
            break;
        number += digit * unit;
    }
    for (const struct series *series = parser->series; series < parser->series + parser->series_count; series++) {
        bool is_its = series->stem.length == length && length < name.length && number < series->count;
        for (size_t i = length; is_its && i-- > 0;)
            is_its = series->stem.start[i] == name.start[i];
        if (is_its) {
            *out = series;
            return &series->registers[number];
        }
    }
    return NULL;
}

static void declare(struct parser *parser, struct name *name, struct meaning meaning) {
    const struct series *series = NULL;
    parser->has_numbered_names |=
        place_in_series(parser, (struct ptx_token){name->text, name->hh.keylen}, &series) != NULL;
    if (parser->depth > 1)
        *ARRAY_APPEND(parser->shadowed, parser->shadowed_count) = (struct shadowed){name, name->meaning};
    name->meaning = meaning;
}

void scope_declare(struct parser *parser, struct ptx_token name, struct ptx_operand meaning) {
    declare(parser, name_of(parser, name), (struct meaning){meaning, 1});
}

static struct meaning new_register(struct parser *parser, const char *name, unsigned bits, unsigned parts) {
    struct ptx_code *code = parser->code;
    struct meaning meaning = {{.kind = PTX_REGISTER, .index = (uint32_t)code->register_count}, parts};
    parser_limit(parser, code->register_count >= PTX_MOST_INSTRUCTIONS);
    for (unsigned i = 0; i < parts; i++)
        *ARRAY_APPEND(code->registers, code->register_count) = (struct ptx_register){(unsigned char)bits, name};
    return meaning;
}

void scope_declare_register(struct parser *parser, struct ptx_token name, unsigned bits, unsigned parts) {
    struct name *declared = name_of(parser, name);
    declare(parser, declared, new_register(parser, declared->text, bits, parts));
}

/* The function's own are made on first use; an inner block's must hide those. */
void scope_declare_registers(struct parser *parser, struct ptx_token stem, uint64_t count, unsigned bits) {
    if (parser->depth <= 1) {
        struct name *name = name_of(parser, stem);
        if (!name->stem_bits && bits && count <= PTX_MOST_INSTRUCTIONS && parser->series_count < MOST_SERIES)
            parser->series[parser->series_count++] =
                (struct series){{name->text, stem.length}, bits, count, alloc_zeroed(count + 1, sizeof(uint32_t))};
        name->stem_bits = bits;
        return;
    }
    parser_limit(parser, count > MOST_INNER_REGISTERS || stem.length > MOST_NAME_BYTES);
    for (unsigned i = 0; i < count && !parser->has_failed; i++) {
        struct text name = {0};
        text_printf(&name, "%.*s%u", (int)stem.length, stem.start, i);
        scope_declare_register(parser, (struct ptx_token){name.data, name.length}, bits, 1);
        text_release(&name);
    }
}

static struct label *find_label(const struct parser *parser, const char *name, size_t scope) {
    struct label_key key;
    memset(&key, 0, sizeof key);
    key.name = name;
    key.scope = scope;
    struct label *label = NULL;
    HASH_FIND(hh, parser->labels, &key, sizeof key, label);
    return label;
}

void scope_declare_label(struct parser *parser, struct ptx_token name) {
    const char *text = scope_keep_text(parser, name);
    struct label *label = find_label(parser, text, parser->scope);
    if (label) {
        label->instruction = SEVERAL_PLACES;
        return;
    }
    label = alloc_zeroed(1, sizeof *label);
    label->key = (struct label_key){text, parser->scope};
    label->instruction = parser->code->instruction_count;
    HASH_ADD(hh, parser->labels, key, sizeof label->key, label);
}

static unsigned bits_by_stem(const struct parser *parser, struct ptx_token name) {
    enum { MOST_DIGITS = 8 };
    for (int digits = 0; digits < MOST_DIGITS && name.length > 1; digits++) {
        char last = name.start[--name.length];
        if (last < '0' || last > '9')
            break;
        const struct name *stem = find_name(parser, name);
        if (stem && stem->stem_bits)
            return stem->stem_bits;
    }
    return 0;
}

static bool find_numbered(struct parser *parser, struct ptx_token name, uint32_t *index) {
    const struct series *series = NULL;
    uint32_t *numbered = place_in_series(parser, name, &series);
    if (!numbered)
        return false;
    if (!*numbered)
        *numbered = new_register(parser, series->stem.start, series->bits, 1).operand.index + 1;
    *index = *numbered - 1;
    return true;
}

bool scope_look_up_numbered(struct parser *parser, struct ptx_token name, uint32_t *index) {
    return !parser->has_numbered_names && find_numbered(parser, name, index);
}

/* A special register is never declared or written, so an analysis reads it as unknown. */
static struct meaning meaning_of(struct parser *parser, struct ptx_token token) {
    uint32_t index = 0;
    struct name *name = scope_look_up_numbered(parser, token, &index) ? NULL : name_of(parser, token);
    if (name && name->meaning.operand.kind != PTX_OPAQUE)
        return name->meaning;
    if (!name || find_numbered(parser, token, &index))
        return (struct meaning){{.kind = PTX_REGISTER, .index = index}, 1};
    unsigned bits = bits_by_stem(parser, token);
    if (bits || token.start[0] == '%')
        return name->meaning = new_register(parser, name->text, bits, 1);
    return (struct meaning){{.kind = PTX_NAME, .index = (uint32_t)parser->scope, .name = name->text}, 1};
}

/* `%v.x` is a part of a vector, and `%r1.b0` has a selector. */
static struct ptx_operand with_suffix(struct parser *parser, struct meaning whole, struct ptx_token suffix) {
    static const char axes[] = "xyzwrgba";
    struct ptx_operand operand = whole.operand;
    if (operand.kind != PTX_REGISTER)
        return (struct ptx_operand){.kind = PTX_OPAQUE};
    if (whole.parts == 1) {
        operand.name = scope_keep_text(parser, suffix);
        return operand;
    }
    const char *axis = suffix.length == 1 ? strchr(axes, suffix.start[0]) : NULL;
    uint32_t part = axis ? (uint32_t)(axis - axes) % 4 : whole.parts;
    operand.index += part;
    return part < whole.parts ? operand : (struct ptx_operand){.kind = PTX_OPAQUE};
}

struct ptx_operand scope_look_up(struct parser *parser, struct ptx_token name, unsigned *parts) {
    const char *dot = memchr(name.start, '.', name.length);
    *parts = 1;
    if (dot == name.start)
        return (struct ptx_operand){.kind = PTX_OPAQUE};
    size_t length = dot ? (size_t)(dot - name.start) : name.length;
    struct meaning meaning = meaning_of(parser, (struct ptx_token){name.start, length});
    if (dot)
        return with_suffix(parser, meaning, (struct ptx_token){dot + 1, name.length - length - 1});
    *parts = meaning.parts;
    return meaning.operand;
}

/* Until now, a PTX_NAME's index is the scope that it was used in. */
void scope_resolve_label(const struct parser *parser, struct ptx_operand *operand) {
    if (operand->kind != PTX_NAME)
        return;
    const struct label *label = NULL;
    for (size_t scope = operand->index; scope && !label; scope = parser->outer_scopes[scope - 1])
        label = find_label(parser, operand->name, scope);
    if (label && label->instruction != SEVERAL_PLACES) {
        operand->kind = PTX_LABEL;
        operand->index = (uint32_t)label->instruction;
    }
}

/* Scopes are numbered from 1. */
void scope_open(struct parser *parser) {
    parser->blocks[parser->depth].shadowed_count = parser->shadowed_count;
    parser->blocks[parser->depth++].frame_top = parser->frame_top;
    *ARRAY_APPEND(parser->outer_scopes, parser->scope_count) = parser->scope;
    parser->scope = parser->scope_count;
}

void scope_close(struct parser *parser) {
    parser->depth--;
    parser->scope = parser->outer_scopes[parser->scope - 1];
    parser->frame_top = parser->blocks[parser->depth].frame_top;
    while (parser->shadowed_count > parser->blocks[parser->depth].shadowed_count) {
        const struct shadowed *hidden = &parser->shadowed[--parser->shadowed_count];
        hidden->name->meaning = hidden->meaning;
    }
}

void scope_finish(struct parser *parser) {
    struct name *name = parser->names;
    HASH_CLEAR(hh, parser->names);
    for (; name; name = name->hh.next) {
        free(name->as_opcode);
        *ARRAY_APPEND(parser->code->names, parser->code->name_count) = name;
    }
    for (size_t i = 0; i < parser->series_count; i++)
        free(parser->series[i].registers);
    HASH_RELEASE(parser->labels, free);
    free(parser->shadowed);
    free(parser->outer_scopes);
}
