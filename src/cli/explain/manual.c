/* ptrguard-rules(7), from the explanations. */
#include "src/cli/explain/explanation.h"

#include <string.h>

enum { SOURCE_COLUMNS = 60 };

static const char preamble[] = ".\\\" Made by `ptrguard explain --man`. Edit src/cli/explain/rules instead.\n"
                               ".Dd December 25, 2026\n"
                               ".Dt PTRGUARD-RULES 7\n"
                               ".Os\n"
                               ".Sh NAME\n"
                               ".Nm ptrguard-rules\n"
                               ".Nd the mistakes with CUDA memory that ptrguard reports\n"
                               ".Sh DESCRIPTION\n"
                               "Every finding names one of these rules.\n"
                               "The names are stable, so scripts and suppression files can rely on them.\n"
                               ".Ic ptrguard explain Ar rule\n"
                               "prints the same text.\n"
                               ".Pp\n"
                               "Each example is a whole program: build it with\n"
                               ".Ic nvcc -g\n"
                               "and run it with\n"
                               ".Ic ptrguard run .\n"
                               "The examples leave out error checks, which real programs need.\n";

static const char closing[] = ".Sh SEE ALSO\n"
                              ".Xr ptrguard 1 ,\n"
                              ".Xr libptrguard 7\n";

/* A dot or an apostrophe that starts a line would be read as a request. */
static void protect_line(struct text *out, const char *line) {
    if (*line == '.' || *line == '\'')
        text_append(out, "\\&");
}

static void append_character(struct text *out, char character, bool in_code) {
    if (character == '\\')
        text_append(out, "\\e");
    else if (character == '-' && in_code)
        text_append(out, "\\-");
    else
        text_append_bytes(out, &character, 1);
}

static void append_word(struct text *out, const char *word, size_t length) {
    bool in_code = false;
    for (size_t i = 0; i < length; i++) {
        if (word[i] == '`') {
            in_code = !in_code;
            text_append(out, in_code ? "\\fB" : "\\fP");
        } else {
            append_character(out, word[i], in_code);
        }
    }
}

/* mdoc wants short lines, and a new one for each sentence. */
static void append_prose(struct text *out, const char *words) {
    size_t line_start = out->length;
    while (*words) {
        size_t length = explanation_word_length(words);
        if (out->length > line_start && out->length - line_start + length > SOURCE_COLUMNS) {
            text_append(out, "\n");
            line_start = out->length;
        }
        if (out->length > line_start)
            text_append(out, " ");
        else
            protect_line(out, words);
        append_word(out, words, length);
        words += length;
        if (*words != ' ' || words[-1] == '.') {
            text_append(out, *words == '\n' ? "\n.Pp\n" : "\n");
            line_start = out->length;
        }
        words += strspn(words, " \n");
    }
}

static void append_example(struct text *out, const char *label, const char *code) {
    text_printf(out, ".Pp\n%s:\n.Bd -literal -offset 4n\n", label);
    for (const char *cursor = code; *cursor; cursor++) {
        if (cursor == code || cursor[-1] == '\n')
            protect_line(out, cursor);
        append_character(out, *cursor, true);
    }
    text_append(out, "\n.Ed\n");
}

void explanation_manual(struct text *out) {
    text_append(out, preamble);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        const struct explanation *explanation = explanation_of(rule);
        text_printf(out, ".Ss %s\n", rule_name(rule));
        append_prose(out, explanation->what);
        append_example(out, "Wrong", explanation->wrong);
        text_append(out, ".Pp\n");
        append_prose(out, explanation->why);
        text_append(out, ".Pp\n");
        append_prose(out, explanation->fix);
        append_example(out, "Fixed", explanation->fixed);
    }
    text_append(out, closing);
}
