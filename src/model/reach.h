/* The pointers that a launch gives a kernel: its arguments, their fields, and what is stored where those lead. */
#ifndef PTRGUARD_MODEL_REACH_H
#define PTRGUARD_MODEL_REACH_H

#include "src/model/kernel.h"
#include "src/model/location.h"

enum {
    REACH_MOST_LINKS = 2048,
    /* A kernel's first launches are looked at in full. Later ones skip memory that has not been uploaded to since,
     * and managed or pinned memory that some kernel has had already. */
    REACH_THOROUGH_LAUNCHES = 8,
};

struct link {
    uintptr_t value;
    const struct type *pointer; /* null unless it is declared as a pointer */
    enum space space;
    const struct allocation *target;
    const struct link *parent; /* that leads to where this one is stored; null among the arguments or in a symbol */
    const struct allocation *holder; /* null among the arguments */
    size_t offset;                   /* within the holder, or among the packed arguments */
    size_t parameter;                /* that it is reached through */
    stack_id stored_at;
    bool is_certain; /* no kernel can have changed it, or the way to it */
};

enum reach_scope {
    REACH_DECLARED_POINTERS, /* among the arguments */
    REACH_ARGUMENTS,
    REACH_MEMORY,
};

/* Good until the next walk, or the registry's next change. */
struct reach {
    size_t count;
    size_t suspects;
    enum reach_scope scope;
    bool is_opaque;  /* it leads to memory that the host writes directly, to no known allocation, or to too much */
    bool has_pinned; /* among its links; only with REACH_MEMORY */
    struct link links[REACH_MOST_LINKS];
};

/* Whether the last walk looked at this allocation's contents. */
bool reach_has_just_walked(const struct allocation *allocation);

/* A host, null, freed or wild address. It proves nothing until the kernel dereferences it. */
bool link_is_suspect(const struct link *link);

/* False only for a type too small or too plain to hold an address, even as an integer or in raw bytes. Accepts null. */
bool element_may_carry_address(const struct type *element);

/* The type of the word at byte `at` of `holder`, if that is declared as a pointer. `parent` leads there, or is null. */
const struct type *reach_pointer_declared_at(const struct link *parent, const struct allocation *holder, size_t at);

/* False only where its target is declared const. */
bool link_may_write(const struct link *link);

#endif
