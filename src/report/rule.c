#include "src/report/rule.h"

#include <strings.h>

static const struct {
    const char *name;
    const char *summary;
} rules[RULE_COUNT] = {
#define RULE(identifier, name, summary) {name, summary},
#include "src/report/rules.def"
#undef RULE
};

const char *rule_name(enum rule rule) {
    return rules[rule].name;
}

const char *rule_summary(enum rule rule) {
    return rules[rule].summary;
}

bool rule_from_name(const char *name, enum rule *out) {
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (strcasecmp(name, rules[rule].name) == 0) {
            *out = (enum rule)rule;
            return true;
        }
    }
    return false;
}
