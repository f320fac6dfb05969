/* Which of the program's queued work may not have run yet: the model's copy of streams.h, and what follows from it for
 * a kernel that is being launched. */
#ifndef PTRGUARD_MODEL_ORDER_H
#define PTRGUARD_MODEL_ORDER_H

#include "src/model/work.h"

const struct streams *order_streams(void);

/* What the call that was last noted does: a launch or a free before it is made, and any other after. */
const struct work *order_last_work(void);

/* Whether calls of the driver and of libraries are seen. Until they are, no race is proved. Thread-safe. */
void order_set_sees_every_call(bool sees);

/* Whether the host may still write any memory before a kernel that is launched now starts. */
bool order_host_may_come_first(void);
/* The same for managed and pinned memory, which an earlier kernel that polls a flag also leaves time for. */
bool order_shared_memory_may_change(void);

#endif
