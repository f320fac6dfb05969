/* What the checks need from outside: the host's heap, and a device, which is the driver or the stand-in. */
#ifndef PTRGUARD_MODEL_WORLD_H
#define PTRGUARD_MODEL_WORLD_H

#include "src/base/event.h"
#include "src/model/heap_map.h"

enum device_answer { DEVICE_CANNOT_TELL, DEVICE_NOT_MINE, DEVICE_MINE };

struct device_range {
    enum memory_kind kind; /* device, managed or pinned */
    uintptr_t start;
    size_t size; /* 0 when unknown */
};

/* These may call the driver, so they are for first sights and findings, never for the common path. */
struct device {
    bool runs_kernels;
    enum device_answer (*describe)(uintptr_t address, struct device_range *out);
    bool (*reads_pageable_memory)(void);
    unsigned (*architecture)(void); /* 90 for sm_90; 0 if it cannot tell */
    /* 1 with the parameter's place, 0 past the last one, -1 if it cannot tell. */
    int (*kernel_parameter)(uintptr_t kernel, size_t index, size_t *offset, size_t *size);
    /* How much dynamic shared memory a kernel has leave for; 0 if it cannot tell. `driver_handle` may be 0. */
    size_t (*kernel_shared_limit)(uintptr_t launched, uintptr_t driver_handle);
    bool (*may_miss_calls)(void); /* of libraries and the driver; null if it never does */
};

/* Which device may use what, by the driver's own account. So it holds however access was granted: between devices or
 * contexts, to a pool or to a mapping. These may call the driver too. */
struct peers {
    int (*device_count)(void);   /* 0 if it cannot tell yet */
    int (*current_device)(void); /* the calling thread's; -1 if it cannot tell */
    /* True only if the memory is surely another device's, and kernels on the current one can neither read nor write it.
     */
    bool (*is_shut_out)(uintptr_t address, enum memory_kind allocator, int *owner);
};

struct managed_variable {
    const char *name; /* mangled */
    uintptr_t start;
    size_t size;
};

struct managed_variables {
    bool (*exist)(void);
    /* The only one of that name, or with no name the one that holds the address. */
    bool (*find)(const char *name, uintptr_t address, struct managed_variable *out);
};

struct world {
    bool (*heap_find)(uintptr_t address, struct heap_block *out);
    bool (*heap_each)(bool (*visit)(const struct heap_block *block, void *context), void *context);
    /* Whether the allocator bears out that these bytes run past the end of their block. Ask before blaming a
     * recorded size, which code that gets past the malloc hooks may have changed. */
    bool (*heap_is_overrun)(uintptr_t address, size_t extent);
    /* A freed block that held the address, and whose memory only malloc can have handed out again. Quick if none. */
    bool (*heap_find_freed)(uintptr_t address, struct heap_block *out);
    /* A freed block can be blamed if either of these holds: the allocator bears out that it has not been handed out
     * again, or every block this large is recorded. The second is slow. */
    bool (*heap_is_still_free)(const struct heap_block *block);
    bool (*heap_sees_all)(size_t size);
    /* Has the rules told at ON_LIBC_FREE when the block that starts there goes. */
    void (*heap_watch)(uintptr_t start);
    const struct device *device;
    const struct peers *peers;
    const struct managed_variables *managed_variables; /* null on a GPU */
};

/* Filled in once, before the first event. */
extern struct world world;

#endif
