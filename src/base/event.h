/* One CUDA call, decoded: what the shim, CUPTI and the stand-in device all speak, and all that later stages know of it.
 *
 * What a call means is in these fields, which come from the call table. `call` is only for showing and for finding the
 * call in source, and no enum's order means anything, so that a new function is a new row and nothing else. Addresses
 * are the program's and unchecked; `slot`, `size_slot` and `node_slot` hold their answers once the call has succeeded.
 */
#ifndef PTRGUARD_BASE_EVENT_H
#define PTRGUARD_BASE_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum event_kind {
    EVENT_OTHER, /* watched only for its result; or a node that touches no memory */
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_COPY,
    EVENT_FILL,
    EVENT_LAUNCH,
    EVENT_SYNCHRONIZE,   /* the host waits, or asks; a query that succeeds is as good as a wait */
    EVENT_RESET,         /* a context has gone. Only the device can tell which allocations went with it */
    EVENT_EXPOSE,        /* tells the program of memory that it does not own: a symbol, an alias, a graphics resource */
    EVENT_CODE,          /* loads device code, or finds a kernel or variable in it */
    EVENT_GRAPH,         /* captures, changes or launches a graph; records or waits for an event */
    EVENT_STREAM,        /* makes or destroys a stream or an event, or chooses the device */
    EVENT_WRITE,         /* stores bytes that are not followed: `width` at `to`, or anywhere if that is null */
    EVENT_HOST_FUNCTION, /* queues host code on `stream`, or as a node */
    EVENT_TEXTURE,       /* makes or destroys a CUDA array or a texture object */
    EVENT_PROFILER,      /* another tool uses CUPTI; never reaches the rules */
};

/* Which step of its kind an event is. */
enum action {
    ACTION_NONE,
    /* The work joins graph handle[0] and does not run yet. A child graph is an EVENT_WRITE of graph handle[1]. */
    ACTION_ADD_NODE,
    ACTION_IMPORT,       /* an allocation that someone else made and may write; its size is not given */
    ACTION_EXPORT,       /* an EVENT_WRITE: from now on another process may write the block that holds `to` */
    ACTION_WAIT_OUTSIDE, /* like a host function, `stream` waits for a value or semaphore that others set */

    ACTION_TAKE_ERROR, /* cudaGetLastError, which clears it */
    ACTION_PEEK_ERROR,
    ACTION_START,           /* a first step, where a GPU that cannot be used shows. CUPTI tells only of failures */
    ACTION_RELEASE_CONTEXT, /* a reset by the last release of `device`'s primary context; other releases are no event */

    ACTION_WAIT_STREAM,
    ACTION_WAIT_DEVICE,
    ACTION_AWAIT_EVENT,   /* the host waits for event handle[0] */
    ACTION_CREATE_STREAM, /* into `slot`, with `flags` */
    ACTION_DESTROY_STREAM,
    ACTION_DESTROY_EVENT, /* handle[0] */
    ACTION_SET_DEVICE,
    ACTION_TIME_EVENTS,  /* succeeds only if events handle[0] and handle[1] are both complete */
    ACTION_TAKE_TURN,    /* work on `stream` that changes no byte that is followed, such as a prefetch */
    ACTION_MAY_WAIT,     /* the call may wait for any work, or order it */
    ACTION_ORDER_UNSEEN, /* from now on work may be ordered with no call that shows it */

    ACTION_REGISTER_IMAGE,    /* handle[0] is the image; the call returns its handle */
    ACTION_REGISTER_KERNEL,   /* of image handle[0], with host stub handle[1] */
    ACTION_REGISTER_VARIABLE, /* of image handle[0], with host shadow handle[1] */
    ACTION_LOAD_IMAGE,        /* handle[0] is the image; its handle goes to `slot` */
    ACTION_LOAD_FILE,         /* likewise from the file `name` */
    ACTION_UNLOAD_IMAGE,
    ACTION_FIND_KERNEL, /* `name` in image handle[0] */
    ACTION_ALIAS,       /* `slot` gets another handle for handle[0] */
    ACTION_GIVE_KERNEL, /* the program gets a kernel's handle in some other way; never reaches the rules */

    ACTION_BEGIN_CAPTURE, /* into a new graph, or into handle[0], whose own nodes may then change */
    ACTION_END_CAPTURE,
    ACTION_RECORD_EVENT, /* handle[0], with `flags` */
    ACTION_WAIT_EVENT,   /* `stream` waits for handle[0], with `flags` */
    ACTION_COPY_GRAPH,   /* clones or instantiates handle[0] into `slot` */
    ACTION_UPDATE_GRAPH, /* handle[0] takes the nodes of handle[1] */
    ACTION_FORGET_GRAPH, /* handle[0] is destroyed */
    /* These three change `node` in executable graph handle[0], or in its own graph when that is 0. */
    ACTION_EDIT_NODE,   /* it becomes the work of `node_kind` that the other fields describe */
    ACTION_ENABLE_NODE, /* `flags` is 0 to disable it */
    ACTION_DESTROY_NODE,
    ACTION_ADD_EDGES, /* to some graph or capture */
    ACTION_LAUNCH_GRAPH,

    ACTION_CREATE_ARRAY,   /* into `slot`, with `channels` */
    ACTION_CREATE_TEXTURE, /* into `slot`, over array handle[0]; that is 0 for other resources, and with a view */
    ACTION_DESTROY_ARRAY,  /* these two take handle[0] */
    ACTION_DESTROY_TEXTURE,

