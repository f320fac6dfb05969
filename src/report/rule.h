/* The kinds of mistake that ptrguard names, from the table in rules.def. */
#ifndef PTRGUARD_REPORT_RULE_H
#define PTRGUARD_REPORT_RULE_H

#include <stdbool.h>

enum rule {
#define RULE(identifier, name, summary) RULE_##identifier,
#include "src/report/rules.def"
#undef RULE
    RULE_COUNT
};

const char *rule_name(enum rule rule); /* "sizeof-pointer" */
const char *rule_summary(enum rule rule);
/* Ignores case. False if there is no such rule. */
bool rule_from_name(const char *name, enum rule *out);

#endif
