/* The host array that looks meant for a block of device memory. It is a guess from names and sizes, so it only
 * counts once a kernel is given a block that nothing has written. */
#ifndef PTRGUARD_RULES_CONTENTS_HOST_TWIN_H
#define PTRGUARD_RULES_CONTENTS_HOST_TWIN_H

#include "src/rules/context.h"

struct host_twin {
    struct location at; /* its address is 0 if there is none */
    const char *name;   /* null if it has none in sight */
    bool is_namesake;   /* as `h_x` is of `d_x` or `x` */
    bool is_filled;     /* also set, with no address, if there are several that are */
};

/* An array that has gone to the device is no longer waiting to. Only the latest are remembered. */
void host_twin_note_upload(uintptr_t source);
bool host_twin_has_seen_upload(void);

/* Looks among the caller's variables and on the heap, for one of `size` bytes. `device_name` may be null. */
RARE struct host_twin host_twin_find(struct call_context *context, const char *device_name, size_t size);
/* Only among the variables. */
RARE struct host_twin host_twin_find_namesake(struct call_context *context, const char *device_name, size_t size);

/* The array at that place, with no name, unless it has been uploaded. */
RARE struct host_twin host_twin_at(const struct location *at, size_t size);
/* Whether a variable is named as device memory is, like `d_x`. Accepts null. */
bool host_twin_is_device_name(const char *name);

/* Whether a sample of these host bytes is mostly not zero. */
bool host_bytes_are_filled(uintptr_t start, size_t size);
/* Whether a full sample of them mostly differs from word to word, as a pattern or poison does not. */
bool host_bytes_vary(uintptr_t start, size_t size);

#endif
