/* Which nodes of a small graph come before which, from the streams and events of its capture or from the dependencies
 * that its nodes were added with. It may show order that is not there, and never hides any. */
#ifndef PTRGUARD_MODEL_BRANCHES_H
#define PTRGUARD_MODEL_BRANCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BRANCHES_MOST_NODES = 64, BRANCHES_MOST_POINTS = 96 };

/* A node, stream or event, and a bit for each node that it comes after or is. */
struct branch_point {
    uintptr_t handle;
    uint64_t nodes;
};

/* All zeros is an empty graph's. */
struct branches {
    size_t node_count, point_count;
    bool are_unknown;
    uint64_t ancestors[BRANCHES_MOST_NODES];
    struct branch_point points[BRANCHES_MOST_POINTS];
};

/* These two give the new node's index. A dependency that is not known stands for every earlier node. */
unsigned char branches_add_captured(struct branches *branches, uintptr_t stream);
unsigned char branches_add_node(struct branches *branches, uintptr_t node, const uintptr_t *dependencies, size_t count);
void branches_record(struct branches *branches, uintptr_t event, uintptr_t stream);
void branches_wait(struct branches *branches, uintptr_t stream, uintptr_t event);

/* For a node `earlier` that was added no later than `later`. */
bool branches_are_apart(const struct branches *branches, unsigned earlier, unsigned later);

#endif
