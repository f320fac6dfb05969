/* Words a stream-order finding. */
#ifndef PTRGUARD_RULES_ORDER_RACE_FINDING_H
#define PTRGUARD_RULES_ORDER_RACE_FINDING_H

#include "src/rules/context.h"
#include "src/rules/order/history.h"

/* In the order of the calls. The later one is the context's, and so is the other if both are nodes of one graph. */
struct race {
    struct queued_touch earlier, later;
    struct byte_span span; /* some bytes that both touch; empty if one allocates or frees */
};

RARE void race_finding_word(struct call_context *context, const struct race *race, enum severity severity,
                            struct finding *out);

#endif
