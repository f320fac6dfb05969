#include "src/base/traps.h"

#include "src/base/hash.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { THREAD_SLOTS = 64 };

static _Atomic pthread_t holder;
static atomic_bool is_enabled, is_armed, is_given_up;
static bool (*thread_catches_faults)(void);
static struct trap wanted[TRAPS_MOST];
static size_t wanted_count, suspensions;
static _Atomic uint64_t lifts, lapses;

static void take_lock(void) {
    pthread_t nobody = 0;
    while (!atomic_compare_exchange_weak(&holder, &nobody, pthread_self())) {
        nobody = 0;
        sched_yield();
    }
}

static void release_lock(void) {
    atomic_store_explicit(&holder, 0, memory_order_release);
}

static void protect(const struct trap *trap, int protection) {
    mprotect((void *)trap->start, trap->end - trap->start, protection);
}

/* Where two overlap, the stricter comes last. */
static void arm(void) {
    if (is_armed || is_given_up || suspensions || !wanted_count)
        return;
    is_armed = true;
    for (int catches_reads = 0; catches_reads <= 1; catches_reads++)
        for (const struct trap *trap = wanted; trap < wanted + wanted_count; trap++)
            if (trap->catches_reads == catches_reads)
                protect(trap, catches_reads ? PROT_NONE : PROT_READ);
}

static void lift(void) {
    if (!is_armed)
        return;
    lifts++;
    for (const struct trap *trap = wanted; trap < wanted + wanted_count; trap++)
        protect(trap, PROT_READ | PROT_WRITE);
    is_armed = false;
}

void traps_enable(bool (*catches_faults)(void)) {
    thread_catches_faults = catches_faults;
    is_enabled = true;
}

void traps_give_up(void) {
    if (!is_enabled)
        return;
    is_given_up = true;
    if (holder == pthread_self())
        return;
    take_lock();
    lapses += is_armed;
    lift();
    release_lock();
}

bool traps_are_usable(void) {
    return is_enabled && !is_given_up && thread_catches_faults();
}

static bool are_wanted(const struct trap *traps, size_t count) {
    for (size_t i = 0; i < count && count == wanted_count; i++)
        if (traps[i].start != wanted[i].start || traps[i].end != wanted[i].end ||
            traps[i].catches_reads != wanted[i].catches_reads)
            return false;
    return count == wanted_count;
}

void traps_set(const struct trap *traps, size_t count) {
    take_lock();
    if (!are_wanted(traps, count)) {
        lift();
        memcpy(wanted, traps, count * sizeof *traps);
        wanted_count = count;
    }
    lapses += count && (suspensions || is_given_up);
    arm();
    release_lock();
}

bool traps_are_armed(void) {
    return is_armed;
}

uint64_t traps_lapses(void) {
    return lapses;
}

void traps_suspend(void) {
    if (!is_enabled)
        return;
    take_lock();
    suspensions++;
    lapses += is_armed;
    lift();
    release_lock();
}

void traps_resume(void) {
    if (!is_enabled)
        return;
    take_lock();
    suspensions--;
    release_lock();
}

void traps_rearm(void) {
    take_lock();
    arm();
    release_lock();
}

uintptr_t traps_take_access(uintptr_t address, size_t size, bool is_write) {
    bool has_interrupted_holder = holder == pthread_self(); /* as a signal handler that writes may */
    if (!is_armed || !size || has_interrupted_holder)
        return 0;
    uintptr_t first = 0;
    take_lock();
    for (const struct trap *trap = wanted; is_armed && trap < wanted + wanted_count; trap++) {
        bool overlaps = address < trap->end && (address >= trap->start || trap->start - address < size);
        if (overlaps && (is_write || trap->catches_reads)) {
            first = address > trap->start ? address : trap->start;
            lapses++;
            lift();
        }
    }
    release_lock();
    return first;
}

/* Thread-local storage may allocate, which a fault handler cannot. */
enum trap_answer traps_take_fault(uintptr_t address) {
    static _Atomic uint64_t lifts_seen[THREAD_SLOTS];
    if (traps_take_access(address, 1, true))
        return TRAP_SPRUNG;
    /* Threads that share a slot get different words, so neither takes the other's retry for its own. */
    unsigned thread = hash_word((uintptr_t)pthread_self());
    uint64_t now = lifts ? lifts << 32 | thread : 0;
    return atomic_exchange(&lifts_seen[thread % THREAD_SLOTS], now) != now ? TRAP_RETRY : TRAP_NONE;
}

void traps_after_fork(void) {
    release_lock();
    is_enabled = false;
    suspensions = 0;
    is_armed = wanted_count > 0; /* another thread may have been half way */
    lift();
    wanted_count = 0;
}
