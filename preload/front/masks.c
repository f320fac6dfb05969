#include "preload/front/masks.h"

#include "preload/front/core_link.h"
#include "preload/front/front.h"
#include "preload/front/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <time.h>

static atomic_bool was_deaf_early;

void masks_note_deafness(void) {
    if (front_thread()->inside) /* libunwind blocks every signal for a moment */
        return;
    const struct core *core = core_link_current();
    if (core)
        core->may_miss_faults();
    else
        was_deaf_early = true;
}

bool masks_were_deaf_early(void) {
    return was_deaf_early;
}

static void note_mask(int how, const sigset_t *mask) {
    if (mask && how != SIG_UNBLOCK && sigismember(mask, SIGSEGV) == 1)
        masks_note_deafness();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
FRONT_EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *previous) {
    note_mask(how, mask);
    return next_functions()->sigprocmask(how, mask, previous);
}

FRONT_EXPORT int pthread_sigmask(int how, const sigset_t *mask, sigset_t *previous) {
    note_mask(how, mask);
    return next_functions()->pthread_sigmask(how, mask, previous);
}

/* glibc runs a timer's function with every signal blocked. Before 2.34 this is in librt, which may be out of scope. */
FRONT_EXPORT int timer_create(clockid_t clock, struct sigevent *notice, timer_t *timer) {
    void *next = next_lookup(RTLD_NEXT, "timer_create");
    void *library = next ? NULL : dlopen("librt.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library)
        next = next_lookup(library, "timer_create");
    if (!next) {
        errno = ENOSYS;
        return -1;
    }
    if (notice && notice->sigev_notify == SIGEV_THREAD)
        masks_note_deafness();
    return ((__typeof__(&timer_create))next)(clock, notice, timer);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
