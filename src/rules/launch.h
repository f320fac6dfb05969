/* The check before a launch. A bad address near a kernel is only a suspect; this decides what evidence there is. */
#ifndef PTRGUARD_RULES_LAUNCH_H
#define PTRGUARD_RULES_LAUNCH_H

#include "src/rules/check.h"

/* Packs the event's arguments, and returns them until the next call; null if the kernel or its signature is unknown. */
const unsigned char *launch_pack(const struct check *check);

/* The kernel may be unknown, as it is when a graph is launched. */
void launch_check(struct check *check);

/* The same for a graph's node when the graph is launched, where only memory freed since is new. */
void launch_recheck(struct check *check, const unsigned char *arguments, stack_id graph_launch);

#endif
