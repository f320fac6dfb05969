#include "preload/front/dispositions.h"

#include "preload/front/exits.h"
#include "preload/front/front.h"
#include "preload/front/masks.h"
#include "preload/front/next.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static const int caught_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTERM, SIGINT};
enum { CAUGHT_COUNT = sizeof caught_signals / sizeof *caught_signals };

/* Each is in force only while the kernel has our handler for its signal. */
static struct sigaction wanted[CAUGHT_COUNT];
static signal_handler *our_handler;

/* A sequence lock over the two: odd while a writer, with all signals blocked, is at work. */
static atomic_uint version;

static struct sigaction *wanted_for(int signal_number) {
    if (signal_number == SIGINT && !front_runs_on_cpu())
        return NULL;
    for (size_t i = 0; i < CAUGHT_COUNT; i++)
        if (caught_signals[i] == signal_number)
            return &wanted[i];
    return NULL;
}

static unsigned stable_version(void) {
    unsigned seen;
    while ((seen = atomic_load(&version)) % 2)
        sched_yield();
    return seen;
}

static void write_begin(sigset_t *previous_mask) {
    sigset_t all;
    sigfillset(&all);
    next_functions()->pthread_sigmask(SIG_SETMASK, &all, previous_mask);
    unsigned seen = stable_version();
    while (!atomic_compare_exchange_strong(&version, &seen, seen + 1))
        seen = stable_version();
}

static void write_end(const sigset_t *previous_mask) {
    atomic_fetch_add(&version, 1);
    next_functions()->pthread_sigmask(SIG_SETMASK, previous_mask, NULL);
}

void dispositions_after_fork(void) {
    atomic_fetch_and(&version, ~1U);
}

static bool is_ours(const struct sigaction *action) {
    return our_handler && action->sa_sigaction == our_handler;
}

/* Ours runs on the stack that the program's handler expects, since it calls that handler. */
static struct sigaction action_for_kernel(int signal_number, const struct sigaction *action) {
    bool is_default = action->sa_handler == SIG_DFL;
    bool is_fault = signal_number == SIGSEGV || signal_number == SIGBUS;
    if (!our_handler || action->sa_handler == SIG_IGN || (!is_default && !is_fault))
        return *action;
    int inherited = is_default ? SA_ONSTACK : action->sa_flags & (SA_ONSTACK | SA_RESTART);
    return (struct sigaction){.sa_sigaction = our_handler, .sa_flags = SA_SIGINFO | SA_NODEFER | inherited};
}

static int exchange_locked(int signal_number, const struct sigaction *action, struct sigaction *previous) {
    struct sigaction *stored = wanted_for(signal_number);
    if (!stored)
        return next_functions()->sigaction(signal_number, action, previous);
    /* The program can learn our handler by a route that is not wrapped, and hand it back to restore things. */
    if (action && is_ours(action))
        action = stored;
    struct sigaction installed = action ? action_for_kernel(signal_number, action) : *stored;
    if (next_functions()->sigaction(signal_number, action ? &installed : NULL, previous) != 0)
        return -1;
    if (is_ours(previous))
        *previous = *stored;
    if (action && is_ours(&installed))
        *stored = *action;
    return 0;
}

static int exchange(int signal_number, const struct sigaction *action, struct sigaction *previous) {
    int result;
    if (exits_owns_process()) {
        sigset_t mask;
        write_begin(&mask);
        result = exchange_locked(signal_number, action, previous);
        write_end(&mask);
    } else {
        /* A child of vfork has its own handlers, but must leave its parent's table alone. */
        result = next_functions()->sigaction(signal_number, action, previous);
        if (result == 0 && is_ours(previous))
            *previous = *wanted_for(signal_number);
    }
    return result;
}

void dispositions_take_over(signal_handler *handler) {
    sigset_t mask;
    write_begin(&mask);
    our_handler = handler;
    for (size_t i = 0; i < CAUGHT_COUNT; i++) {
        struct sigaction current = {0};
        struct sigaction replaced = {0};
        if (wanted_for(caught_signals[i]) && exchange_locked(caught_signals[i], NULL, &current) == 0)
            exchange_locked(caught_signals[i], &current, &replaced);
    }
    write_end(&mask);
}

void dispositions_deliver(int signal_number, struct sigaction *out) {
    unsigned seen;
    do {
        seen = stable_version();
        *out = *wanted_for(signal_number);
        atomic_thread_fence(memory_order_acquire);
    } while (atomic_load(&version) != seen);

    if (out->sa_handler != SIG_DFL && (out->sa_flags & SA_RESETHAND)) {
        struct sigaction reset = *out;
        struct sigaction replaced = {0};
        reset.sa_handler = SIG_DFL;
        exchange(signal_number, &reset, &replaced);
    }
}

/* A handler runs under its mask. Those of SIGSEGV and SIGBUS are called by ours, which sees to that. */
static bool may_keep_faults_away(int signal_number, const struct sigaction *action) {
    if (action->sa_handler == SIG_IGN || action->sa_handler == SIG_DFL)
        return signal_number == SIGSEGV && action->sa_handler == SIG_IGN;
    return signal_number != SIGSEGV && signal_number != SIGBUS && sigismember(&action->sa_mask, SIGSEGV) == 1;
}

FRONT_EXPORT int sigaction(int signal_number, const struct sigaction *action, struct sigaction *previous) {
    if (action && may_keep_faults_away(signal_number, action))
        masks_note_deafness();
    if (!wanted_for(signal_number))
        return next_functions()->sigaction(signal_number, action, previous);
    /* The program's pointers are used outside the lock, where they may fault. */
    struct sigaction copy = {0};
    struct sigaction replaced = {0};
    if (action)
        copy = *action;
    int result = exchange(signal_number, action ? &copy : NULL, &replaced);
    if (result == 0 && previous)
        *previous = replaced;
    return result;
}

static sighandler_t set_handler(int signal_number, sighandler_t handler, int flags) {
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction replaced = {0};
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, signal_number);
    if (may_keep_faults_away(signal_number, &action))
        masks_note_deafness();
    return exchange(signal_number, &action, &replaced) == 0 ? replaced.sa_handler : SIG_ERR;
}

FRONT_EXPORT sighandler_t signal(int signal_number, sighandler_t handler) {
    return wanted_for(signal_number) ? set_handler(signal_number, handler, SA_RESTART)
                                     : next_functions()->signal(signal_number, handler);
}

FRONT_EXPORT sighandler_t sysv_signal(int signal_number, sighandler_t handler) {
    return wanted_for(signal_number) ? set_handler(signal_number, handler, (int)(SA_RESETHAND | SA_NODEFER))
                                     : next_functions()->sysv_signal(signal_number, handler);
}

FRONT_EXPORT sighandler_t bsd_signal(int signal_number, sighandler_t handler) __THROW __attribute__((alias("signal")));

/* What `signal` compiles to under a strict C standard. */
FRONT_EXPORT sighandler_t __sysv_signal(int signal_number, sighandler_t handler) __attribute__((alias("sysv_signal")));
