#include "src/model/pool_log.h"

#include "src/base/frequency.h"
#include "src/base/hash.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_EVENTS = 2 * POOL_LOG_ENTRIES, PREFETCHED_EVENTS = 6 };

static struct {
    pthread_mutex_t lock;
    _Atomic uint64_t events, events_at_reliance;
    _Atomic uint32_t count;
    atomic_bool is_used, is_relied_on;
    _Alignas(64) struct pool_entry entries[MOST_EVENTS + PREFETCHED_EVENTS];
} the_log;

static uint64_t events(void) {
    return atomic_load_explicit(&the_log.events, memory_order_relaxed);
}

/* Leaves one entry for each address, in the order of their last events, and returns how many. `out` may be the log. */
__attribute__((noinline)) static size_t merge_into(struct pool_entry *out) {
    static uint16_t slots[2 * MOST_EVENTS]; /* an entry's index plus 1, or 0 */
    struct pool_entry *entries = the_log.entries;
    size_t count = the_log.count;
    size_t mask = 1;
    while (mask + 1 < 2 * count)
        mask = 2 * mask + 1;
    memset(slots, 0, (mask + 1) * sizeof *slots);
    size_t first = count;
    for (size_t i = count; i-- > 0;) {
        struct pool_entry event = entries[i];
        size_t slot = hash_word(event.start) & mask;
        while (slots[slot] && entries[slots[slot] - 1].start != event.start)
            slot = (slot + 1) & mask;
        if (!slots[slot]) {
            slots[slot] = (uint16_t)first;
            entries[--first] = event;
            continue;
        }
        struct pool_entry *later = &entries[slots[slot] - 1];
        if (!later->size)
            *later = (struct pool_entry){event.start, event.taken_at, later->returned_at, event.size, event.owner, 1};
    }
    memmove(out, entries + first, (count - first) * sizeof *out);
    return count - first;
}

static bool make_room(void) {
    the_log.count = (uint32_t)merge_into(the_log.entries);
    return the_log.count < POOL_LOG_ENTRIES;
}

static bool append(struct pool_entry event) {
    pthread_mutex_lock(&the_log.lock);
    bool has_room = the_log.count < MOST_EVENTS || make_room();
    if (has_room) {
        uint32_t count = the_log.count;
        the_log.entries[count] = event;
        __builtin_prefetch(&the_log.entries[count + PREFETCHED_EVENTS], 1); /* the unlock waits for each store */
        atomic_store_explicit(&the_log.count, count + 1, memory_order_relaxed);
        atomic_store_explicit(&the_log.events, events() + 1, memory_order_relaxed);
        pool_log_note_use();
    }
    pthread_mutex_unlock(&the_log.lock);
    return has_room;
}

COMMON bool pool_log_taken(enum pool_owner owner, uintptr_t start, size_t size, struct python_line at) {
    return append((struct pool_entry){.start = start, .taken_at = at, .size = size, .owner = owner});
}

COMMON bool pool_log_returned(uintptr_t start, struct python_line at) {
    return append((struct pool_entry){.start = start, .returned_at = at, .is_returned = true});
}

const struct pool_entry *pool_log_drain(size_t *count) {
    static struct pool_entry drained[MOST_EVENTS];
    *count = 0;
    if (!the_log.count)
        return drained;
    pthread_mutex_lock(&the_log.lock);
    *count = merge_into(drained);
    the_log.count = 0;
    pthread_mutex_unlock(&the_log.lock);
    return drained;
}

void pool_log_note_use(void) {
    atomic_store_explicit(&the_log.is_used, true, memory_order_relaxed);
}

bool pool_log_is_used(void) {
    return atomic_load_explicit(&the_log.is_used, memory_order_relaxed);
}

void pool_log_note_reliance(void) {
    atomic_store_explicit(&the_log.events_at_reliance, events(), memory_order_relaxed);
    atomic_store_explicit(&the_log.is_relied_on, true, memory_order_relaxed);
}

bool pool_log_take_reliance(void) {
    return atomic_load_explicit(&the_log.is_relied_on, memory_order_relaxed) &&
           atomic_exchange(&the_log.is_relied_on, false);
}

bool pool_log_is_neglected(void) {
    return events() > atomic_load_explicit(&the_log.events_at_reliance, memory_order_relaxed) + POOL_LOG_PATIENCE;
}

void pool_log_reset(void) {
    pthread_mutex_init(&the_log.lock, NULL);
    the_log.count = 0;
}
