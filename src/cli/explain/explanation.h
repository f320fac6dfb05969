/* What each rule means. The files in rules/ are the one source for `ptrguard explain`, the manual, SARIF and HTML. */
#ifndef PTRGUARD_CLI_EXPLAIN_EXPLANATION_H
#define PTRGUARD_CLI_EXPLAIN_EXPLANATION_H

#include "src/base/text.h"
#include "src/report/rule.h"

/* The prose is one line a paragraph, with `code` in backquotes. No string is null or ends in a newline. */
struct explanation {
    const char *what;  /* the mistake */
    const char *wrong; /* CUDA C++ that makes it */
    const char *why;
    const char *fix;
    const char *fixed; /* the same example, put right */
};

const struct explanation *explanation_of(enum rule rule);

/* Each appends the whole explanation: as plain text for 80 columns, or as Markdown. */
void explanation_text(struct text *out, enum rule rule);
void explanation_markdown(struct text *out, enum rule rule);

/* Appends ptrguard-rules(7), in mdoc. */
void explanation_manual(struct text *out);

/* Of the first word of some prose. Code in backquotes counts as one word, so that it is never split over lines. */
size_t explanation_word_length(const char *word);

#endif
