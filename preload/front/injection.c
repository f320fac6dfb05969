#include "preload/front/injection.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "CUDA_INJECTION64_PATH"
#define LIBRARY_NAME "libptrguard.so"

static char setting[sizeof VARIABLE "=" + PATH_MAX];

/* Keeps the array reachable, for a leak checker, after the program's own setenv has replaced it. */
static char **volatile extended_environment;

/* setenv may free the array that another thread is reading. This publishes a new one, and leaves the old one be. */
static void environment_put(void) {
    char **old = environ;
    size_t count = 0;
    for (; old && old[count]; count++) {
        if (strncmp(old[count], VARIABLE "=", strlen(VARIABLE "=")) == 0) {
            __atomic_store_n(&old[count], setting, __ATOMIC_RELEASE);
            return;
        }
    }
    char **extended = calloc(count + 2, sizeof *extended);
    if (!extended)
        return;
    for (size_t i = 0; i < count; i++)
        extended[i] = old[i];
    extended[count] = setting;
    extended_environment = extended;
    __atomic_store_n(&environ, extended, __ATOMIC_RELEASE);
}

void injection_claim(const char *library) {
    /* A parent process may have set it to another copy of ptrguard, which would do nothing here. */
    const char *value = getenv(VARIABLE);
    if (value && value[0] && strncmp(basename(value), LIBRARY_NAME, strlen(LIBRARY_NAME)) != 0)
        return;
    (void)snprintf(setting, sizeof setting, VARIABLE "=%s", library);
    environment_put();
}

bool injection_is_ours(void) {
    const char *value = getenv(VARIABLE);
    return value && setting[0] && strcmp(value, setting + strlen(VARIABLE "=")) == 0;
}
