/* A kernel's signature: where its parameters lie, and which of their words may be addresses. It is worked out at the
 * first launch, from the driver or the device code and from DWARF or the mangled name, so that later launches only copy
 * words. A kernel is never freed. Without a signature nothing but its name and image is set. Not thread-safe. */
#ifndef PTRGUARD_MODEL_KERNEL_H
#define PTRGUARD_MODEL_KERNEL_H

#include "src/base/event.h"
#include "src/ptx/image.h"
#include "src/site/program/stack.h"
#include "src/site/program/type.h"

struct footprint;
struct rehearsal_cache;

struct kernel_parameter {
    struct parameter_place place;
    const struct type *type; /* null when unknown */
};

struct kernel_word {
    const struct type *pointer; /* null unless it is declared as a pointer */
    uint16_t offset;            /* among the packed arguments */
    uint16_t parameter;         /* that it belongs to */
    uint16_t inner_offset;      /* within that parameter */
};

struct kernel_words {
    const struct kernel_word *items;
    size_t count;
};

struct kernel {
    const char *mangled_name;
    bool has_signature;
    bool has_unreadable_ptx;     /* as against none; known once kernel_ptx has been asked */
    bool is_summed_up;           /* whether or not that gave a footprint */
    bool names_managed_variable; /* known once it is summed up */
    bool is_routine;             /* of a library, with a contract for its code: see routine.h */
    uint32_t shared_limit;       /* as asked by kernel_ask_shared_limit; else 0 */
    uint64_t launches;
    struct footprint *footprint;
    struct kernel_words pointers; /* those of the words that are declared as pointers */
    struct kernel_words words;
    struct kernel_parameter *parameters;
    size_t parameter_count;
    size_t argument_bytes;
    struct image *image; /* null when unknown */
    struct rehearsal_cache *rehearsal_cache;
};

struct kernel *kernel_create(const char *mangled_name, struct image *image, uintptr_t driver_handle, stack_id launch);

/* For its first launch, when the driver's handle is known to be good. Asks only if that launch needs leave. */
void kernel_ask_shared_limit(struct kernel *kernel, const struct launch *launch, uintptr_t driver_handle);

/* False if the launch may be refused for the shared memory that it asks for. */
static inline bool kernel_has_shared_room(const struct kernel *kernel, const struct launch *launch) {
    enum { BYTES_WITHOUT_LEAVE = 48 << 10 };
    return launch->shared_bytes <= BYTES_WITHOUT_LEAVE || launch->shared_bytes <= kernel->shared_limit;
}

/* The PTX of the code that the current device runs for the kernel's image; null if there is none. May ask the driver.
 */
struct ptx_program *kernel_ptx(struct kernel *kernel);

/* Worked out when it is first asked for. Null if there is no PTX, or it cannot be followed. */
struct footprint *kernel_footprint(struct kernel *kernel);

/* Copies a launch's arguments side by side into `out`, which has room for `argument_bytes`. False if there are none. */
bool kernel_pack(const struct kernel *kernel, const struct launch *launch, unsigned char *out);
/* The same for the declared pointers alone. The rest of `out` is left as it was. */
bool kernel_pack_pointers(const struct kernel *kernel, const struct launch *launch, unsigned char *out);

#endif
