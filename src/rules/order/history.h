/* The last accesses to each block that may still be pending. It is bounded, and forgetting one only loses a finding. */
#ifndef PTRGUARD_RULES_ORDER_HISTORY_H
#define PTRGUARD_RULES_ORDER_HISTORY_H

#include "src/model/work.h"

struct queued_touch {
    struct touch touch;
    stream_mark mark;
    uintptr_t stream;
};

/* Those of the block, and how many. Some may be complete. Good until the next history_add. */
const struct queued_touch *history_of(uint32_t serial, size_t *count);
void history_add(const struct touch *touch, stream_mark mark, uintptr_t stream);

#endif
