/* The definitions that the front's wrappers hide. */
#ifndef PTRGUARD_PRELOAD_FRONT_NEXT_H
#define PTRGUARD_PRELOAD_FRONT_NEXT_H

#include <pthread.h>
#include <signal.h>

struct next_functions {
    int (*sigaction)(int signal_number, const struct sigaction *action, struct sigaction *previous);
    int (*sigprocmask)(int how, const sigset_t *mask, sigset_t *previous);
    int (*pthread_sigmask)(int how, const sigset_t *mask, sigset_t *previous);
    sighandler_t (*signal)(int signal_number, sighandler_t handler);
    sighandler_t (*sysv_signal)(int signal_number, sighandler_t handler);
    __attribute__((noreturn)) void (*exit_at_once)(int status);
    __attribute__((noreturn)) void (*quick_exit)(int status);
    int (*pthread_create)(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument);
    void (*gmon_start)(void); /* usually null */
};

/* Looks them up on the first call, which start-up makes. It is safe in a signal handler from then on. */
const struct next_functions *next_functions(void);

/* dlsym that leaves no error behind for the program's dlerror to find. */
void *next_lookup(void *handle, const char *name);

#endif
