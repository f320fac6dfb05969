/* Tells operator new's calls to malloc from all others, and finds who called it. Replacing the operator instead would
 * change which allocator a program gets, and hide its mismatches from a sanitizer. */
#ifndef PTRGUARD_PRELOAD_FRONT_NEW_SITES_H
#define PTRGUARD_PRELOAD_FRONT_NEW_SITES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where the running function's return address lies. Using it gives that function a frame pointer. */
#define RETURN_SLOT() ((const uintptr_t *)__builtin_frame_address(0) + 1)

enum { NEW_SITES_MAX = 8 };

/* A call made by a form of operator new. */
struct new_site {
    uintptr_t return_address;
    size_t depth; /* words from that address up to the operator's own */
};

#pragma GCC visibility push(hidden)
extern struct new_site new_sites[NEW_SITES_MAX];
extern _Atomic size_t new_site_count;
extern _Atomic uintptr_t new_sites_low, new_sites_span; /* the range of their addresses */
#pragma GCC visibility pop

/* From the slot of malloc's return address to that of operator new's. Unchanged if the caller is anything else. */
static inline const uintptr_t *new_sites_skip(const uintptr_t *slot) {
    if (*slot - atomic_load_explicit(&new_sites_low, memory_order_relaxed) >
        atomic_load_explicit(&new_sites_span, memory_order_relaxed))
        return slot;
    /* A form that calls another comes after it, so one pass climbs through both. */
    size_t count = atomic_load_explicit(&new_site_count, memory_order_acquire);
    for (size_t i = 0; i < count; i++)
        if (*slot == new_sites[i].return_address)
            slot += new_sites[i].depth;
    return slot;
}

/* Learns the sites of the C++ library, if one is loaded, by calling its operators. A program's own replacements are
 * never called. Needs `inside` set, and one caller at a time. */
void new_sites_calibrate(void);

/* The same after a scan of the modules, since under Python the C++ library may come after CUDA. Sets `inside`. */
void new_sites_catch_up(void);

/* Whether this is in the C++ library, and that has been seen to call malloc. */
bool new_sites_library_holds(uintptr_t address);

/* For malloc to call while `inside` is set. */
void new_sites_observe(const uintptr_t *slot);

#endif
