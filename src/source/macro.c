#include "src/source/macro.h"

enum { EXPANSION_MOST_BYTES = 16 * 1024 };

static bool read_macro(const struct token *name, struct macro *out) {
    const struct token *end = name + 1;
    for (; end->in_directive && !end->starts_directive; end++)
        if (end - name > SYNTAX_MOST_TOKENS)
            return false;
    *out = (struct macro){.body = {name + 1, end}, .line = name->line};
    if (!name[1].is_spaced && syntax_opens(name + 1, end, "(")) {
        out->is_function_like = true;
        out->parameters = span_inside(name + 1);
        out->body.first = out->parameters.end + 1;
    }
    return true;
}

int macro_find(const struct tokens *file, const struct token *name, int line, struct macro out[MACRO_MOST_RIVALS]) {
    int count = 0;
    for (size_t i = 0; i < file->macro_count; i++) {
        const struct token *defined = &file->storage[file->macros[i]];
        if (defined->line >= line)
            break;
        if (!token_equal(defined, name))
            continue;
        if (token_is(defined - 1, "undef"))
            count = 0;
        else if (count == MACRO_MOST_RIVALS || !read_macro(defined, &out[count++]))
            return -1;
    }
    return count;
}

struct binding {
    struct span parameters[SYNTAX_MOST_ARGUMENTS];
    struct span arguments[SYNTAX_MOST_ARGUMENTS];
    int count;
};

static bool bind(const struct macro *macro, struct span list, struct binding *out) {
    int given = syntax_split(list, out->arguments);
    out->count = syntax_split(macro->parameters, out->parameters);
    if (given < 0 || out->count < 0)
        return false;
    if (out->count == 0 || !token_is(macro->parameters.end - 1, "..."))
        return given == out->count;
    int last = out->count - 1;
    out->arguments[last] = (struct span){given > last ? out->arguments[last].first : list.end, list.end};
    return given >= last;
}

static struct span substitute(const struct binding *binding, const struct token *token) {
    for (int i = 0; token->kind == TOKEN_NAME && i < binding->count; i++) {
        const struct token *parameter = binding->parameters[i].first;
        if (token_is(parameter, "...") ? token_is(token, "__VA_ARGS__") : token_equal(parameter, token))
            return binding->arguments[i];
    }
    return (struct span){token, token + 1};
}

bool macro_expand(const struct macro *macro, struct span arguments, struct text *out) {
    struct binding binding;
    if (!bind(macro, arguments, &binding))
        return false;
    for (const struct token *token = macro->body.first; token < macro->body.end; token++) {
        if (token_among(token, "# ##"))
            continue;
        if (token->is_spaced && !token_is(token - 1, "##"))
            text_append(out, " ");
        if (token_is(token - 1, "#"))
            text_append(out, "\"\"");
        else
            span_append(out, substitute(&binding, token));
        if (out->length > EXPANSION_MOST_BYTES)
            return false;
    }
    return true;
}
