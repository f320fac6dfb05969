#include "src/cli/explain/explanation.h"
#include "src/cli/html/parts.h"

#include <string.h>

/* Marks the lines that the other version of the example lacks, or has earlier. */
static void write_example(FILE *out, const char *title, const char *code, const char *other, const char *element) {
    const char *other_lines = text_intern_printf("\n%s\n", other);
    fprintf(out, "<div><h4>%s</h4><pre>", title);
    while (*code) {
        size_t length = strcspn(code, "\n");
        const char *line = text_intern_bytes(code, length);
        const char *match = strstr(other_lines, text_intern_printf("\n%s\n", line));
        const char *wrapper = match || !length ? "span" : element;
        if (match && length)
            other_lines = match + length;
        fprintf(out, "<%s>", wrapper);
        markup_text(out, line);
        fprintf(out, "\n</%s>", wrapper);
        code += length + (code[length] == '\n');
    }
    fputs("</pre></div>\n", out);
}

static void write_paragraph(FILE *out, const char *prose) {
    fputs("<p>", out);
    markup_prose(out, prose);
    fputs("</p>\n", out);
}

void html_lesson(FILE *out, enum rule rule) {
    const struct explanation *explanation = explanation_of(rule);
    fprintf(out, "<article class=\"lesson\" id=\"%s\"><h3>%s</h3>\n", rule_name(rule), rule_name(rule));
    write_paragraph(out, explanation->what);
    fputs("<div class=\"examples\">\n", out);
    write_example(out, "Wrong", explanation->wrong, explanation->fixed, "del");
    write_example(out, "Fixed", explanation->fixed, explanation->wrong, "ins");
    fputs("</div>\n", out);
    write_paragraph(out, explanation->why);
    write_paragraph(out, explanation->fix);
    fputs("</article>\n", out);
}
