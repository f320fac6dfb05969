#include "src/model/update_write.h"

const struct accesses *accesses_find(struct call_facts *facts) {
    static struct pointer_use uses[REACH_MOST_LINKS];
    static struct accesses found;
    const struct reach *reach = facts->reach;
    found = (struct accesses){.uses = uses,
                              .reads_elsewhere = reach->is_opaque,
                              .writes_elsewhere = reach->is_opaque,
                              .may_communicate = true};
    for (const struct link *link = reach->links; link < reach->links + reach->count; link++)
        if (link->target && link->space != SPACE_FREED)
            uses[found.use_count++] =
                (struct pointer_use){link->target, link, {0, link->target->size}, {0, link->target->size}};
    return &found;
}
