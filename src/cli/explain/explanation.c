#include "src/cli/explain/explanation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_COLUMNS = 80 };

/* The files in rules/, one after another. The build defines it. */
extern const char explanation_pages[];

#define CODE_START "\n\n```cuda\n"
#define CODE_END "\n```\n"
#define WHY_HEADING "\n## Why\n\n"
#define FIX_HEADING "\n\n## Fix\n\n"

static _Noreturn void fail_malformed(enum rule rule) {
    fprintf(stderr, "ptrguard: this build has no well-formed src/cli/explain/rules/%s.md\n", rule_name(rule));
    abort();
}

/* The text up to `marker`, which must come before the next rule's title. Steps past the marker. */
static const char *take_until(const char **cursor, const char *marker, enum rule rule) {
    const char *start = *cursor;
    const char *end = strstr(start, marker);
    if (!end || memmem(start, (size_t)(end - start), "\n# ", strlen("\n# ")))
        fail_malformed(rule);
    *cursor = end + strlen(marker);
    return text_intern_bytes(start, (size_t)(end - start));
}

static void parse(struct explanation *out, enum rule rule) {
    const char *title = text_intern_printf("# %s\n\n", rule_name(rule));
    const char *cursor = strstr(explanation_pages, title);
    if (!cursor)
        fail_malformed(rule);
    cursor += strlen(title);
    out->what = take_until(&cursor, CODE_START, rule);
    out->wrong = take_until(&cursor, CODE_END WHY_HEADING, rule);
    out->why = take_until(&cursor, FIX_HEADING, rule);
    out->fix = take_until(&cursor, CODE_START, rule);
    out->fixed = take_until(&cursor, CODE_END, rule);
}

const struct explanation *explanation_of(enum rule rule) {
    static struct explanation parsed[RULE_COUNT];
    if (!parsed[rule].what)
        parse(&parsed[rule], rule);
    return &parsed[rule];
}

size_t explanation_word_length(const char *word) {
    size_t length = 0;
    for (bool in_code = false; word[length] && (in_code || !strchr(" \n", word[length])); length++)
        in_code ^= word[length] == '`';
    return length;
}

static void append_paragraphs(struct text *out, const char *words) {
    size_t column = 0;
    while (*words) {
        size_t length = explanation_word_length(words);
        if (column) {
            bool fits = column + 1 + length < TEXT_COLUMNS;
            text_append(out, fits ? " " : "\n");
            column = fits ? column + 1 : 0;
        }
        text_append_bytes(out, words, length);
        column += length;
        words += length;
        if (*words == '\n') {
            text_append(out, "\n\n");
            column = 0;
        }
        words += strspn(words, " \n");
    }
    text_append(out, "\n\n");
}

static void append_indented(struct text *out, const char *code) {
    while (*code) {
        int length = (int)strcspn(code, "\n");
        text_printf(out, "%s%.*s\n", length ? "    " : "", length, code);
        code += length + (code[length] == '\n');
    }
}

void explanation_text(struct text *out, enum rule rule) {
    const struct explanation *explanation = explanation_of(rule);
    text_printf(out, "%s\n\n", rule_name(rule));
    append_paragraphs(out, explanation->what);
    text_append(out, "Wrong:\n\n");
    append_indented(out, explanation->wrong);
    text_append(out, "\n");
    append_paragraphs(out, explanation->why);
    append_paragraphs(out, explanation->fix);
    text_append(out, "Fixed:\n\n");
    append_indented(out, explanation->fixed);
}

void explanation_markdown(struct text *out, enum rule rule) {
    const struct explanation *explanation = explanation_of(rule);
    text_printf(out, "# %s\n\n%s" CODE_START "%s" CODE_END WHY_HEADING "%s" FIX_HEADING "%s" CODE_START "%s" CODE_END,
                rule_name(rule), explanation->what, explanation->wrong, explanation->why, explanation->fix,
                explanation->fixed);
}
