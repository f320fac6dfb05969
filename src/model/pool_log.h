/* What frameworks' allocators have done since the model last looked. They do it a thousand times in a training step,
 * and few of their blocks ever meet the user's code, so an event is only appended. Now and then those of each address
 * are merged, so a loop that comes back to the same addresses never fills the log. Thread-safe, and needs no step. */
#ifndef PTRGUARD_MODEL_POOL_LOG_H
#define PTRGUARD_MODEL_POOL_LOG_H

#include "src/site/python/position.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { POOL_LOG_ENTRIES = 4096, POOL_LOG_PATIENCE = 32768 };

enum pool_owner { POOL_MARKED, POOL_PYTORCH, POOL_CUPY };

/* The last block at an address. */
struct pool_entry {
    uintptr_t start;
    struct python_line taken_at, returned_at;
    uint64_t size : 56; /* 0 if it was taken before the log was last emptied */
    uint64_t owner : 7; /* an enum pool_owner */
    uint64_t is_returned : 1;
};

/* These are false, and note nothing, if the log is full. `size` is not 0. */
bool pool_log_taken(enum pool_owner owner, uintptr_t start, size_t size, struct python_line at);
bool pool_log_returned(uintptr_t start, struct python_line at);

/* Empties the log and gives what it held, oldest first, until the next call. For one thread at a time. */
const struct pool_entry *pool_log_drain(size_t *count);

/* Whether any pool has told of a block. Marks do so without an entry. */
void pool_log_note_use(void);
bool pool_log_is_used(void);

/* A call has been found correct by blocks that are live now. The second tells of that once, to whoever returns one. */
void pool_log_note_reliance(void);
bool pool_log_take_reliance(void);
/* Whether no call has been in the last POOL_LOG_PATIENCE events. */
bool pool_log_is_neglected(void);

/* In a forked child, where another thread may have been halfway through an event. */
void pool_log_reset(void);

#endif
