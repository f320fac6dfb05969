/* Findings that the user has chosen not to hear about: a file of `rule:pattern` lines, as LeakSanitizer's. */
#ifndef PTRGUARD_REPORT_SUPPRESSION_H
#define PTRGUARD_REPORT_SUPPRESSION_H

#include "src/base/text.h"
#include "src/report/finding.h"

enum { SUPPRESSIONS_MOST_BYTES = 256 << 10 };

struct suppression {
    char *pattern;
    enum rule rule; /* RULE_COUNT for any */
};

/* Zero-initialise to get an empty list. */
struct suppressions {
    struct suppression *items;
    size_t count;
};

/* Both add to `out`. False for bad input, with lines in `messages` that name the cause and are safe for a terminal.
 * `path` may hold the patterns of pattern.h; `name` is only for the messages. */
bool suppressions_load(struct suppressions *out, const char *path, struct text *messages);
bool suppressions_parse(struct suppressions *out, const char *name, const char *bytes, size_t length,
                        struct text *messages);
void suppressions_release(struct suppressions *suppressions);

/* Whether a line for its rule fits the function, file or library of any frame at the finding's location. */
bool suppressions_match(const struct suppressions *suppressions, const struct finding *finding);

/* Whether `pattern` occurs in `name`. `*` is any text, a leading `^` the start and a trailing `$` the end. */
bool suppression_pattern_matches(const char *pattern, const char *name);

/* Appends a comment and a line that suppresses the finding, both safe for a terminal. */
void suppression_suggest(struct text *out, const struct finding *finding);

#endif
