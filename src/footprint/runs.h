/* A launch's sure accesses, as a short list of runs of bytes. It may leave bytes out, but never a pointer's lowest or
 * highest, and never puts one in. */
#ifndef PTRGUARD_FOOTPRINT_RUNS_H
#define PTRGUARD_FOOTPRINT_RUNS_H

#include "src/footprint/affine.h"
#include "src/footprint/footprint.h"

enum { MOST_LATTICES = 16 };

/* `access.bytes.width` bytes at each point of a box. */
struct lattice {
    struct footprint_access access;
    struct affine offset;
};

struct sure_list {
    struct footprint_access items[FOOTPRINT_MOST_SURE];
    size_t count;
    struct lattice waiting[MOST_LATTICES]; /* for their neighbours in an unrolled loop or a vector */
    size_t waiting_count;
};

/* Adds the access at every point of the box, given an exact offset. With none, adds that it is made somewhere. */
void runs_add(struct sure_list *list, struct footprint_access access, const struct box *box,
              const struct affine *offset);
/* Call it before another box's accesses are added, and after the last. */
void runs_end_box(struct sure_list *list, const struct box *box);

#endif
