#include "preload/front/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

void *next_lookup(void *handle, const char *name) {
    int saved_errno = errno;
    void *address = dlsym(handle, name);
    if (!address)
        (void)dlerror();
    errno = saved_errno;
    return address;
}

/* Takes no lock, which could be ordered against the loader's: threads that race here store the same values. */
const struct next_functions *next_functions(void) {
    static struct next_functions next;
    static atomic_bool resolved;
    if (!atomic_load(&resolved)) {
        next.sigaction = next_lookup(RTLD_NEXT, "sigaction");
        next.sigprocmask = next_lookup(RTLD_NEXT, "sigprocmask");
        next.pthread_sigmask = next_lookup(RTLD_NEXT, "pthread_sigmask");
        next.signal = next_lookup(RTLD_NEXT, "signal");
        next.sysv_signal = next_lookup(RTLD_NEXT, "sysv_signal");
        next.exit_at_once = next_lookup(RTLD_NEXT, "_exit");
        next.quick_exit = next_lookup(RTLD_NEXT, "quick_exit");
        next.pthread_create = next_lookup(RTLD_NEXT, "pthread_create");
        next.gmon_start = next_lookup(RTLD_NEXT, "__gmon_start__");
        atomic_store(&resolved, true);
    }
    return &next;
}
