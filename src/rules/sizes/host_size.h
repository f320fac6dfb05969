/* A kernel runs past the end of a block: whether the host's size, count or launch shape is the cause, and not the
 * kernel's own index. The harm is proved already, so a number that fits, or how a size was written, only chooses which
 * line to name. */
#ifndef PTRGUARD_RULES_SIZES_HOST_SIZE_H
#define PTRGUARD_RULES_SIZES_HOST_SIZE_H

#include "src/rules/block_in_use.h"

struct kernel_overrun {
    const struct block_in_use *block;
    size_t element_size;
    size_t index;       /* of an element past the end that it uses */
    bool is_furthest;   /* a footprint gives the last one, and a fault only the first */
    bool is_own_number; /* the index is that of the thread in the grid */
    bool starts_inside; /* it uses the block too, and does not just miss it */
    enum severity severity;
    const char *kernel;  /* "kernel `scale`" */
    const char *account; /* "writes 4 bytes at index 100 of `a`, which has..." */
    struct place line;   /* the kernel's own; its `line` is 0 if there is none */
};

/* The finding of that size, which may be an earlier one; else 0. */
finding_id host_size_explain(struct call_context *context, const struct kernel_overrun *overrun);

#endif
