/* Graphs keep the addresses that they were built with, so their nodes are checked again when they are launched. */
#ifndef PTRGUARD_RULES_GRAPH_H
#define PTRGUARD_RULES_GRAPH_H

#include "src/rules/check.h"

/* Whether the call only adds to a graph: by capture, or as an explicit node. */
bool graph_defers(const struct event *event);

/* A deferred copy, fill or launch that succeeded. `arguments` are a launch's, packed. */
void graph_add_node(struct check *check, const unsigned char *arguments);

void graph_before_launch(struct check *check);
void graph_after(struct check *check);

#endif
