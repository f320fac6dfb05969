#include "src/model/branches.h"

static struct branch_point *find_point(struct branches *branches, uintptr_t handle) {
    for (struct branch_point *point = branches->points; point < branches->points + branches->point_count; point++)
        if (point->handle == handle)
            return point;
    return NULL;
}

static uint64_t nodes_before(struct branches *branches, uintptr_t handle, uint64_t if_unknown) {
    const struct branch_point *point = find_point(branches, handle);
    return point ? point->nodes : if_unknown;
}

static void set_point(struct branches *branches, uintptr_t handle, uint64_t nodes) {
    struct branch_point *point = find_point(branches, handle);
    if (!point && branches->point_count < BRANCHES_MOST_POINTS)
        point = &branches->points[branches->point_count++];
    if (point)
        *point = (struct branch_point){handle, nodes};
    else
        branches->are_unknown = true;
}

static unsigned char add(struct branches *branches, uintptr_t handle, uint64_t ancestors) {
    branches->are_unknown |= branches->node_count == BRANCHES_MOST_NODES;
    if (branches->are_unknown)
        return 0;
    branches->ancestors[branches->node_count] = ancestors;
    set_point(branches, handle, ancestors | (uint64_t)1 << branches->node_count);
    return (unsigned char)branches->node_count++;
}

unsigned char branches_add_captured(struct branches *branches, uintptr_t stream) {
    return add(branches, stream, nodes_before(branches, stream, 0));
}

unsigned char branches_add_node(struct branches *branches, uintptr_t node, const uintptr_t *dependencies,
                                size_t count) {
    uint64_t all = branches->node_count ? UINT64_MAX >> (BRANCHES_MOST_NODES - branches->node_count) : 0;
    uint64_t ancestors = 0;
    for (size_t i = 0; dependencies && i < count && !branches->are_unknown; i++)
        ancestors |= nodes_before(branches, dependencies[i], all);
    return add(branches, node, ancestors);
}

void branches_record(struct branches *branches, uintptr_t event, uintptr_t stream) {
    set_point(branches, event, nodes_before(branches, stream, 0));
}

void branches_wait(struct branches *branches, uintptr_t stream, uintptr_t event) {
    set_point(branches, stream, nodes_before(branches, stream, 0) | nodes_before(branches, event, 0));
}

bool branches_are_apart(const struct branches *branches, unsigned earlier, unsigned later) {
    return !branches->are_unknown && earlier < later && !(branches->ancestors[later] >> earlier & 1);
}
