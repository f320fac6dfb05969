/* Every allocation that CUDA has made, and a bounded history of the freed ones. This is the reading side: the records
 * hold what happened, never what a rule made of it. Not thread-safe. */
#ifndef PTRGUARD_MODEL_REGISTRY_H
#define PTRGUARD_MODEL_REGISTRY_H

#include "src/base/event.h"
#include "src/model/streams.h"
#include "src/site/program/stack.h"

enum { REGISTRY_MOST_FREED = 16384 };

struct contents;

/* A pointer to one is good only until the registry next changes. What a launch needs is in its first cache line. */
struct allocation {
    uintptr_t start;
    size_t size;
    const char *freed_by; /* null while live */
    struct contents *contents;
    enum memory_kind kind;       /* who can use it: a pool or a mapping may hold managed or pinned memory */
    enum memory_kind allocator;  /* how it was obtained, and so how it is released */
    uint32_t serial;             /* tells it from others that have had its address */
    uint32_t uses;               /* copies, fills and launches */
    bool in_graph : 1;           /* a graph allocates it anew at each launch */
    bool written_unseen : 1;     /* by a graph or another process, so nothing is kept of its contents */
    bool exposed : 1;            /* a kernel may have written it or kept its address, so any later one may write */
    bool may_hold_results : 1;   /* some kernel may have written it, by a pointer that is not declared const */
    bool may_hide_addresses : 1; /* it was given bytes that are not in `contents` and may lead to other allocations */
    bool has_padded_rows : 1;    /* what last wrote to it was a copy with its true pitch */
    bool was_left_null : 1;      /* a device variable whose host shadow got an allocation in its place */
    bool in_parameter : 1;       /* only a by-value parameter is known to hold its address */
    bool freed_by_reset : 1;
    bool has_results_past_middle : 1; /* that kernels have surely written since the last copy or fill to it */
    bool has_unwritten_bytes : 1;     /* these two are written.c's own */
    bool is_partly_written : 1;
    bool was_untouched : 1;  /* pinned, and nothing had written it when its first kernel was launched to read it */
    bool is_pooled : 1;      /* a pool's block, which only a view of pools finds: see pool_view.h */
    bool is_frameworks : 1;  /* such a block that no mark told of */
    bool is_graphs : 1;      /* such a block that an executable graph depends on */
    stack_id last_writer;    /* the launch that was the last thing able to write to it; else 0 */
    stream_mark last_launch; /* that was given it */
    stack_id last_upload;    /* the last copy to it from the host; else 0 */
    stack_id allocated_at;
    stack_id freed_at;
    const char *call;
    size_t pitch;       /* 0 unless pitched */
    size_t row_bytes;   /* that were asked for, if pitched */
    uintptr_t replaced; /* what the variable that received it held before */
    struct allocation *prev, *next;
};

const struct allocation *registry_at(uintptr_t address);
const struct allocation *registry_live_at(uintptr_t address);
const struct allocation *registry_freed_at(uintptr_t address);

/* A quick "no" for addresses far from every allocation. Safe from any thread, and in a signal handler. */
bool registry_may_hold(uintptr_t address);

/* Live allocations, oldest first, through `next`. */
const struct allocation *registry_oldest(void);
/* The live allocation made before `newer`, or the newest if that is null. */
const struct allocation *registry_before(const struct allocation *newer);
/* Goes up whenever an allocation is added, freed or forgotten. */
uint64_t registry_version(void);
/* Goes up with every free, and when a pool takes back a block that a graph depends on. */
uint64_t registry_frees(void);
bool registry_history_is_full(void);

/* The device variables that have been written, keyed by their host shadows and kept apart from real addresses. */
const struct allocation *registry_symbols(void);

/* For tsearch: ranges that overlap are equal. */
int allocation_compare_ranges(const void *left, const void *right);

/* Whether the function that frees `released_as` also frees this. */
bool allocation_may_be_released_as(const struct allocation *allocation, enum memory_kind released_as);

#endif