    ACTION_SUBSCRIBE,
    ACTION_DETACH,
};

/* The default streams' handles. 0 is always the legacy stream: a per-thread call's 0 is given as STREAM_PER_THREAD. */
enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };

/* How memory was obtained. A pool or a mapping may hold managed or host memory, which only the device can tell. */
enum memory_kind {
    MEMORY_DEVICE,
    MEMORY_POOL, /* stream-ordered */
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, /* the program's own host memory, page-locked */
    MEMORY_MAPPED,     /* virtual memory mapped by the driver API */
    MEMORY_IPC,
    MEMORY_FOREIGN, /* usable by the device, and someone else's to free */
    MEMORY_SYMBOL,  /* a __device__ or __constant__ variable */
};

/* From one of CUDA's allocators: the program's to free. */
static inline bool memory_is_allocated(enum memory_kind kind) {
    return kind == MEMORY_DEVICE || kind == MEMORY_POOL || kind == MEMORY_MANAGED || kind == MEMORY_PINNED;
}

/* The host may read and write it with no call. */
static inline bool memory_is_host_visible(enum memory_kind kind) {
    return kind == MEMORY_MANAGED || kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}

/* Where the call says that an operand is. */
enum side {
    SIDE_NONE,
    SIDE_HOST,
    SIDE_DEVICE,
    SIDE_ANY,    /* cudaMemcpyDefault */
    SIDE_SYMBOL, /* `address` is the host's shadow of a device variable */
    SIDE_ARRAY,  /* `address` is an opaque array handle */
};

/* When a copy reads its source. Only a copy with attributes can say. */
enum source_order {
    SOURCE_ORDER_USUAL, /* pageable memory during the call, and any other in stream order */
    SOURCE_ORDER_DURING_CALL,
    SOURCE_ORDER_STREAM,
    SOURCE_ORDER_ANY, /* at any time until the copy is complete */
};

struct operand {
    uintptr_t address;
    enum side side;
    size_t offset;     /* bytes from `address` to the first one touched; for an array, within a row */
    size_t pitch;      /* bytes between rows; 0 unless the call has rows */
    size_t slice_rows; /* rows between slices; 0 unless the call has slices */
    size_t row, slice; /* where in an array the copy starts */
    int argument;      /* its position in the call, from 1; 0 when it is inside a struct */
};

struct launch {
    uintptr_t kernel;   /* a host stub or a driver handle */
    const char *name;   /* mangled; null unless CUPTI gave it */
    void **arguments;   /* one pointer for each parameter, or null */
    const void *packed; /* or all of them in one buffer */
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; /* zeros unless the call gives one */
    bool is_cooperative;
    bool records_event; /* by an attribute */
    size_t shared_bytes;
    uint32_t site; /* the call's stack_id, which ties the outcome of a kernel on the CPU to its launch; else 0 */
};

struct event {
    const char *call;    /* as it is written: `cudaMemcpy`, never `cudaMemcpy_ptds` */
    const char *wrapper; /* the C++ overload in CUDA's headers that the user may have written instead; or null */
    enum event_kind kind;
    enum event_kind node_kind; /* for ACTION_EDIT_NODE */
    enum memory_kind memory;   /* what is allocated, or what this call is meant to free */
    enum action action;
    bool is_driver; /* the result is a CUresult */
    bool is_async;
    bool has_direction;    /* the sides come from a cudaMemcpyKind argument */
    bool bad_direction;    /* which is none of the five, or one that this call cannot take */
    bool width_in_texels;  /* a 3D copy with an array counts elements */
    bool pitch_in_texels;  /* and so do its pointer's rows, in a batch */
    bool makes_executable; /* ACTION_COPY_GRAPH instantiates */
    uint8_t channels;      /* of an array of plain integers or floats; else 0 */

    struct operand to;   /* a copy's or fill's target; what is freed or registered */
    struct operand from; /* a copy's source */
    size_t width;        /* bytes in a row, or in all when there are no rows */
    size_t height;       /* 1 unless the call has rows */
    size_t depth;        /* 1 unless the call has slices */
    size_t unit;         /* bytes in each element that the size argument counts */
    int size_argument;   /* position from 1, or 0 */
    uint32_t fill;
    enum source_order source_order;

    bool has_slot;
    bool has_pitched_slot; /* `slot` is a whole cudaPitchedPtr */
    uintptr_t slot;        /* where the call stores the new address or handle */
    uintptr_t size_slot;   /* where it stores a pitch or a size; else 0 */
    uintptr_t node_slot;   /* where it stores a new node's handle */

    uint32_t flags;
    int device;
    uintptr_t node;
    const uintptr_t *dependencies; /* of a new node; good during the call */
    size_t dependency_count;
    uintptr_t stream;
    uintptr_t handle[2]; /* graphs, events, modules, pools: in the order of the arguments */
    const char *name;    /* of a kernel or variable that is looked up */
    struct launch launch;

    int result;         /* after the call */
    uintptr_t returned; /* the same, for the few calls that return a handle */
};

/* It records an event, or makes a stream wait for one. */
static inline bool event_joins_streams(const struct event *event) {
    return event->action == ACTION_RECORD_EVENT || event->action == ACTION_WAIT_EVENT;
}

#endif
