/* Turns a call's arguments into events, from registers or from CUPTI's struct of parameters alike, so that every
 * catcher gives the same event. It reads the structs that the call points to, and never the memory that the call is
 * about. */
#ifndef PTRGUARD_PRELOAD_CATCH_DECODE_H
#define PTRGUARD_PRELOAD_CATCH_DECODE_H

#include "preload/catch/calls.h"
#include "preload/catch/words.h"

struct raw_call {
    const struct call_row *row;
    const struct call_words *words; /* from the shim */
    const void *parameters;         /* or from CUPTI */
    const char *kernel_name;
};

struct batch {
    const uintptr_t *to;
    const uintptr_t *from;
    const size_t *sizes;
    const void *operations_3d;
    size_t count;
    const void *attributes;         /* each holds until the next one starts */
    const size_t *attribute_starts; /* the first copy of each */
    size_t attribute_count;
};

struct decoded {
    struct event event;
    struct batch batch; /* count is 0 unless the call is a batch of copies */
};

/* False if a struct that the call needs is null. */
bool decode_call(const struct raw_call *raw, struct decoded *out);
void decode_batch_item(const struct decoded *call, size_t index, struct event *out);

#endif
