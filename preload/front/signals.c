#include "preload/front/signals.h"

#include "preload/front/core_link.h"
#include "preload/front/dispositions.h"
#include "preload/front/exits.h"
#include "preload/front/masks.h"
#include "preload/front/next.h"
#include "preload/front/watchdog.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

struct crash {
    int signal_number;
    siginfo_t *info;
    void *context;
    bool is_fatal;
};

/* A signal that was sent with kill or raise has no address. */
static bool is_memory_fault(int signal_number, const siginfo_t *info) {
    return (signal_number == SIGSEGV || signal_number == SIGBUS) && info->si_code > 0;
}

static void call_fault(void *context) {
    const struct crash *crash = context;
    core_link_current()->fault(crash->info, crash->context, crash->is_fatal);
}

static void call_fallback(void *context) {
    const struct crash *crash = context;
    core_link_current()->fault_fallback(crash->signal_number, crash->info);
}

/* Abandoned work may hold the core's locks, so after that only the fallback is tried. */
static void report(struct crash *crash) {
    bool was_sound = !watchdog_has_abandoned();
    bool completed = was_sound;
    if (completed && is_memory_fault(crash->signal_number, crash->info))
        completed = watchdog_run(call_fault, crash);
    if (completed && crash->is_fatal)
        completed = exits_finish_by_signal(crash->signal_number);
    if (!completed && (was_sound || crash->is_fatal))
        watchdog_run(call_fallback, crash);
}

/* The signal is queued again with its own details, and strikes when the handler returns. A core file or a debugger then
 * shows the original instruction and address. */
static void die_on_return(int signal_number, siginfo_t *info) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    next_functions()->pthread_sigmask(SIG_BLOCK, &only, NULL);
    next_functions()->sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal_number, info) != 0)
        (void)raise(signal_number);
}

/* Returning would not do after sigsuspend() or ppoll(), which put back a mask that blocks the signal. */
static void die_at_once(int signal_number, siginfo_t *info) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    die_on_return(signal_number, info);
    next_functions()->pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static void chain(const struct crash *crash, struct sigaction *action) {
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&action->sa_mask, crash->signal_number);
    if (sigismember(&action->sa_mask, SIGSEGV) == 1)
        masks_note_deafness();
    next_functions()->pthread_sigmask(SIG_BLOCK, &action->sa_mask, NULL);
    /* The kernel passes all three arguments whatever the flags say, and old handlers count on it. */
    action->sa_sigaction(crash->signal_number, crash->info, crash->context);
}

static void on_signal(int signal_number, siginfo_t *info, void *context);

static bool is_caught_by_us(int signal_number) {
    struct sigaction current;
    return next_functions()->sigaction(signal_number, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

/* A handler that was set by a route that is not wrapped may chain to ours, which it took for the program's. And the
 * first process of a container ignores a signal that it has no handler for. */
static bool would_kill(int signal_number) {
    return is_caught_by_us(signal_number) && getpid() != 1;
}

/* A pool ends its workers with SIGTERM, and their runs need a summary; and whoever interrupts a slow kernel wants its
 * name. This is ours only in place of the default. */
static void on_termination(int signal_number, siginfo_t *info) {
    if (!would_kill(signal_number))
        return;
    sigset_t all;
    sigfillset(&all);
    next_functions()->pthread_sigmask(SIG_BLOCK, &all, NULL); /* timeout(1) sends it twice */
    if (exits_owns_process())
        exits_terminate(signal_number);
    die_at_once(signal_number, info);
}

static void on_signal(int signal_number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    if (signal_number == SIGTERM || signal_number == SIGINT) {
        on_termination(signal_number, info);
        errno = saved_errno;
        return;
    }
    if (signal_number == SIGSEGV && info->si_code == SEGV_ACCERR && core_link_current()->trapped(info, context)) {
        errno = saved_errno;
        return;
    }
    if (is_memory_fault(signal_number, info))
        core_link_current()->recover();
    watchdog_abandon();
    if (watchdog_sent(info))
        return; /* it fired just as the work ended */

    struct sigaction action;
    dispositions_deliver(signal_number, &action);
    struct crash crash = {signal_number, info, context, action.sa_handler == SIG_DFL};
    if (exits_owns_process())
        report(&crash);
    if (crash.is_fatal)
        die_on_return(signal_number, info);
    errno = saved_errno;
    if (!crash.is_fatal)
        chain(&crash, &action);
}

bool signals_catch_faults(void) {
    sigset_t blocked;
    return !masks_were_deaf_early() && is_caught_by_us(SIGSEGV) &&
           next_functions()->pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGSEGV);
}

void signals_install(void) {
    watchdog_give_signal_stack();
    dispositions_take_over(on_signal);
}
