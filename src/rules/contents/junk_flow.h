/* Follows junk through one launch, from what it reads to what it writes. A footprint tells which pointers a value may
 * be stored through, and not where. So junk in part of an input is taken to land in the same part of an output, as it
 * does when each thread has one element of both. */
#ifndef PTRGUARD_RULES_CONTENTS_JUNK_FLOW_H
#define PTRGUARD_RULES_CONTENTS_JUNK_FLOW_H

#include "src/rules/contents/junk.h"

enum { JUNK_MOST_FLOWS = 8 };

struct junk_flow {
    struct junk junk;                 /* as it will be after the launch, but for its place */
    const struct sure_access *access; /* that reads it; null if it only may be read */
    uint64_t reaches_uses;
    double from, to; /* which part of the input it is, between 0 and 1 */
};

struct junk_flows {
    struct junk_flow each[JUNK_MOST_FLOWS];
    size_t count;
};

/* Gathers what the launch reads of the junk that there is already. Without a footprint a kernel may read all that it is
 * given, its outputs too, so nothing is taken to flow through it. */
void junk_flows_start(struct junk_flows *flows, const struct accesses *accesses, bool has_footprint);
void junk_flows_add(struct junk_flows *flows, const struct sure_access *access, const struct junk *junk);
/* What such a read is taken to bear on: an atomic sum on itself, and any other on all that is written. */
uint64_t junk_flows_possible_targets(const struct accesses *accesses, const struct pointer_use *use);
/* For a read that may not happen. */
void junk_flows_add_possible(struct junk_flows *flows, const struct pointer_use *use, struct junk junk,
                             uint64_t reaches_uses);
/* Whether the bytes are moved to where they cannot be followed, such as a surface. */
bool junk_flow_leaves_sight(const struct junk_flow *flow, const struct accesses *accesses);
/* Overwrites all that the launch may write, and leaves the junk there. */
void junk_flows_finish(const struct junk_flows *flows, const struct accesses *accesses);

#endif
