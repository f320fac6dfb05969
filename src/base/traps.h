/* Pages of the stand-in's pinned and managed memory that fault when the host touches them, because pending work does.
 * The model says which, the device suspends them while it works, and a fault lifts them all so that the program goes
 * on. Thread-safe. */
#ifndef PTRGUARD_BASE_TRAPS_H
#define PTRGUARD_BASE_TRAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TRAPS_MOST = 16, TRAP_PAGE = 4096 };

/* Whole pages. A write always springs it. */
struct trap {
    uintptr_t start, end;
    bool catches_reads;
};

void traps_enable(bool (*catches_faults)(void));
/* Lifts them for good, since a fault could now kill the program. Safe in a signal handler. */
void traps_give_up(void);
/* False unless they are enabled, and the calling thread could take the fault. Makes system calls. */
bool traps_are_usable(void);

/* Replaces all of them, and arms them unless they are suspended. */
void traps_set(const struct trap *traps, size_t count);
bool traps_are_armed(void);
/* Goes up each time that they are suspended or sprung: the host may then touch them unseen. */
uint64_t traps_lapses(void);

/* These nest. Resuming leaves them lifted until the next traps_set or traps_rearm. */
void traps_suspend(void);
void traps_resume(void);
void traps_rearm(void);

enum trap_answer {
    TRAP_NONE,
    TRAP_SPRUNG,
    TRAP_RETRY, /* they have changed since this thread last asked, so the fault may be of one that has gone */
};

/* For a fault handler. Lifts them all if `address` is in one. */
enum trap_answer traps_take_fault(uintptr_t address);
/* The same for bytes that the kernel is about to touch, which would fail the system call. Gives the first trapped
 * address, or 0. */
uintptr_t traps_take_access(uintptr_t address, size_t size, bool is_write);

/* In the child. */
void traps_after_fork(void);

#endif
