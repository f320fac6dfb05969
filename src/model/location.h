/* What an address is: which kind of memory, and which object. Reads the model and never changes it. */
#ifndef PTRGUARD_MODEL_LOCATION_H
#define PTRGUARD_MODEL_LOCATION_H

#include "src/base/frequency.h"
#include "src/base/space.h"
#include "src/model/registry.h"
#include "src/site/program/frames.h"
#include "src/site/program/type.h"

/* A null pointer plus a member's offset or a small index stays below this. */
enum { NULL_PAGE_END = 65536 };

struct location {
    uintptr_t address;
    enum space space;
    uintptr_t start; /* of the object that contains it */
    size_t size;     /* of that object; 0 when unknown */
    const struct allocation *allocation;
    const char *origin; /* `cudaMalloc`, `calloc`, `declared`; or null */
    stack_id origin_at;
    uintptr_t heap_caller;
    uintptr_t heap_freer; /* with SPACE_UNKNOWN, who freed a host block that was there; else 0 */
    bool is_still_free;   /* the allocator bears that out */
    const char *freed_by;
    stack_id freed_at;
    /* From location_find_variable */
    const char *variable;
    const struct type *type;
    struct place declared;
};

/* From ptrguard's own records, without a system call. Fit for every word of every call. */
enum space location_space(uintptr_t address, const struct allocation **allocation);
struct location location_of(uintptr_t address);
/* The same in place, for the common path, where copying one costs more than finding it. */
void location_find(uintptr_t address, struct location *out);

/* Checks the records against the device and the kernel, as must be done before blaming an address. Memory that stays
 * SPACE_UNKNOWN may be anybody's, the device-side heap for instance. */
RARE void location_confirm(struct location *location);

/* Finds the variable at a stack or static address. Without debug information a stack object is its whole frame. */
RARE void location_find_variable(struct location *location, const struct frames *frames);

struct place location_origin_place(const struct location *location);
size_t location_room(const struct location *location); /* bytes from the address to the object's end */

enum space space_of_kind(enum memory_kind kind);
bool space_is_pageable(enum space space);
bool space_is_host_writable(enum space space);
bool space_is_device_usable(enum space space);

/* The end of the calling thread's stack, if that is the stack it is running on; else 0. */
uintptr_t location_stack_end(void);

#endif
