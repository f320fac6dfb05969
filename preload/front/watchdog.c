#include "preload/front/watchdog.h"

#include "preload/front/front.h"
#include "preload/front/next.h"
#include "src/base/own_stack.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* From the top: the work's own stack, a fence, and a stack for signals that the work raises. */
enum {
    SIGNAL_STACK_BYTES = 256 << 10,
    WORK_STACK_BYTES = 8 << 20,
    STACKS_BYTES = WORK_STACK_BYTES + OWN_STACK_FENCE_BYTES + SIGNAL_STACK_BYTES,
    SPARE_STACKS = 16,
};

struct job {
    void (*work)(void *context);
    void *context;
    char *stacks; /* their top */
    volatile bool completed;
};

static FRONT_THREAD_LOCAL sigjmp_buf *volatile escape;
static char *_Atomic spare_stacks[SPARE_STACKS];
static atomic_bool has_abandoned;

static char *stacks_take(void) {
    for (size_t i = 0; i < SPARE_STACKS; i++) {
        char *spare = atomic_exchange(&spare_stacks[i], NULL);
        if (spare)
            return spare;
    }
    char *stacks = own_stack_map(STACKS_BYTES);
    if (stacks)
        mprotect(stacks - STACKS_BYTES + SIGNAL_STACK_BYTES, OWN_STACK_FENCE_BYTES, PROT_NONE);
    return stacks;
}

static void stacks_give_back(char *stacks) {
    for (size_t i = 0; i < SPARE_STACKS; i++) {
        char *empty = NULL;
        if (atomic_compare_exchange_strong(&spare_stacks[i], &empty, stacks))
            return;
    }
    own_stack_unmap(stacks, STACKS_BYTES);
}

/* Makes the system calls itself, since glibc before 2.34 keeps its timers in librt. Returns -1 without a timer. */
static int watchdog_start(void) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGBUS, .sigev_value.sival_ptr = (void *)&has_abandoned};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer = -1;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return -1;
    const struct itimerspec limit = {.it_value.tv_sec = WATCHDOG_SECONDS};
    syscall(SYS_timer_settime, timer, 0, &limit, NULL);
    return timer;
}

bool watchdog_sent(const siginfo_t *info) {
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == (void *)&has_abandoned;
}

static void run_until_abandoned(struct job *job) {
    sigjmp_buf here;
    sigjmp_buf *outer = escape;
    if (sigsetjmp(here, 0) == 0) {
        escape = &here;
        job->work(job->context);
        job->completed = true;
    }
    escape = outer;
}

/* Once off the thread's signal stack, the kernel takes that for free, and would put a new signal's frame on top of the
 * one being handled. So it is given another for the time being. */
static void run_job(void *context) {
    struct job *job = context;
    const stack_t nested = {.ss_sp = job->stacks - STACKS_BYTES, .ss_size = SIGNAL_STACK_BYTES};
    stack_t previous_stack;
    bool replaced = sigaltstack(&nested, &previous_stack) == 0;

    sigset_t all_but_crashes;
    sigfillset(&all_but_crashes);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigdelset(&all_but_crashes, crashes[i]);
    next_functions()->pthread_sigmask(SIG_SETMASK, &all_but_crashes, NULL);

    int timer = watchdog_start();
    run_until_abandoned(job);
    if (timer >= 0)
        syscall(SYS_timer_delete, timer);
    if (replaced)
        sigaltstack(&previous_stack, NULL);
}

bool watchdog_run(void (*work)(void *context), void *context) {
    struct job job = {work, context, stacks_take(), false};
    if (!job.stacks)
        return false;
    bool was_inside = front_thread()->inside;
    sigset_t all;
    sigset_t previous_mask;
    sigfillset(&all);
    next_functions()->pthread_sigmask(SIG_SETMASK, &all, &previous_mask);
    own_stack_call(&job, run_job, job.stacks);
    front_thread()->inside = was_inside;
    next_functions()->pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    stacks_give_back(job.stacks);
    return job.completed;
}

void watchdog_abandon(void) {
    if (!escape)
        return;
    atomic_store(&has_abandoned, true);
    siglongjmp(*escape, 1);
}

bool watchdog_has_abandoned(void) {
    return atomic_load(&has_abandoned);
}

void watchdog_give_signal_stack(void) {
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    char *top = own_stack_map(WORK_STACK_BYTES);
    if (top)
        sigaltstack(&(stack_t){.ss_sp = top - WORK_STACK_BYTES, .ss_size = WORK_STACK_BYTES}, NULL);
}
