/* The call table of calls.def: for each watched function, what it means and what each argument is. It is the only place
 * where a function's name decides anything, so the catchers and all that follows them need not know one. */
#ifndef PTRGUARD_PRELOAD_CATCH_CALLS_H
#define PTRGUARD_PRELOAD_CATCH_CALLS_H

#include "src/base/event.h"

enum call_id {
#define RUNTIME(name, ...) CALL_##name,
#define DRIVER(name, ...) CALL_##name,
#include "preload/catch/calls.def"
#undef RUNTIME
#undef DRIVER
    CALL_COUNT,
    CALL_PER_THREAD = CALL_COUNT, /* added to an id, gives the row of its `_ptds` or `_ptsz` twin */
};

/* What an argument is, which also gives its size. */
enum role {
    END,
    WORD, /* of no interest */
    INT,  /* likewise, 32 bits */
    SLOT,
    SIZE_SLOT,
    PITCHED_SLOT,
    NODE_SLOT,
    NODE,
    DEPENDENCIES,
    DEPENDENCY_COUNT,
    TO,
    TO_HOST,
    TO_DEVICE,
    TO_SYMBOL,
    TO_ARRAY,
    TO_OFFSET,
    TO_ROW,
    TO_PITCH,
    TO_PITCHED,
    FROM,
    FROM_HOST,
    FROM_DEVICE,
    FROM_SYMBOL,
    FROM_ARRAY,
    FROM_OFFSET,
    FROM_ROW,
    FROM_PITCH,
    BYTES,
    HEIGHT,
    EXTENT,
    KIND,
    VALUE,
    FLAGS,
    DEVICE,
    STREAM,
    HANDLE,
    SECOND_HANDLE,
    NAME,
    KERNEL,
    GRID,
    BLOCK,
    SHARED,
    DRIVER_SHAPE, /* seven arguments: grid, block and shared memory */
    ARGUMENTS,
    EXTRA,
    BATCH_TO,
    BATCH_FROM,
    BATCH_SIZES,
    BATCH_COUNT,
    BATCH_3D,
    ATTRIBUTES,
    ATTRIBUTE_STARTS,
    ATTRIBUTE_COUNT,
    /* Pointers to a struct that describes the call */
    COPY_3D,
    COPY_3D_PEER,
    DRIVER_COPY_2D,
    DRIVER_COPY_3D,
    OPERATION_3D,
    LAUNCH_CONFIG,
    KERNEL_NODE,
    DRIVER_KERNEL_NODE,
    FILL_NODE,
    ALLOCATION_NODE,
    ANY_NODE,
    DRIVER_NODE,
    FORMAT,
    RESOURCE,
    VIEW, /* may be null */
};

enum { CALL_MOST_ROLES = 10 };

struct call_row {
    const char *name;
    const char *wrapper;
    enum event_kind kind;
    enum event_kind node_kind;
    enum memory_kind memory;
    enum action action;
    unsigned short id;  /* its enum call_id, whichever twin or form it is */
    unsigned char unit; /* bytes in an element of a fill */
    unsigned char bytes_written;
    bool is_driver;
    bool is_per_thread;
    bool is_frequent; /* programs call it in loops, so it is worth catching without CUPTI */
    bool is_chore;    /* frameworks make it all the time, and its callback is off while ptrguard is dormant */
    bool makes_executable;
    unsigned char roles[CALL_MOST_ROLES + 1];
};

extern const struct call_row call_rows[CALL_PER_THREAD + CALL_COUNT];

static inline bool call_asks_for_error(const struct call_row *row) {
    return row->action == ACTION_TAKE_ERROR || row->action == ACTION_PEEK_ERROR;
}

/* The row for an exported name, or CUPTI's name for it (`cudaMemcpy_ptds_v7000`); null if there is none. */
const struct call_row *call_row_named(const char *name);

bool call_name_is_per_thread(const char *exported);

/* A few exported names take other arguments in a CUDA 12 runtime: the row for that, or `row` itself. */
const struct call_row *call_row_in_cuda_12(const struct call_row *row);

/* The name that the user wrote, which has no `_v2`. */
const char *call_written_name(const struct call_row *row);

#endif
